// Every string becomes a text node here; nothing in the console parses markup.

/** @typedef {Node | string | number | boolean | null | undefined} Leaf */
/** @typedef {{readonly [place: number]: Child, length: number}} Children An array; JSDoc refuses `Child[]` here. */
/** @typedef {Leaf | Children} Child */
/** @typedef {(event: Event) => unknown} Work */

/**
 * Flatten children, and leave out those that are empty or false.
 * @param {readonly Child[]} children
 * @returns {(Node | string)[]}
 */
export function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child instanceof Node) return [child];
    return typeof child === "number" || (child && typeof child === "string") ? [String(child)] : [];
  });
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const child of nodes(children)) node.append(child);
  // After the children, so that a select has the option that `value` names.
  return Object.assign(node, properties);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {...Child} children */
export const quiet = (...children) => el("p", { className: "quiet" }, children);
/** @param {...Child} children */
export const row = (...children) => el("div", { className: "row" }, children);
/** @param {...Child} children */
export const item = (...children) => el("div", { className: "item" }, children);
/** @param {...Child} children */
export const pre = (...children) => el("pre", { tabIndex: 0 }, children);

/** @param {Child} title @param {...Child} children */
export function card(title, ...children) {
  return el("section", { className: "card" }, title && el("h2", {}, title), children);
}

/** @param {string} label @param {Partial<HTMLInputElement>} [properties] */
export function input(label, properties) {
  return el("input", { ariaLabel: label, placeholder: label, ...properties });
}

/** A box that is plain to see. @param {"info" | "good" | "warning" | "error"} kind @param {...Child} children */
export function notice(kind, ...children) {
  return el("div", { className: `notice ${kind}` }, children);
}

/** Only a web address becomes a link. @param {string} url @param {Child} [text] */
export function link(url, text) {
  if (!/^https?:\/\//i.test(url)) return el("span", {}, text || url);
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text || url);
}

/** An error's message and hint. @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Error)) return String(error);
  return "hint" in error && error.hint ? `${error.message} ${error.hint}` : error.message;
}

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

export function clearFailure() {
  for (const shown of document.querySelectorAll(".failure")) shown.remove();
}

/** Show an error in the open dialog, or else at the top of the page. @param {unknown} error */
export function showFailure(error) {
  if (isAbort(error)) return;
  clearFailure();
  const dismiss = el("button", { type: "button", onclick: clearFailure }, "Dismiss");
  const shown = notice("error", el("span", { className: "grow" }, explain(error)), dismiss);
  shown.classList.add("failure");
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  if (dialog) dialog.firstElementChild?.after(Object.assign(shown, { role: "alert" }));
  else byId("notice").append(shown);
}

/** Make a handler whose failure is shown. @param {Work} work */
export function handling(work) {
  return async (/** @type {Event} */ event) => {
    clearFailure();
    try {
      await work(event);
    } catch (error) {
      showFailure(error);
    }
  };
}

/**
 * Run `work` unless the control is busy. It is not disabled, which would drop the keyboard's focus.
 * @param {HTMLElement} control @param {Work} work @param {Event} event
 */
async function whileBusy(control, work, event) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  await handling(work)(event);
  control.ariaBusy = null;
}

/** The second click of a double click may land on a button that has just moved there. @param {MouseEvent} event */
const isRepeat = (event) => event.detail > 1;

/** @param {Child} label @param {Work} work @param {Partial<HTMLButtonElement>} [properties] */
export function button(label, work, properties) {
  const node = el("button", { type: "button", ...properties }, label);
  node.onclick = (event) => isRepeat(event) || whileBusy(node, work, event);
  return node;
}

/** A row of fields, and a button with the label. @param {string} label @param {Work} work @param {...Child} fields */
export function form(label, work, ...fields) {
  const submit = el("button", { className: "main", onclick: (event) => !isRepeat(event) }, label);
  const node = el("form", { className: "row" }, fields, submit);
  node.onsubmit = (event) => {
    event.preventDefault();
    return whileBusy(submit, work, event);
  };
  return node;
}
