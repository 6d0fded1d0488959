// A job's state, progress and counts, with Cancel while it runs and its errors when it has ended.

import { confirmDestroy } from "../dialogs.js";
import { button, el, nodes, notice, row } from "../dom.js";
import { count, dateTime, duration } from "../format.js";
import { drawErrors } from "./parts.js";

/**
 * @typedef {object} Job
 * @property {string} job_id
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} status
 * @property {string} tool
 * @property {string} subject
 * @property {Record<string, number>} counts
 * @property {{done?: number, total?: number, message?: string}} [progress]
 * @property {number} created_at
 * @property {number} [started_at]
 * @property {number} [finished_at]
 * @property {string} [error]
 * @property {string} [hint]
 * @property {string} [warning]
 * @property {string} [webhook]
 * @property {string} [webhook_error]
 */

const BADGES = {
  queued: ["Queued", ""],
  running: ["Running", ""],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "warning"],
};
/** @type {Record<string, string>} */
const NOUNS = { pages: "page", errors: "error" };

/** @param {Job} job */
export const hasEnded = (job) => job.finished_at !== undefined;

/** @param {Job} job */
function figures({ tool, status, counts, progress, finished_at }) {
  // A cancelled crawl's last report lags behind what it stored. Its result has the true count.
  const isStale = (/** @type {string} */ name) => tool === "crawl" && status === "cancelled" && name !== "errors";
  const shown = Object.entries(counts).filter(([name, number]) => (number || name === "pages") && !isStale(name));
  const label = (/** @type {string} */ name) => (finished_at && name === "queued" ? "not read" : name);
  const words = shown.map(([name, number]) => (NOUNS[name] ? count(number, NOUNS[name]) : `${count(number)} ${label(name)}`));
  // The last step of a report, such as "Writing", says nothing once it is over.
  return words.join(", ") || (finished_at ? "" : (progress?.message ?? ""));
}

/** @param {Job} job */
function times({ created_at, started_at, finished_at }) {
  if (!started_at) return dateTime(created_at);
  const spent = duration(Math.max((finished_at ?? Date.now()) - started_at, 0) / 1000);
  return `${dateTime(created_at)} · ${finished_at ? `took ${spent}` : `${spent} so far`}`;
}

/** @param {Job} job */
function drawWarnings({ error, hint, warning, webhook_error }) {
  return nodes([
    error && notice("error", error, " ", hint),
    warning && notice("warning", warning),
    webhook_error && notice("warning", `Its webhook was not delivered: ${webhook_error}`),
  ]);
}

/** A button that loads and shows more below it, and hides it again. @param {string} label @param {() => Promise<Node>} draw */
export function disclosure(label, draw) {
  const panel = el("div", { hidden: true });
  const toggle = async () => {
    if (panel.hidden) panel.replaceChildren(await draw());
    panel.hidden = !panel.hidden;
    control.ariaExpanded = `${!panel.hidden}`;
  };
  const control = button(label, toggle, { ariaExpanded: "false", hidden: true });
  return { control, panel };
}

/**
 * It is changed in place, so that the focus and the reader stay where they are.
 * @param {import("./parts.js").Ask} ask @param {...HTMLElement} controls More buttons for its row.
 */
export function drawStatus(ask, ...controls) {
  /** @type {Job | undefined} */
  let shown;
  const warnings = el("div");
  const badge = el("span", { role: "status" });
  const counts = el("span");
  const when = el("div", { className: "quiet" });
  const bar = el("progress", { ariaLabel: "Progress" });
  const errors = disclosure("Errors", () => drawErrors(ask));
  const cancel = button("Cancel", askToCancel, { className: "danger", hidden: true });
  const summary = el("div", { className: "grow" }, badge, " ", counts, when);
  const actions = row(...controls, errors.control, cancel);
  const node = el("div", { className: "job", tabIndex: -1 }, warnings, row(summary, actions), bar, errors.panel);

  async function askToCancel() {
    if (!shown) return;
    const what = [
      el("p", {}, `${shown.tool}: `, el("strong", {}, shown.subject)),
      figures(shown) && el("p", {}, `So far: ${figures(shown)}.`),
      el("p", {}, "It cannot be resumed. The pages that it has stored stay."),
    ];
    const question = { title: "Stop this job?", what, action: "Stop job", refusal: "Keep running" };
    if (await confirmDestroy(question)) update(await ask({ action: "cancel" }));
  }

  /** @param {Job} job */
  function update(job) {
    const isOver = hasEnded(job);
    // A slow poll may arrive after the reply to Cancel.
    if (shown && hasEnded(shown) && !isOver) return;
    const [label, kind] = BADGES[job.status];
    if (job.status !== shown?.status) Object.assign(badge, { className: `badge ${kind}`, textContent: label });
    shown = job;
    warnings.replaceChildren(...drawWarnings(job));
    counts.textContent = figures(job);
    when.textContent = times(job);
    const { done = 0, total } = job.progress ?? {};
    if (total) Object.assign(bar, { max: total, value: done });
    if (isOver && document.activeElement === cancel) node.focus({ preventScroll: true });
    cancel.hidden = isOver;
    bar.classList.toggle("ended", isOver);
    errors.control.hidden = !isOver || !job.counts.errors;
  }
  return { node, update };
}
