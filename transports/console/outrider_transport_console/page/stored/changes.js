// What differs between two snapshots, read when it is first unfolded.

import { callTool, mayUse } from "../api.js";
import { drawDiff } from "../diff.js";
import { el, explain, isAbort, notice, quiet } from "../dom.js";

/** @typedef {import("../dom.js").Child} Child */

/** @param {string} before @param {string} after @returns {Promise<Child>} */
async function diffOf(before, after) {
  if (!mayUse("diff")) return quiet("This channel may not compare pages.");
  const reply = await callTool("diff", { old: { content_hash: before }, new: { content_hash: after } });
  if (!reply.unified_diff) return quiet("The text is the same.");
  return [reply.truncated && notice("warning", "Only the start of these changes is shown."), await drawDiff(reply.unified_diff)];
}

/** @param {unknown} error */
function drawFailure(error) {
  const isGone = error instanceof Error && "status" in error && error.status === 404;
  return notice("warning", isGone ? "A copy that this change needs is no longer stored." : explain(error));
}

/** @param {Child} summary @param {string} before A hash. @param {string} after */
export function foldedChanges(summary, before, after) {
  const body = el("div");
  const folded = el("details", { className: "stored-changes" }, el("summary", {}, summary), body);
  let isRead = false;
  folded.ontoggle = async () => {
    if (!folded.open || isRead) return;
    isRead = true;
    body.replaceChildren(quiet("Comparing…"));
    try {
      body.replaceChildren(el("div", {}, await diffOf(before, after)));
    } catch (error) {
      isRead = false;
      if (!isAbort(error)) body.replaceChildren(drawFailure(error));
    }
  };
  return folded;
}
