// The bar: any tool, with a form made from its schema, and the channel's toggles.

const chosenTool = () => state.tools.find((tool) => tool.name === byId("tool").value);

function field(name, schema) {
  const choices = schema.enum ?? (schema.type === "boolean" && ["true", "false"]);
  const example = schema.type === "object" ? "JSON" : schema.type === "array" ? "one, or a JSON list" : "";
  const control = choices
    ? el("select", { name }, ["", ...choices].map((value) => el("option", {}, value)))
    : el("input", { name, placeholder: name === "max_tokens_out" ? "" : (schema.default ?? example) });
  return el("label", { title: schema.description ?? "" }, name, control);
}

function showOptions(shown) {
  byId("options").hidden = !shown;
  byId("more").ariaExpanded = String(shown);
}

function drawForm() {
  const tool = chosenTool();
  const [first] = tool?.positional ?? [];
  const fields = Object.entries(tool?.input_schema.properties ?? {}).filter(([name]) => name !== first);
  byId("options").replaceChildren(...fields.map(([name, schema]) => field(name, schema)));
  byId("text").placeholder = tool ? `${first ?? ""}: ${tool.description}` : "Every tool is switched off.";
  byId("text").disabled = !first;
  byId("go").disabled = !tool;
  showOptions(Boolean(tool?.input_schema.required?.some((name) => name !== first)));
}

async function loadTools() {
  const before = byId("tool").value;
  state.tools = await api("GET", "/v1/tools");
  const options = state.tools.map(({ name }) => el("option", { selected: name === before }, name));
  byId("tool").replaceChildren(...options);
  if (byId("tool").value !== before || !before) drawForm();
}

async function loadToggles() {
  const path = `/channels/${state.channel}`;
  const { tools } = await api("GET", path);
  const names = state.isAdmin ? (await api("GET", "/settings")).categories : tools;
  const save = async (chosen) => {
    await api("PATCH", path, { tools: chosen });
    await loadTools();
  };
  byId("categories").replaceChildren(...checkboxes(names, tools, state.isAdmin && save));
}

async function runTool() {
  const tool = chosenTool();
  const typed = byId("text").value.trim();
  const filled = [...byId("options").querySelectorAll("[name]")].filter((control) => control.value);
  const args = Object.fromEntries(filled.map((control) => [control.name, control.value]));
  if (typed) args[tool.positional[0]] = typed;
  const waiting = quiet("Running…");
  const entry = card(`${tool.name} · ${typed}`, waiting);
  byId("welcome")?.remove();
  byId("log").append(entry);
  try {
    waiting.replaceWith(...drawReply(await callTool(tool.name, args)));
    if (byId("text").value.trim() === typed) byId("text").value = "";
  } catch (error) {
    waiting.replaceWith(el("p", { className: "bad" }, explain(error)));
  }
  entry.scrollIntoView();
}

byId("bar").onsubmit = handling(runTool);
byId("tool").onchange = drawForm;
byId("more").onclick = () => showOptions(byId("options").hidden);
byId("menu").onkeydown = (event) => {
  if (event.key !== "Escape") return;
  byId("menu").open = false;
  byId("menu").querySelector("summary").focus();
};
