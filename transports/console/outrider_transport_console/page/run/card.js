// One call of the history: what was asked, and what came of it.

import { mayUse } from "../api.js";
import { button, el, explain, isAbort, nodes, notice, quiet, row } from "../dom.js";
import { dateTime } from "../format.js";
import { drawJob } from "../job.js";
import { drawReply } from "../replies/index.js";
import { callEnded, stopCall } from "./calls.js";
import { describeOption } from "./options.js";

/** @typedef {import("./history.js").Entry} Entry */
/** @typedef {import("../dom.js").Child} Child */
/** @typedef {{rerun: () => unknown, edit: () => unknown, remove: () => unknown}} Actions */

/** @param {Entry} entry @param {any} reply @returns {Promise<Child>} */
async function drawResult({ request, args }, reply) {
  try {
    return await drawReply(request.tool, args, reply);
  } catch (error) {
    return !isAbort(error) && notice("error", explain(error));
  }
}

/** @param {Entry} entry @param {AbortSignal} signal @returns {Promise<Child>} */
async function drawOutcome(entry, signal) {
  if (entry.state === "failed") return notice("error", entry.error);
  if (entry.state === "stopped") return notice("info", "Stopped before it had a reply.");
  if (entry.jobId) {
    const result = el("div");
    const showResult = async (/** @type {any} */ reply) => result.replaceChildren(...nodes([await drawResult(entry, reply)]));
    return [drawJob(entry.jobId, signal, showResult), result];
  }
  if (!entry.reply) return notice("info", "The browser had no room to keep this reply. Rerun it to see it again.");
  return drawResult(entry, entry.reply);
}

/** @param {Entry} entry @param {HTMLElement} body @param {AbortSignal} signal */
async function fill(entry, body, signal) {
  if (entry.state === "running") {
    const stop = button("Stop", () => stopCall(entry), { className: "small" });
    body.replaceChildren(row(el("span", { className: "spinner" }), el("span", { role: "status" }, "Running…"), stop));
    await callEnded(entry);
  }
  if (signal.aborted) return;
  const outcome = nodes([await drawOutcome(entry, signal)]);
  const hadFocus = body.contains(document.activeElement);
  body.replaceChildren(...outcome);
  if (hadFocus) body.focus({ preventScroll: true });
}

/**
 * @param {Entry} entry @param {Actions} actions
 * @param {boolean} isOpen A closed card draws its reply when it is opened.
 * @param {AbortSignal} signal
 */
export function drawCard(entry, actions, isOpen, signal) {
  const { tool, text, options } = entry.request;
  const body = el("div", { className: "outcome", tabIndex: -1, hidden: true });
  const small = { className: "small" };
  const toggle = async () => {
    body.hidden = !body.hidden;
    fold.textContent = body.hidden ? "Show" : "Hide";
    if (body.hidden || body.hasChildNodes()) return;
    body.append(quiet("Loading…"));
    await fill(entry, body, signal);
  };
  const fold = el("button", { type: "button", onclick: toggle, ...small }, "Show");
  const buttons = el("div", { className: "actions" },
    fold,
    mayUse(tool) && [button("Rerun", actions.rerun, small), button("Edit", actions.edit, small)],
    button("Remove", actions.remove, small),
  );
  const chips = Object.entries(options).map(([name, value]) => el("span", { className: "badge" }, describeOption(tool, name, value)));
  const node = el("section", { className: "card" },
    el("div", { className: "row call" }, el("h2", { className: "grow" }, el("span", { className: "tool" }, tool), ` ${text}`), buttons),
    el("div", { className: "row asked" }, el("span", { className: "quiet" }, dateTime(entry.startedAt)), chips),
    body,
  );
  if (isOpen) toggle();
  return node;
}
