// The editor of the wrapper's text. A text area cannot underline, so a mistake is marked in a copy behind it.

import { part } from "./parts.js";

const PAUSE_MS = 400;

/** @typedef {{reason: string, line: number | null, column: number}} Mistake */

const area = /** @type {HTMLTextAreaElement} */ (part("text"));
let timer = 0;
let isUnsent = false;
let unanswered = 0;
/** @type {(text: string, isLast: boolean) => Promise<unknown>} */
let send;

/** @param {typeof send} write Called at each pause in the typing, and when the tab closes. */
export function watchText(write) {
  send = write;
  area.addEventListener("input", () => {
    isUnsent = true;
    markMistake(null);
    clearTimeout(timer);
    timer = setTimeout(flushText, PAUSE_MS);
  });
  addEventListener("pagehide", () => flushText(true));
}

export function flushText(isLast = false) {
  if (!isUnsent) return;
  isUnsent = false;
  unanswered += 1;
  send(area.value, isLast).finally(() => (unanswered -= 1));
}

/** Show the server's text and mistake, unless the user has typed since. @param {string} text @param {Mistake | null} mistake @param {boolean} isEcho */
export function showText(text, mistake, isEcho) {
  if (isUnsent || unanswered > Number(isEcho)) return;
  if (!isEcho && area.value !== text) area.value = text;
  markMistake(mistake);
  area.ariaInvalid = String(Boolean(mistake));
  const textContent = mistake && `${mistake.line ? `Line ${mistake.line}: ` : ""}${mistake.reason}`;
  Object.assign(part("mistake"), { hidden: !mistake, textContent });
}

/** @param {Mistake | null} mistake */
function markMistake(mistake) {
  const lines = `${area.value} `.split("\n");
  if (!mistake?.line || mistake.line > lines.length) return part("backdrop").replaceChildren(lines.join("\n"));
  const letters = [...lines[mistake.line - 1]];
  const before = [...lines.slice(0, mistake.line - 1), letters.slice(0, mistake.column - 1).join("")];
  const [, word, rest] = /^(\w+|.?)(.*)/su.exec(letters.slice(mistake.column - 1).join("")) ?? [];
  const mark = Object.assign(document.createElement("mark"), { textContent: word || " " });
  part("backdrop").replaceChildren(before.join("\n"), mark, [rest, ...lines.slice(mistake.line)].join("\n"));
}
