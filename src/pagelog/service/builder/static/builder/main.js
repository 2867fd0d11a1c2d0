// The builder's screen. The server decides everything: this sends it commands, and shows what it answers.

import { PageCopy } from "./page_copy.js";
import { flushText, showText, watchText } from "./editor.js";
import { Highlighter } from "./highlights.js";
import { draw, part, showTab, showNote } from "./parts.js";
import { listenForPicks } from "./picker.js";
import { enqueue, hasQueuedCalls, post } from "./server.js";

/** @typedef {import("./highlights.js").Highlights} Highlights */
/** @typedef {import("./server.js").Fields} Fields */
/**
 * @typedef {object} Screen `page` is set for an Elog draft, and `document` for an ontology.
 * @property {Record<string, string>} parts
 * @property {string} text
 * @property {import("./editor.js").Mistake | null} mistake
 * @property {string} note
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {boolean} is_saved
 * @property {string} [document]
 * @property {string} [page]
 * @property {Record<string, Highlights>} [highlights]
 * @property {Highlights[]} [suggestions]
 */

const styles = /** @type {HTMLInputElement | null} */ (document.getElementById("styles"));
/** @type {Screen | undefined} */
let screen;
/** @type {{page: string, highlighter: Highlighter} | undefined} */
let shownPage;

/** Queue work, and show its error if it fails. @param {() => Promise<void>} work @param {string} [wait] */
function runQueued(work, wait) {
  flushText();
  if (wait) showNote(wait, "waiting");
  return enqueue(work).catch((error) => showNote(error.message, "error"));
}

/** @param {Fields} fields @param {string} [wait] */
function act(fields, wait) {
  const command = fields instanceof FormData ? fields.get("do") : fields.do;
  const done = runQueued(async () => {
    const answer = await post("act", fields).catch((error) => {
      // Reset the forms, so that a refused value does not look accepted.
      for (const form of document.querySelectorAll("form")) if ("auto" in form.dataset) form.reset();
      throw error;
    });
    await show(await answer.json(), String(command).startsWith("write_"));
  }, wait);
  if (styles) runQueued(async () => void (hasQueuedCalls() || !screen || (await call("records", {}))));
  return done;
}

/** @param {Screen} next @param {boolean} isEcho Whether this is the answer to typing in the editor. */
async function show(next, isEcho) {
  screen = next;
  const isNewPage = next.page !== shownPage?.page;
  if (next.page && isNewPage) await frame(next.page);
  shownPage?.highlighter.paintAll({ ...next.highlights, ...(next.suggestions?.length ? { "(suggestion)": next.suggestions[0] } : {}) });
  if (isNewPage) shownPage?.highlighter.reveal("(suggestion)");
  await draw(next.parts);
  showText(next.text, next.mistake, isEcho);
  part("undo").toggleAttribute("disabled", !next.can_undo);
  part("redo").toggleAttribute("disabled", !next.can_redo);
  document.getElementById("save")?.replaceChildren(next.is_saved ? "Saved" : "Save");
  showNote(next.note);
}

/** @param {string} page */
async function frame(page) {
  const tree = await (await post("tree", { page })).json();
  const copy = await PageCopy.of(/** @type {HTMLIFrameElement} */ (part("page")), tree);
  shownPage = { page, highlighter: new Highlighter(copy) };
  if (!styles?.checked) copy.setStyled(false);
  copy.document.addEventListener("keydown", shortcut);
  listenForPicks(copy, shownPage.highlighter, (pick) => {
    if (part("pane-elog").hidden) showTab(part("tab-patterns"));
    part("pane-patterns").scrollTo(0, 0);
    act({ do: "click", page, ...pick });
  });
}

/** Call a route that changes no rule. It answers with a file, parts of the screen, or a URL to go to. @param {string} route @param {Fields} fields */
async function call(route, fields) {
  const answer = await post(route, fields);
  const name = answer.headers.get("X-Name");
  if (name) {
    const href = URL.createObjectURL(await answer.blob());
    Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
    return decodeURIComponent(answer.headers.get("X-Note") ?? "");
  }
  const { parts = {}, go, note = "" } = await answer.json();
  if (go) location.assign(go);
  if (route === "save") part("save").replaceChildren("Saved");
  await draw(parts);
  return String(note);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const key = `${event.ctrlKey || event.metaKey ? "^" : ""}${event.key.toLowerCase()}`;
  const isTyping = event.target instanceof HTMLElement && event.target.matches("input, textarea");
  const id = { "^z": event.shiftKey ? "redo" : "undo", "^y": "redo", "^s": "save" }[key];
  if (id && (id === "save" || !isTyping) && part(id)) event.preventDefault(), part(id).click();
  if (key === "escape" && !closeMenus(null) && styles) act({ do: "dismiss" });
}

/** Close every menu but the one that contains the target. @param {EventTarget | null} target */
function closeMenus(target) {
  const menus = [...document.querySelectorAll(".menu[open]")].filter((menu) => !(target instanceof Node && menu.contains(target)));
  for (const menu of menus) menu.removeAttribute("open");
  return menus.length > 0;
}

document.addEventListener("keydown", shortcut);
addEventListener("blur", () => document.activeElement === part("page") && closeMenus(null));

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  const isPlain = button && !(button.form && button.type === "submit");
  closeMenus(isPlain ? null : target);
  if (!isPlain) return;
  const { do: command, call: route, wait } = button.dataset;
  const fields = button.name ? { [button.name]: button.value } : {};
  if (command) act({ do: command, ...fields }, wait).then(() => command === "open_pattern" && shownPage?.highlighter.reveal(button.value));
  if (route) runQueued(async () => showNote(await call(route, fields)), wait);
});

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const fields = new FormData(form);
  event.preventDefault();
  fields.set("do", event.submitter?.dataset.do ?? form.dataset.do ?? "");
  await act(fields, form.dataset.wait);
  if (!form.matches("[data-auto], .strip") && part("note").className !== "error") closeMenus(null), form.reset();
});

document.addEventListener("change", ({ target }) => {
  if (target === styles) shownPage?.highlighter.copy.setStyled(Boolean(styles?.checked));
  if (target instanceof Element) /** @type {HTMLFormElement | null} */ (target.closest("form[data-auto]"))?.requestSubmit();
});

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const suggestion = target instanceof Element ? target.closest("button.suggestion") : null;
    const highlights = suggestion && screen?.suggestions?.[Number(suggestion.getAttribute("value"))];
    if (highlights) shownPage?.highlighter.paint("(suggestion)", highlights), shownPage?.highlighter.reveal("(suggestion)");
  });
}

watchText((text, isLast) => {
  /** @type {Fields} */
  const fields = screen?.document ? { do: "write_document", name: screen.document, text } : { do: "write_text", text };
  return isLast ? post("act", fields, true) : act(fields);
});
act({ do: "refresh" }, "Opening…");
