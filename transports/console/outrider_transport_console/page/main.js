// Signing in and out, the header, and which view is shown.

import { mayUse, refreshSession, session, sessionEvents, token } from "./api.js";
import { button, byId, card, clearFailure, el, explain, form, handling, input, isAbort, notice, quiet } from "./dom.js";

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} label
 * @property {() => boolean} isAllowed
 * @property {() => Promise<{show: (view: HTMLElement, signal: AbortSignal) => unknown}>} load
 */

/** @type {View[]} */
const VIEWS = [
  { name: "run", label: "Run", isAllowed: () => true, load: () => import("./views/run.js") },
  { name: "cache", label: "Cache", isAllowed: () => mayUse("cache"), load: () => import("./views/cache.js") },
  { name: "watches", label: "Watches", isAllowed: () => mayUse("watch"), load: () => import("./views/watches.js") },
  { name: "jobs", label: "Jobs", isAllowed: () => mayUse("jobs"), load: () => import("./views/jobs.js") },
  { name: "admin", label: "Admin", isAllowed: () => session.isAdmin, load: () => import("./views/admin.js") },
];
/** What an HTTP header can carry. */
const TOKEN_FORM = /^[ -~]+$/;
const REFUSED = "That token is wrong, or it has been revoked.";

const channelMenu = /** @type {HTMLSelectElement} */ (byId("channel"));
let shown = { name: "", channel: "", controller: new AbortController() };

function wantedView() {
  const [name] = location.hash.slice(1).split(/[/?]/);
  return VIEWS.find((view) => view.name === name && view.isAllowed()) ?? VIEWS[0];
}

function drawHeader() {
  const links = VIEWS.filter((view) => view.isAllowed()).map(({ name, label }) =>
    el("a", { href: `#${name}`, ariaCurrent: name === wantedView().name ? "page" : null }, label),
  );
  const focused = [...byId("views").children].find((each) => each === document.activeElement);
  byId("views").replaceChildren(...links);
  links.find((each) => each.textContent === focused?.textContent)?.focus();
  channelMenu.replaceChildren(...session.channels.map((name) => el("option", {}, name)));
  channelMenu.value = session.channel;
  channelMenu.disabled = !session.isAdmin;
  byId("views").hidden = byId("channel-label").hidden = false;
  byId("sign-out").hidden = !token();
}

/** @param {unknown} error @param {() => unknown} retry */
const drawFailure = (error, retry) => card("", notice("error", explain(error)), button("Try again", retry));

async function showView() {
  const { name, load } = wantedView();
  shown.controller.abort();
  shown = { name, channel: session.channel, controller: new AbortController() };
  const { signal } = shown.controller;
  // Each showing has its own element, so a view that ends late draws into nothing.
  const view = el("div", { id: `${name}-view`, className: "view", ariaBusy: "true" });
  byId("main").replaceChildren(view);
  clearFailure();
  drawHeader();
  try {
    const { show } = await load().catch(() => {
      throw new Error("Outrider's server is not answering. Check that it is running, then try again.");
    });
    if (!signal.aborted) await show(view, signal);
  } catch (error) {
    // A browser does not ask again for a module that failed to load, until the page is reloaded.
    if (!isAbort(error)) view.replaceChildren(drawFailure(error, () => location.reload()));
  }
  view.ariaBusy = null;
}

/** A reload ends every call, and drops all that the page holds of this user. @param {string} reason */
function signOut(reason) {
  sessionStorage.clear();
  sessionStorage.setItem("signed-out", reason);
  location.reload();
}

/** @param {string} reason */
function showSignIn(reason) {
  const field = input("Token", { type: "password", autocomplete: "off", required: true });
  const signIn = () => {
    if (!TOKEN_FORM.test(field.value.trim())) return showSignIn(REFUSED);
    sessionStorage.clear(); // The history of whoever was here before.
    sessionStorage.setItem("token", field.value.trim());
    return start();
  };
  const content = card(
    "Sign in",
    reason && Object.assign(notice("error", reason), { role: "alert" }),
    quiet("Enter the server's token, or the one that its admin gave you."),
    form("Sign in", signIn, field),
  );
  byId("main").replaceChildren(Object.assign(content, { id: "sign-in" }));
  field.focus();
}

async function start() {
  try {
    await refreshSession(sessionStorage.getItem("channel"));
  } catch (error) {
    if (!isAbort(error)) byId("main").replaceChildren(drawFailure(error, start));
  }
}

async function changeChannel() {
  // Until the change is made, a click would act in the channel that the menu no longer names.
  byId("main").inert = true;
  try {
    await refreshSession(channelMenu.value);
  } finally {
    byId("main").inert = false;
    drawHeader();
  }
}

sessionEvents.addEventListener("change", () => {
  sessionStorage.setItem("channel", session.channel);
  if (shown.name !== wantedView().name || shown.channel !== session.channel) showView();
  else drawHeader();
});
sessionEvents.addEventListener("refused", () => {
  if (shown.name) return signOut("Your token no longer works. Ask the admin for a new one.");
  const reason = token() ? REFUSED : sessionStorage.getItem("signed-out");
  sessionStorage.clear();
  showSignIn(reason ?? "");
});
window.onhashchange = () => shown.name && showView();
channelMenu.onchange = handling(changeChannel);
byId("sign-out").onclick = () => signOut("");
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", style.colorScheme);
};
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
start();
