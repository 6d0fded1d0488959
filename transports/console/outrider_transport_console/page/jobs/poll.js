import { ApiError } from "../api.js";
import { explain, isAbort, notice } from "../dom.js";

const POLL_MS = 1000;
const RETRY_MS = 3000;

/** A server that is away or busy may answer the next time. @param {unknown} error */
const mayPass = (error) => error instanceof ApiError && (!error.status || error.status === 429 || error.status >= 500);

/**
 * Repeat `look` until it says that it is done, or `signal` aborts.
 * @param {() => Promise<boolean>} look @param {AbortSignal} signal
 * @param {HTMLElement} trouble Where a failure is told.
 */
export async function poll(look, signal, trouble) {
  while (!signal.aborted) {
    let wait = POLL_MS;
    try {
      const isDone = await look();
      trouble.replaceChildren();
      if (isDone) return;
    } catch (error) {
      if (isAbort(error)) return;
      if (!mayPass(error)) {
        const isGone = error instanceof ApiError && error.status === 404;
        return trouble.replaceChildren(notice("error", isGone ? "This job has expired, or was erased." : explain(error)));
      }
      trouble.replaceChildren(notice("warning", "The server is away or busy, so this may be out of date. Trying again…"));
      wait = RETRY_MS;
    }
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}
