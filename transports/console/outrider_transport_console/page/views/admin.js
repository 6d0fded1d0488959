// The admin's view: search providers, the channels, and the defaults for new ones.

import { drawChannels, drawDefaults } from "../admin/channels.js";
import { drawProviders } from "../admin/providers.js";
import { request } from "../admin/request.js";
import { el } from "../dom.js";

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function show(view, signal) {
  const [providers, settings, channels] = await Promise.all(
    ["/providers", "/settings", "/channels"].map((path) => request("GET", path, undefined, signal)),
  );
  const cards = [drawProviders(providers), drawChannels(channels, settings.categories), drawDefaults(settings)];
  view.replaceChildren(el("div", { className: "admin" }, cards));
}
