// Calls in flight. They go on while another view or channel is shown.

import { callTool, session } from "../api.js";
import { explain, isAbort } from "../dom.js";
import { confirmCall } from "./erase.js";
import { add, save } from "./history.js";
import { argumentsOf } from "./request.js";
import { withLabels } from "./wording.js";

/** @typedef {import("./history.js").Entry} Entry */

/** @type {Map<Entry, {controller: AbortController, ended: Promise<void>}>} */
const running = new Map();

/** @param {import("../api.js").Tool} tool @param {Entry} entry @param {AbortSignal} signal */
async function call(tool, entry, signal) {
  try {
    const reply = await callTool(tool.name, entry.args, signal, entry.channel);
    Object.assign(entry, { state: "done" }, reply.job_id ? { jobId: reply.job_id } : { reply });
  } catch (error) {
    entry.state = isAbort(error) ? "stopped" : "failed";
    entry.error = withLabels(tool, explain(error).replace("Correct the argument and call again.", "Press Edit, correct it in Options and run it again."));
  }
  running.delete(entry);
  save();
}

/**
 * @param {import("./request.js").Request} request
 * @returns {Promise<Entry | undefined>} Nothing if the person, when asked, said no.
 */
export async function startCall(request) {
  const { channel } = session;
  const tool = session.tools.find(({ name }) => name === request.tool);
  if (!tool) throw new Error(`This channel may not use ${request.tool}.`);
  const args = await argumentsOf(tool, request);
  if (!(await confirmCall(tool.name, args))) return;
  /** @type {Entry} */
  const entry = { channel, request, args, startedAt: Date.now(), state: "running" };
  const controller = new AbortController();
  add(entry);
  running.set(entry, { controller, ended: call(tool, entry, controller.signal) });
  return entry;
}

/** @param {Entry} entry */
export const stopCall = (entry) => running.get(entry)?.controller.abort();

/** @param {Entry} entry */
export const callEnded = (entry) => running.get(entry)?.ended;
