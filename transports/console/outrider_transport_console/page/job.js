// The live card of one job.

import { callTool, session } from "./api.js";
import { el, nodes, notice } from "./dom.js";
import { drawResult, ownReply } from "./jobs/parts.js";
import { poll } from "./jobs/poll.js";
import { drawStatus, hasEnded } from "./jobs/status.js";

/**
 * Follow a job until it ends or `signal` aborts. Then the card shows its result, in parts.
 * @param {string} jobId @param {AbortSignal} signal
 * @param {(reply: any) => unknown} [onResult] Takes the tool's reply, which the card then leaves out.
 * @param {string} [channel] In which the job was started.
 */
export function drawJob(jobId, signal, onResult, channel = session.channel) {
  /** @type {import("./jobs/parts.js").Ask} */
  const ask = (args) => callTool("jobs", { job_id: jobId, ...args }, signal, channel);
  const status = drawStatus(ask);
  const trouble = el("div");
  const result = el("div");

  /** @param {(reply: any) => unknown} take */
  async function handOver(take) {
    const reply = await ask({ action: "result" });
    const more = reply.next_cursor && notice("info", "This is the first part. ", el("a", { href: "#jobs" }, "Jobs"), " has all of it.");
    result.replaceChildren(...nodes([more]));
    if (reply.result_of) await take(ownReply(reply));
  }

  async function look() {
    const job = await ask({ action: "status" });
    status.update(job);
    if (!hasEnded(job)) return false;
    if (onResult) await handOver(onResult);
    else result.replaceChildren(await drawResult(ask, {}));
    return true;
  }

  poll(look, signal, trouble);
  return el("div", {}, trouble, status.node, result);
}
