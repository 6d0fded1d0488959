// Stored pages: browse them by site and folder, search them, erase them.

import { api, callTool } from "../api.js";
import { button, card, el, form, input, nodes, notice, quiet, row } from "../dom.js";
import { count } from "../format.js";
import { amount, askAndErase } from "../stored/erase.js";
import { drawFolder, drawMatch, drawPage, folderName } from "../stored/rows.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("../stored/erase.js").Folder} Folder */
/** @typedef {import("../stored/rows.js").StoredPage} StoredPage */
/** @typedef {{total: Folder, rows: (Folder | StoredPage)[], row_count: number}} Listing */
/**
 * @typedef {object} Place What the view shows.
 * @property {string[]} path The prefixes of the folders that were opened, from "" on.
 * @property {string} query
 * @property {string} mode
 * @property {number} rows How many rows are wanted.
 */

const FIRST_ROWS = 50;
const MORE_ROWS = 100;
/** The largest `limit` of the tool. */
const MOST_MATCHES = 200;

/** @param {Place} place */
const prefixOf = (place) => place.path.at(-1) ?? "";

class CacheView {
  /** @type {Place} */
  place = { path: [""], query: "", mode: "fts", rows: FIRST_ROWS };
  turn = 0;
  words = input("Search the stored pages", { type: "search", maxLength: 2000 });
  mode = el("select", { ariaLabel: "Search by" }, new Option("By keywords", "fts"), new Option("By meaning", "hybrid"));
  outcome = el("div", { role: "status" });
  heading = el("div", { className: "stored-heading", tabIndex: -1 });
  list = el("ul", { className: "stored-rows" });
  footer = el("div");

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
  }

  draw() {
    const search = () => this.go({ query: this.words.value.trim(), mode: this.mode.value, rows: FIRST_ROWS });
    const bar = form("Search", search, this.words, this.mode);
    bar.classList.add("stored-form");
    return card("Stored pages", bar, this.outcome, this.heading, this.list, this.footer);
  }

  /** @param {Place} place @returns {Promise<Listing>} */
  async readFolder(place) {
    /** @param {number} start @returns {Promise<Listing>} */
    const part = (start) => api("POST", "/console/cache/folder", { prefix: prefixOf(place), start }, this.signal);
    let listing = await part(0);
    const { rows } = listing;
    while (!place.query && listing.rows.length && rows.length < Math.min(place.rows, listing.row_count)) {
      listing = await part(rows.length);
      rows.push(...listing.rows);
    }
    return { ...listing, rows };
  }

  /** @param {Place} place */
  search(place) {
    const args = { query: place.query, mode: place.mode, limit: Math.min(place.rows, MOST_MATCHES) };
    return callTool("cache", { ...args, url_pattern: prefixOf(place) && `${prefixOf(place)}*` }, this.signal);
  }

  /** Show another place, unless a later wish overtakes this one. @param {Partial<Place>} change @returns {Promise<void>} */
  async go(change) {
    const place = { ...this.place, ...change };
    const turn = ++this.turn;
    const listing = await this.readFolder(place);
    if (!listing.total.pages && place.path.length > 1) return this.go({ ...change, path: place.path.slice(0, -1) });
    const found = place.query && (await this.search(place));
    if (turn !== this.turn) return;
    const hadFocus = [this.heading, this.list, this.footer].some((part) => part.contains(document.activeElement));
    this.place = place;
    this.outcome.replaceChildren();
    this.drawHeading(listing.total);
    if (found) this.drawMatches(found);
    else this.drawListing(listing);
    if (hadFocus) this.heading.focus({ preventScroll: true });
  }

  /** @param {string[]} path */
  async open(path) {
    await this.go({ path, rows: FIRST_ROWS });
    this.heading.scrollIntoView({ block: "nearest" });
  }

  /** @type {import("../stored/rows.js").Erase} */
  erase = async (target) => {
    const erased = await askAndErase(target);
    if (erased === null) return;
    await this.go({});
    this.outcome.replaceChildren(notice("good", `Erased ${count(erased, "page")}.`));
  };

  /** @param {Folder} total */
  drawHeading(total) {
    const { path, query } = this.place;
    const crumbs = path.map((prefix, depth) => {
      const name = depth ? folderName(prefix, path[depth - 1] ?? "") : "All sites";
      if (depth === path.length - 1) return el("strong", { ariaCurrent: "location" }, name);
      return [button(name, () => this.open(path.slice(0, depth + 1)), { className: "plain" }), " › "];
    });
    const label = ["Erase everything…", "Erase this site…"][path.length - 1] ?? "Erase this folder…";
    const erase = button(label, () => this.erase({ prefix: total.prefix }), { className: "small danger" });
    const back = button("Clear the search", () => this.clearSearch(), { className: "small" });
    const where = el("div", { className: "grow" }, el("nav", { ariaLabel: "Folders" }, crumbs), quiet(amount(total)));
    // Beside search results, a button that erases the folder would seem to erase only them.
    this.heading.replaceChildren(row(where, query ? back : total.pages > 0 && erase));
  }

  clearSearch() {
    this.words.value = "";
    return this.go({ query: "", rows: FIRST_ROWS });
  }

  /** @param {Listing} listing */
  drawListing({ total, rows, row_count }) {
    const open = (/** @type {string} */ prefix) => this.open([...this.place.path, prefix]);
    const drawn = rows.map((each) =>
      "url" in each ? drawPage(each, total, this.erase) : drawFolder(each, total, open, this.erase),
    );
    const hasMore = rows.length < row_count;
    const note = hasMore && `${count(rows.length)} of ${count(row_count)} shown.`;
    this.drawRows(drawn, rows.length ? note : "Nothing is stored yet. Every page that a tool reads appears here.", hasMore);
  }

  /** @param {{results: import("../stored/rows.js").Match[], warning?: string}} found */
  drawMatches({ results, warning }) {
    if (warning) this.heading.append(notice("warning", warning.replaceAll("`", "")));
    const isFull = results.length >= MOST_MATCHES;
    const hasMore = !isFull && results.length >= this.place.rows;
    let note = `${count(results.length, "page")} found.`;
    if (!results.length) note = `No stored page here matches “${this.place.query}”.`;
    if (hasMore) note = `The best ${results.length} are shown.`;
    if (isFull) note = `The best ${MOST_MATCHES} are shown. Add words, or search within a site or folder.`;
    this.drawRows(results.map((match) => drawMatch(match, this.erase)), note, hasMore);
  }

  /** @param {HTMLElement[]} rows @param {Child} note @param {boolean} hasMore */
  drawRows(rows, note, hasMore) {
    const more = async () => {
      await this.go({ rows: rows.length + MORE_ROWS });
      this.list.children[rows.length]?.querySelector("button")?.focus();
    };
    this.list.replaceChildren(...rows);
    this.footer.replaceChildren(...nodes([note && row(quiet(note), hasMore && button("Show more", more))]));
  }
}

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function show(view, signal) {
  const cache = new CacheView(signal);
  await cache.go({});
  view.replaceChildren(cache.draw());
}
