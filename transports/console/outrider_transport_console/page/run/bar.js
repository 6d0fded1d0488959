// The bar: a tool, its input and its options. Options hold for one run.

import { session } from "../api.js";
import { button, el, form, nodes } from "../dom.js";
import { drawToggles } from "../toggles.js";
import { describeOption, drawOptions, needsOptions } from "./options.js";
import { inputName } from "./request.js";
import { TOOLS } from "./wording.js";

/** @typedef {import("./request.js").Request} Request */
/** @typedef {import("./options.js").Control} Control */

/** It has a view of its own. */
const NOT_IN_BAR = "jobs";

export class Bar {
  #tools = el("select", { id: "tool", ariaLabel: "Tool", onchange: () => this.#drawTool() });
  #text = el("input", { id: "text", ariaLabel: "Input", autocomplete: "off" });
  #options = el("div", { id: "options", hidden: true, oninput: () => this.#drawChips() });
  #chips = el("div", { id: "chips" });
  #more = el("button", { type: "button", ariaExpanded: "false" }, "Options");
  #toggles = el("div", { id: "categories" });
  #menu = el("details", { id: "menu" }, el("summary", {}, "Tools"), this.#toggles);

  /** @param {(request: Request) => Promise<boolean>} start Says whether the call has started. */
  constructor(start) {
    const parts = [this.#options, this.#chips, this.#menu, this.#tools, this.#text, this.#more];
    this.node = Object.assign(form("Run", () => this.#submit(start), parts), { id: "bar" });
    this.#more.setAttribute("aria-controls", "options");
    this.#more.onclick = () => this.#showOptions(this.#options.hidden);
    // The browser can point at a wrong value only if it is on show.
    this.node.addEventListener("invalid", () => this.#showOptions(true), true);
    this.node.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#closePanel();
    });
    this.#menu.ontoggle = () => this.#toggles.replaceChildren(this.#menu.open ? drawToggles(session.channel) : "");
  }

  /** List the channel's tools. What is typed stays. */
  refresh() {
    const before = this.#tools.value;
    const names = session.tools.map(({ name }) => name).filter((name) => name !== NOT_IN_BAR);
    this.#tools.replaceChildren(...names.map((name) => el("option", { selected: name === before }, name)));
    if (!before || this.#tools.value !== before) this.#drawTool();
  }

  closeMenu() {
    this.#menu.open = false;
  }

  focus() {
    this.#text.focus({ preventScroll: true });
  }

  /** Put an earlier request back, to be changed. @param {Request} request */
  fill({ tool, text, options }) {
    this.#tools.value = tool;
    this.#drawTool();
    this.#text.value = text;
    for (const control of this.#controls()) control.value = options[control.name] ?? "";
    this.#drawChips();
    this.focus();
  }

  /** @returns {Control[]} */
  #controls() {
    return [.../** @type {NodeListOf<Control>} */ (this.#options.querySelectorAll("[name]"))];
  }

  #filled() {
    return this.#controls().filter((control) => control.value.trim());
  }

  /** @returns {Request} */
  #request() {
    const options = Object.fromEntries(this.#filled().map(({ name, value }) => [name, value.trim()]));
    return { tool: this.#tools.value, text: this.#text.value.trim(), options };
  }

  /** @param {(request: Request) => Promise<boolean>} start */
  async #submit(start) {
    const request = this.#request();
    const isEmpty = !request.text && !this.#filled().length && !this.#text.readOnly;
    if (isEmpty || !request.tool) return this.focus();
    if (!(await start(request))) return;
    if (this.#text.value.trim() === request.text) this.#text.value = "";
    for (const control of this.#controls()) control.value = "";
    this.#drawChips();
    this.#showOptions(false);
    this.focus();
  }

  #drawTool() {
    const tool = session.tools.find(({ name }) => name === this.#tools.value);
    this.#options.replaceChildren(...nodes([tool && drawOptions(tool)]));
    this.#text.placeholder = tool ? (TOOLS[tool.name]?.prompt ?? tool.description) : "Every tool is switched off.";
    this.#text.readOnly = !tool || !(tool.name in TOOLS || inputName(tool));
    this.#showOptions(Boolean(tool && needsOptions(tool)));
    this.#drawChips();
  }

  #drawChips() {
    const chips = this.#filled().map((control) => {
      const label = describeOption(this.#tools.value, control.name, control.value.trim());
      const unset = () => {
        control.value = "";
        this.#drawChips();
        this.focus();
      };
      return button(`${label} ×`, unset, { className: "badge warning", ariaLabel: `Unset ${label}` });
    });
    this.#chips.replaceChildren(...chips);
  }

  /** @param {boolean} isShown */
  #showOptions(isShown) {
    this.#options.hidden = !isShown;
    this.#more.ariaExpanded = String(isShown);
  }

  #closePanel() {
    if (this.#menu.open) {
      this.closeMenu();
      this.#menu.querySelector("summary")?.focus();
    } else if (!this.#options.hidden) {
      this.#showOptions(false);
      this.#more.focus();
    }
  }
}
