// The builder's screen. The server decides everything: this sends it commands, and shows what it answers.

import { Copy } from "./copy.js";
import { flushText, showText, watchText } from "./editor.js";
import { Painter } from "./marks.js";
import { draw, part, showTab, tell } from "./parts.js";
import { listen } from "./pointing.js";
import { inTurn, isBehind, post } from "./server.js";

/** @typedef {import("./marks.js").Marks} Marks */
/** @typedef {import("./server.js").Fields} Fields */
/**
 * @typedef {object} Screen An Elog draft's has a page, and an ontology's a document.
 * @property {Record<string, string>} parts
 * @property {string} text
 * @property {import("./editor.js").Mistake | null} mistake
 * @property {string} note
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {boolean} is_saved
 * @property {string} [document]
 * @property {string} [page]
 * @property {Record<string, Marks>} [marks]
 * @property {Marks[]} [offers]
 */

const styles = /** @type {HTMLInputElement | null} */ (document.getElementById("styles"));
/** @type {Screen | undefined} */
let screen;
/** @type {{page: string, painter: Painter} | undefined} */
let framed;

/** Run work in its turn, and tell of its failure. @param {() => Promise<void>} work @param {string} [wait] */
function attempt(work, wait) {
  flushText();
  if (wait) tell(wait, "waiting");
  return inTurn(work).catch((error) => tell(error.message, "error"));
}

/** @param {Fields} fields @param {string} [wait] */
function act(fields, wait) {
  const command = fields instanceof FormData ? fields.get("do") : fields.do;
  const done = attempt(async () => {
    const answer = await post("act", fields).catch((error) => {
      // A refused choice must not stay on the screen as if it held.
      for (const form of document.querySelectorAll("form")) if ("auto" in form.dataset) form.reset();
      throw error;
    });
    await show(await answer.json(), String(command).startsWith("write_"));
  }, wait);
  if (styles) attempt(async () => void (isBehind() || !screen || (await call("records", {}))));
  return done;
}

/** @param {Screen} next @param {boolean} isEcho It answers the typing of its text. */
async function show(next, isEcho) {
  screen = next;
  const isNewPage = next.page !== framed?.page;
  if (next.page && isNewPage) await frame(next.page);
  framed?.painter.paintAll({ ...next.marks, ...(next.offers?.length ? { "(offer)": next.offers[0] } : {}) });
  if (isNewPage) framed?.painter.reveal("(offer)");
  await draw(next.parts);
  showText(next.text, next.mistake, isEcho);
  part("undo").toggleAttribute("disabled", !next.can_undo);
  part("redo").toggleAttribute("disabled", !next.can_redo);
  document.getElementById("save")?.replaceChildren(next.is_saved ? "Saved" : "Save");
  tell(next.note);
}

/** @param {string} page */
async function frame(page) {
  const tree = await (await post("tree", { page })).json();
  const copy = await Copy.of(/** @type {HTMLIFrameElement} */ (part("page")), tree);
  framed = { page, painter: new Painter(copy) };
  if (!styles?.checked) copy.setStyled(false);
  copy.document.addEventListener("keydown", shortcut);
  listen(copy, framed.painter, (pick) => {
    if (part("pane-elog").hidden) showTab(part("tab-patterns"));
    part("pane-patterns").scrollTo(0, 0);
    act({ do: "click", page, ...pick });
  });
}

/** A call that changes no rule. Its answer is a file, parts of the screen, or a place to go. @param {string} route @param {Fields} fields */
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

/** @param {EventTarget | null} target Whose own menu stays open. */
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
  if (command) act({ do: command, ...fields }, wait).then(() => command === "open_pattern" && framed?.painter.reveal(button.value));
  if (route) attempt(async () => tell(await call(route, fields)), wait);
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
  if (target === styles) framed?.painter.copy.setStyled(Boolean(styles?.checked));
  if (target instanceof Element) /** @type {HTMLFormElement | null} */ (target.closest("form[data-auto]"))?.requestSubmit();
});

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const offer = target instanceof Element ? target.closest("button.offer") : null;
    const marks = offer && screen?.offers?.[Number(offer.getAttribute("value"))];
    if (marks) framed?.painter.paint("(offer)", marks), framed?.painter.reveal("(offer)");
  });
}

watchText((text, isLast) => {
  /** @type {Fields} */
  const fields = screen?.document ? { do: "write_document", name: screen.document, text } : { do: "write_text", text };
  return isLast ? post("act", fields, true) : act(fields);
});
act({ do: "look" }, "Opening…");
