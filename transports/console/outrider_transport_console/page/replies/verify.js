// Whether quotes are in their pages.

import { el, link, notice } from "../dom.js";
import { dateTime } from "../format.js";
import { drawExcerpt } from "../markdown.js";
import { box, facts, list, tools } from "./parts.js";
import { snapshotButton } from "./quotes.js";

/** @typedef {import("./parts.js").Json} Json */

/** @type {Record<string, [string, "good" | "error"]>} */
const VERDICTS = {
  exact: ["Exact: the page has this quote, to the letter.", "good"],
  normalized: ["Found: only spaces, quote marks, markup or an ellipsis differ.", "good"],
  altered: ["Altered: the page says it differently.", "error"],
  absent: ["Absent: the page does not have this quote.", "error"],
};

/** @param {Json} finding @param {string} [prefix] */
function drawVerdict(finding, prefix = "") {
  if (finding.error) return notice("warning", `${prefix}Not checked. ${finding.error}`);
  const [text, tone] = VERDICTS[finding.verdict];
  return notice(finding.warning && tone === "good" ? "warning" : tone, prefix + text);
}

/** @param {Json} difference */
function drawDifference({ quote, page }) {
  return ["The quote has ", quote ? el("del", {}, quote) : "nothing", " where the page has ", page ? el("ins", {}, page) : "nothing"];
}

/** @param {Json} finding @param {string} [quote] */
async function drawFinding(finding, quote) {
  const { url, live } = finding;
  return box("found",
    drawVerdict(finding),
    quote && el("p", {}, `“${quote}”`),
    finding.differences && list(finding.differences, drawDifference, "values diff"),
    finding.omitted && list(finding.omitted, (text) => `Left out: ${text}`, "values"),
    finding.passage && box("quote", facts("The page says"), await drawExcerpt(finding.passage, { url })),
    facts(url && link(url), finding.page ? `page ${finding.page}` : "", finding.fetched_at && `as read on ${dateTime(finding.fetched_at)}`),
    tools(snapshotButton(finding)),
    live && [drawVerdict(live, "On the live page. "), live.warning && notice("warning", live.warning)],
  );
}

/** @param {Json} reply @param {Json} args */
export function drawVerify(reply, args) {
  if (!reply.results) return drawFinding(reply, args.quote);
  /** @type {Json[]} */
  const findings = reply.results;
  return Promise.all(findings.map((finding, place) => drawFinding(finding, args.checks?.[place]?.quote)));
}
