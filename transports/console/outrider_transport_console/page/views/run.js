import { callTool, session } from "../api.js";
import { card, el, form, input } from "../dom.js";

/** @param {HTMLElement} view */
export function show(view) {
  const log = el("div", { id: "log" });
  const tool = el("select", { ariaLabel: "Tool" }, session.tools.map(({ name }) => el("option", {}, name)));
  const text = input("Input");
  const run = async () => {
    const [first] = session.tools[tool.selectedIndex].positional;
    const args = { [first]: text.value };
    const { drawReply } = await import("../replies/index.js");
    log.append(card(tool.value, await drawReply(tool.value, args, await callTool(tool.value, args))));
  };
  view.append(log, form("Run", run, tool, text));
  text.focus();
}
