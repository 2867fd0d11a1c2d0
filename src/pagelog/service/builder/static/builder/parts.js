// The parts of the screen that the server draws, and the note at its foot.

const NOTE_MS = 8000;

let noteTimer = 0;
/** @type {Promise<unknown>} */
let released = Promise.resolve();
/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

// Leaving an input redraws its part, which must not take a button from under the press that left it.
document.addEventListener("pointerdown", ({ target }) => {
  if (!(target instanceof Element && target.closest("button, summary"))) return;
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, () => setTimeout(resolve), { once: true });
  });
});

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The focus, the scrolling and what is unfolded stay as they are. @param {Record<string, string>} parts */
export async function draw(parts) {
  await released;
  const focused = document.activeElement;
  for (const [id, html] of Object.entries(parts)) {
    const holder = part(id);
    if (drawn.get(holder) === html) continue;
    const unfolded = [...holder.querySelectorAll("details[open]")].map((details) => details.id);
    const { scrollLeft = 0, scrollTop = 0 } = holder.querySelector(".scrolls") ?? {};
    holder.innerHTML = html;
    drawn.set(holder, html);
    for (const name of unfolded) document.getElementById(name)?.setAttribute("open", "");
    holder.querySelector(".scrolls")?.scrollTo(scrollLeft, scrollTop);
    holder.querySelector("th[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? part("main")).focus();
}

/** @param {string} text @param {"done" | "waiting" | "error"} kind */
export function tell(text, kind = "done") {
  Object.assign(part("note"), { textContent: text, className: kind });
  clearTimeout(noteTimer);
  if (text && kind === "done") noteTimer = setTimeout(tell, NOTE_MS, "");
}

/** @param {Element} chosen */
export function showTab(chosen) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
    part(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
  }
}

for (const tab of document.querySelectorAll("button[role=tab]")) {
  tab.addEventListener("click", () => showTab(tab));
  tab.addEventListener("keydown", (event) => {
    const { key } = /** @type {KeyboardEvent} */ (event);
    const next = { ArrowLeft: tab.previousElementSibling, ArrowRight: tab.nextElementSibling }[key];
    if (next instanceof HTMLElement) next.click(), next.focus();
  });
}
