// The admin's view: search providers, defaults for new channels, and the channels.

function drawHealth({ state: name, message, resting_for }) {
  const className = ["working", "unknown"].includes(name) ? "quiet" : "bad";
  return el("span", { className }, name, message && `: ${message}`, resting_for > 0 && ` (rests ${resting_for} s)`);
}

function limitInput(value, save) {
  const onchange = handling((event) => save({ web_tools_rate_limit: Number(event.target.value) }));
  const box = el("input", { type: "number", min: 0, max: 100000, value, onchange });
  return el("label", { className: "quiet" }, "Web calls a minute (0: no limit) ", box);
}

function drawProviders({ providers, engines }, send) {
  const url = input("Address of a SearXNG instance", { required: true });
  const rows = providers.map(({ id, url: address, health }, place) => item(row(
    el("span", { className: "grow" }, `${place + 1}. ${address || id} `, drawHealth(health)),
    button("Test", () => send("POST", `/providers/${id}/test`)),
    button("Move up", () => send("PATCH", `/providers/${id}`, { position: place - 1 }), { disabled: !place }),
    button("Remove", () => send("DELETE", `/providers/${id}`)),
  )));
  const installed = engines.map(({ id, lacks, health }) => item(row(
    el("span", { className: "grow" }, `${id} `, lacks ? el("span", { className: "quiet" }, `lacks ${lacks}`) : drawHealth(health)),
    !lacks && button("Make a provider", () => send("POST", "/providers", { engine: id })),
  )));
  return card(
    "Search providers",
    quiet("They are asked in order; the engines answer when none of them does."),
    form("Add", () => send("POST", "/providers", { url: url.value }), url),
    rows,
    el("details", {}, el("summary", {}, "Engines"), installed),
  );
}

function drawChannel(channel, categories, send) {
  const path = `/channels/${channel.id}`;
  const save = (fields) => api("PATCH", path, fields);
  const issue = async () => {
    if (channel.has_token && !confirm("The old token will stop working.")) return;
    const { token } = await send("PATCH", path, { token: true });
    showDialog(`The token of ${channel.id}`, quiet("Copy it now; it is shown once."), pre(token));
  };
  const remove = () => confirm(`Delete ${channel.id} and what it owns?`) && send("DELETE", path);
  return item(
    row(el("h3", { className: "grow" }, channel.id), button(channel.has_token ? "Replace token" : "Issue token", issue), button("Delete", remove)),
    row(el("fieldset", { ariaLabel: `Tools of ${channel.id}`, className: "grow" }, checkboxes(categories, channel.tools, (tools) => save({ tools }))),
      limitInput(channel.web_tools_rate_limit, save)),
  );
}

async function showAdmin(view) {
  const [providers, settings, channels] = await Promise.all(
    ["/providers", "/settings", "/channels"].map((path) => api("GET", path)),
  );
  const send = async (...request) => {
    const reply = await api(...request);
    await loadChannels();
    await showAdmin(view);
    return reply;
  };
  const save = (fields) => api("PATCH", "/settings", fields);
  const name = input("Name of a new channel", { required: true });
  const defaults = checkboxes(settings.categories, settings.default_tools, (chosen) => save({ default_tools: chosen }));
  redraw(view,
    drawProviders(providers, send),
    card("Defaults for new channels", row(
      el("fieldset", { ariaLabel: "Default tools", className: "grow" }, defaults),
      limitInput(settings.web_tools_rate_limit, save),
    )),
    card("Channels",
      form("Create", () => send("POST", "/channels", { id: name.value }), name),
      channels.map((channel) => drawChannel(channel, settings.categories, send)),
    ),
  );
}
