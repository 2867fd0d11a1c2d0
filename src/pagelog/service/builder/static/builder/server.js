// Calls to the server. They go one at a time, in order, since each may depend on the one before.

const RETRY_MS = 400;
const RETRIES = 150;

const token = /** @type {HTMLInputElement} */ (document.querySelector("[name=csrfmiddlewaretoken]")).value;
/** @type {Promise<unknown>} */
let last = Promise.resolve();
let waiting = 0;

/** @typedef {FormData | Record<string, string | number | boolean>} Fields */

/** Whether more calls are queued behind the running one. */
export const hasQueuedCalls = () => waiting > 1;

/** @param {() => Promise<void>} work @returns {Promise<void>} */
export function enqueue(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  const done = last.then(work).finally(() => {
    waiting -= 1;
    if (!waiting) document.body.ariaBusy = null;
  });
  last = done.catch(() => {});
  return done;
}

/** @param {string} route @param {Fields} fields @param {boolean} keepalive Finish even if the tab closes. */
export async function post(route, fields, keepalive = false) {
  const body = fields instanceof FormData ? fields : new FormData();
  if (body !== fields) for (const [name, value] of Object.entries(fields)) body.set(name, String(value));
  for (let tries = 0; ; tries += 1) {
    const answer = await fetch(route, { method: "POST", body, keepalive, headers: { "X-CSRFToken": token } }).catch(() => {
      throw new Error("Pagelog does not answer. Is it still running?");
    });
    if (answer.ok && !answer.redirected) return answer;
    if (answer.status !== 429 || tries === RETRIES) {
      const fallback = answer.status === 413 ? "That is too large." : "That did not work. Reload the builder.";
      throw new Error((await answer.json().catch(() => ({}))).error ?? fallback);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
