// A tool's reply: its warnings, the tool's own view, and the details behind folds.

import { drawDocument } from "../document.js";
import { explain, notice } from "../dom.js";
import { drawComparison, drawWatch } from "./changes.js";
import { drawCrawl } from "./crawl.js";
import { drawJson, drawScores } from "./details.js";
import { drawExtract } from "./extract.js";
import { drawFetch } from "./fetch.js";
import { drawJobState, drawJobs, drawNextPart } from "./jobs.js";
import { box, empty } from "./parts.js";
import { drawReport } from "./research.js";
import { drawCache, drawSearch, drawSimilar } from "./search.js";
import { drawValue, isBlank } from "./values.js";
import { drawVerify } from "./verify.js";

/**
 * @typedef {import("./parts.js").Json} Json
 * @typedef {import("./parts.js").Drawn} Drawn
 * @typedef {(reply: Json, args: Json) => Drawn | Promise<Drawn>} View
 */

/** @type {Map<string, View>} */
const VIEWS = new Map(Object.entries({
  search: drawSearch,
  web_search: drawSearch,
  find_similar: drawSimilar,
  cache: drawCache,
  fetch: drawFetch,
  interact: drawFetch,
  url_fetch: drawFetch,
  crawl: drawCrawl,
  research: drawReport,
  agent: drawReport,
  extract: drawExtract,
  verify: drawVerify,
  diff: drawComparison,
  watch: drawWatch,
  jobs: drawJobs,
}));

/** A plugin's tool, of which only the fields' names are known. @param {Json} reply */
async function drawUnknown(reply) {
  const { warning, ...fields } = reply;
  if (typeof fields.markdown !== "string") return isBlank(fields) ? empty("Done. The reply is empty.") : drawValue(fields);
  const { markdown, ...others } = fields;
  return [await drawDocument(markdown), !isBlank(others) && drawValue(others)];
}

/** @param {Json} reply @returns {string[]} */
function warningsOf(reply) {
  /** @param {unknown} value @returns {Json[]} */
  const listed = (value) => (Array.isArray(value) ? value : []);
  const items = [...listed(reply.evidence), ...listed(reply.results)];
  const warnings = [
    reply.warning,
    ...listed(reply.warnings),
    reply.cold_start,
    reply.fallback_signal,
    ...listed(reply.engine_warnings).map((each) => `${each.engine}: ${each.message} ${each.hint ?? ""}`),
    ...items.map((item) => item?.warning && [item.title || item.url, item.warning].filter(Boolean).join(": ")),
    reply.truncated && reply.next_offset === undefined && "This reply was too long, and parts of it were left out.",
  ];
  return [...new Set(warnings.filter((text) => text && typeof text === "string"))];
}

/** @param {string} tool @param {Json} args @param {Json} reply @returns {Promise<Drawn>} */
async function drawBody(tool, args, reply) {
  // A finding of verify and a job each have an `error` of their own.
  if (typeof reply.error === "string" && tool !== "verify" && tool !== "jobs") {
    return notice("error", reply.error, reply.hint && ` ${reply.hint}`);
  }
  const view = VIEWS.get(reply.result_of ?? tool);
  if (!view) return drawUnknown(reply);
  if (reply.job_id && !reply.result_of && tool !== "jobs" && ["queued", "running"].includes(reply.status)) {
    return drawJobState(reply);
  }
  const request = { action: args.action ?? "result", job_id: reply.job_id ?? args.job_id, cursor: reply.next_cursor };
  return [await view(reply, args), reply.next_cursor && drawNextPart(request, (next) => drawBody("jobs", request, next))];
}

/** @param {string} tool @param {Json} args @param {Json} reply @returns {Promise<Node[]>} */
export async function drawReply(tool, args, reply) {
  const warnings = warningsOf(reply).map((text) => notice("warning", text));
  /** @type {Drawn} */
  let body;
  try {
    body = await drawBody(tool, args, reply);
  } catch (error) {
    // The call has been made, so its reply must stay within reach.
    body = notice("error", `This reply cannot be drawn; it is under JSON. ${explain(error)}`);
  }
  return [box("reply", warnings, body, box("reply-details", VIEWS.has(tool) && drawScores(reply), drawJson(tool, reply)))];
}
