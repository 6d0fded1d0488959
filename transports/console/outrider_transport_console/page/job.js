// The live card of one job.

import { callTool, session } from "./api.js";
import { el } from "./dom.js";
import { ROWS, withoutAdvice } from "./jobs/parts.js";
import { poll } from "./jobs/poll.js";
import { drawStatus, hasEnded } from "./jobs/status.js";

/**
 * Follow a job until it ends or `signal` aborts.
 * @param {string} jobId @param {AbortSignal} signal
 * @param {(reply: any) => unknown} onResult Takes the first part of its result, if it has one.
 * @param {string} [channel] In which the job was started.
 */
export function drawJob(jobId, signal, onResult, channel = session.channel) {
  /** @type {import("./jobs/parts.js").Ask} */
  const ask = (args) => callTool("jobs", { job_id: jobId, ...args }, signal, channel);
  const status = drawStatus(ask);
  const trouble = el("div");

  async function look() {
    const job = await ask({ action: "status" });
    status.update(job);
    if (!hasEnded(job)) return false;
    const reply = await ask({ action: "result", limit: ROWS });
    if (reply.result_of) await onResult(withoutAdvice(reply));
    return true;
  }

  poll(look, signal, trouble);
  return el("div", {}, trouble, status.node);
}
