// Nodes from the server's tree of a markdown text. Only the tags named here are ever made.

import { api } from "./api.js";
import { el, link } from "./dom.js";

/**
 * @typedef {{start: number, end: number}} Span Counts code points.
 * @typedef {{tag: string, children?: Tree[], at?: number, href?: string, index?: number,
 *   checked?: boolean, start?: number, style?: string}} Branch
 * @typedef {Branch | string} Tree
 * @typedef {{title: string, depth: number, at: number}} Heading
 * @typedef {{nodes: Tree[], start: number, end: number, total: number, page: number | null,
 *   outline: Heading[]}} Part
 * @typedef {object} Context
 * @property {string} [url] The address against which links are resolved.
 * @property {(index: number) => Node | undefined} [cite] What stands for a mark such as [3].
 */

const PLAIN_TAGS = new Set(
  "p ul ol li dl dt dd blockquote pre code em strong s sup sub br hr mark table thead tbody tr th td".split(" "),
);
// A document stands below the headings of the console and of its card.
const HEADING_SHIFT = 2;

/** @param {string} href @param {string} [base] */
function resolved(href, base) {
  return URL.canParse(href, base || undefined) ? new URL(href, base || undefined).href : "";
}

/** @param {Branch} branch @param {(Node | string)[]} children @param {Context} context */
function drawLink(branch, children, context) {
  const node = link(resolved(branch.href ?? "", context.url));
  if (branch.tag === "image") {
    node.className = "image-link";
    node.replaceChildren(children.length ? "Image: " : "Image", ...children);
  } else if (children.length) {
    node.replaceChildren(...children);
  }
  return node;
}

/** A box that scrolls sideways, also by keyboard. @param {Node} table */
export function scroller(table) {
  return el("div", { className: "table-scroll", tabIndex: 0 }, table);
}

/** @param {Tree} tree @param {Context} context @returns {Node | string} */
function drawTree(tree, context) {
  if (typeof tree === "string") return tree;
  const { tag } = tree;
  const children = (tree.children ?? []).filter(Boolean).map((child) => drawTree(child, context));
  if (tag === "a" || tag === "image") return drawLink(tree, children, context);
  if (tag === "cite") return context.cite?.(tree.index ?? 0) ?? el("span", {}, children);
  if (tag === "page") return el("span", { className: "page-mark" }, children);
  if (tag === "task") {
    const ariaLabel = tree.checked ? "Ticked" : "Not ticked";
    return el("input", { type: "checkbox", checked: tree.checked, disabled: true, ariaLabel });
  }
  const level = Number(/^h([1-6])$/.exec(tag)?.[1]);
  const plainTag = PLAIN_TAGS.has(tag) ? tag : "span";
  const node = document.createElement(level ? `h${Math.min(level + HEADING_SHIFT, 6)}` : plainTag);
  for (const child of children) node.append(child);
  if (tree.at !== undefined) node.dataset.at = String(tree.at);
  if (tree.start !== undefined) node.setAttribute("start", String(tree.start));
  if (tree.style) node.style.textAlign = tree.style.replace("text-align:", "");
  if (tag === "pre") node.tabIndex = 0;
  return tag === "table" ? scroller(node) : node;
}

/** @param {Part} part @param {Context} context */
export function drawPart(part, context) {
  const node = el("div", { className: "markdown" });
  for (const tree of part.nodes) node.append(drawTree(tree, context));
  return node;
}

/** A passage, without a document's controls. @param {string} markdown @param {Context} [context] */
export async function drawExcerpt(markdown, context = {}) {
  /** @type {Part} */
  const part = await api("POST", "/console/markdown", { markdown, excerpt: true });
  const node = drawPart(part, context);
  if (part.end < part.total) node.append(el("p", { className: "quiet" }, "The passage is cut here."));
  return node;
}
