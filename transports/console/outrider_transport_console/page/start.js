const OWN_CHANNEL = "console";
const VIEWS = {
  run: async () => {
    await Promise.all([loadTools(), loadToggles()]);
    byId("text").focus();
  },
  cache: showCache,
  watches: showWatches,
  admin: showAdmin,
};

async function loadChannels() {
  let names = (await api("GET", "/channels")).map((channel) => channel.id);
  if (state.isAdmin && !names.includes(OWN_CHANNEL)) {
    // The admin's own calls have every tool and no rate limit.
    const { categories } = await api("GET", "/settings");
    await api("POST", "/channels", { id: OWN_CHANNEL, tools: categories, web_tools_rate_limit: 0 });
    names = [...names, OWN_CHANNEL];
  }
  state.channel = [localStorage.getItem("channel"), OWN_CHANNEL, names[0]].find((name) => names.includes(name));
  byId("channel").replaceChildren(...names.map((name) => el("option", { selected: name === state.channel }, name)));
}

async function showView() {
  const name = Object.keys(VIEWS).find((each) => `#${each}` === location.hash) ?? "run";
  for (const each of Object.keys(VIEWS)) {
    byId(`${each}-view`).hidden = each !== name;
    if (each !== "run") byId(`${each}-view`).replaceChildren();
    document.querySelector(`nav [href="#${each}"]`).ariaCurrent = each === name ? "page" : null;
  }
  await VIEWS[name](byId(`${name}-view`));
}

async function start() {
  try {
    state.isAdmin = (await api("GET", "/console/caller")).is_admin;
  } catch (error) {
    byId("sign-in").hidden = false;
    byId("token").focus();
    if (error.status === 401 && !sessionStorage.getItem("token")) return;
    throw error;
  }
  byId("sign-in").hidden = true;
  byId("admin-link").hidden = !state.isAdmin;
  window.onhashchange = handling(showView);
  await loadChannels();
  await showView();
}

byId("sign-in").onsubmit = handling(() => {
  sessionStorage.setItem("token", byId("token").value.trim());
  return start();
});
byId("channel").onchange = handling(() => {
  localStorage.setItem("channel", (state.channel = byId("channel").value));
  byId("log").replaceChildren();
  return showView();
});
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (style.colorScheme = isDark ? "light" : "dark"));
};
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
handling(start)();
