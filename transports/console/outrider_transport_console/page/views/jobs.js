// The owner's jobs, newest first.

import { callTool } from "../api.js";
import { button, card, el, quiet, row } from "../dom.js";
import { count } from "../format.js";
import { drawResult } from "../jobs/parts.js";
import { poll } from "../jobs/poll.js";
import { disclosure, drawStatus, hasEnded } from "../jobs/status.js";
import { keyedList } from "../list.js";

/** @typedef {import("../jobs/status.js").Job & {id: string}} Row */

const ROWS = 20;

/** @param {Row} job @param {AbortSignal} signal */
function drawRow({ id, tool, subject }, signal) {
  /** @type {import("../jobs/parts.js").Ask} */
  const ask = (args) => callTool("jobs", { job_id: id, ...args }, signal);
  const result = disclosure("Result", () => drawResult(ask));
  const status = drawStatus(ask, result.control);
  const node = card([el("span", { className: "badge" }, tool), " ", subject], status.node, result.panel);
  /** @param {Row} job */
  function update(job) {
    status.update(job);
    result.control.hidden = !hasEnded(job);
  }
  return { node, update };
}

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function show(view, signal) {
  const list = keyedList((/** @type {Row} */ job) => drawRow(job, signal));
  const summary = el("span", { className: "grow quiet" });
  const trouble = el("div");
  const empty = card("No jobs yet", quiet("A crawl, or any call that runs in the background, is listed here."));
  let limit = ROWS;
  /** @type {Row[]} */
  let jobs = [];
  let polling = new AbortController();

  /** @param {number} most @returns {Promise<{rows: Row[], total: number}>} */
  async function read(most) {
    const reply = await callTool("jobs", { action: "list", limit: most }, signal);
    return { rows: reply.jobs.map((/** @type {Row} */ job) => ({ ...job, id: job.job_id })), total: reply.total };
  }

  /** Jobs that began since are only counted: new cards would push down what is being read. */
  async function look() {
    const { rows } = await read(limit + ROWS);
    const latest = new Map(rows.map((job) => [job.id, job]));
    const ask = (/** @type {Row} */ job) => callTool("jobs", { action: "status", job_id: job.id }, signal);
    for (const [place, job] of jobs.entries()) {
      if (!hasEnded(job)) jobs[place] = latest.get(job.id) ?? { ...(await ask(job)), id: job.id };
    }
    list.show(jobs);
    const newer = rows.filter((job) => job.created_at > jobs[0].created_at).length;
    refresh.textContent = newer ? `Show ${count(newer, "new job")}` : "Refresh";
    return jobs.every(hasEnded);
  }

  async function load() {
    const { rows, total } = await read(limit);
    polling.abort();
    polling = new AbortController();
    jobs = rows;
    list.show(jobs);
    summary.textContent = total > rows.length ? `The newest ${count(rows.length)} of ${count(total)}` : count(total, "job");
    refresh.textContent = "Refresh";
    empty.hidden = total > 0;
    older.hidden = total <= rows.length;
    if (!jobs.every(hasEnded)) poll(look, AbortSignal.any([signal, polling.signal]), trouble);
  }

  const refresh = button("Refresh", load);
  const older = button("Show older jobs", () => {
    limit += ROWS;
    return load();
  });
  await load();
  view.replaceChildren(row(el("h2", {}, "Jobs"), summary, refresh), trouble, empty, list.node, row(older));
}
