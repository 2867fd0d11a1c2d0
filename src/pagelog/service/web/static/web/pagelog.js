// Small comforts. Every page works without them.

const REFRESH_MS = 2000;

for (const input of document.querySelectorAll("input[data-own-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// A form asks first if it has data-confirm, and its button shows data-busy while the server works.
document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented) return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  if (!button?.dataset.busy) return;
  const label = button.textContent;
  [form.ariaBusy, button.textContent] = ["true", button.dataset.busy];
  addEventListener("pageshow", () => ([form.ariaBusy, button.textContent] = [null, label]), { once: true });
});

document.addEventListener("focusin", ({ target }) => target.matches("input[readonly]") && target.select());

// A column's new name shows wherever the form offers that column, even if it was typed before this script came.
function showName(target) {
  const old = target.dataset.renames;
  for (const choice of document.querySelectorAll(".conditions option, .keys input")) {
    if (choice.value === old) (choice.closest("label")?.querySelector("span") ?? choice).textContent = target.value || old;
  }
}
document.addEventListener("input", ({ target }) => showName(target));
document.querySelectorAll("[data-renames]").forEach(showName);

// Mail scanners open every link but seldom run scripts, so this makes a person's one click enough.
document.querySelector("form[data-at-once]")?.requestSubmit();

// A click is lost if its button is replaced between press and release.
let pressing = false;
for (const type of ["pointerdown", "pointerup", "pointercancel", "contextmenu"]) {
  document.addEventListener(type, () => (pressing = type === "pointerdown"));
}

// A part marked data-live follows the server, unless the person is in the middle of something there.
async function refresh() {
  const parts = [...document.querySelectorAll("[data-live]")];
  if (!parts.length) return;
  try {
    if (document.hidden) return;
    const answer = await fetch(location.href, { headers: { "X-Shown": parts[0].dataset.live } });
    if (answer.status !== 200) return;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (pressing) return;
    if (parts.some((part) => part.querySelector(":focus-visible, [aria-busy]")) || !getSelection().isCollapsed) return;
    const scrolled = document.querySelector("[data-live] .table")?.scrollLeft;
    for (const part of parts) part.replaceWith(page.getElementById(part.id) ?? part);
    document.querySelector("[data-live] .table")?.scrollTo({ left: scrolled });
  } catch {
    // The server may be back by the next turn.
  } finally {
    setTimeout(refresh, REFRESH_MS);
  }
}
setTimeout(refresh, REFRESH_MS);
