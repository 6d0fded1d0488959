// What is stored: pages with their history, and watches with their changes.

async function diffOf(before, after) {
  const reply = await callTool("diff", { old: { content_hash: before }, new: { content_hash: after } });
  return drawDiff(reply.unified_diff ?? "");
}

function drawVersion(version, place, all) {
  const older = all[place + 1];
  const compare = async () => showDialog("Changes", await diffOf(older.content_hash, version.content_hash));
  return row(
    el("span", { className: "quiet" }, `${version.seen_at} UTC · ${version.chars} characters`),
    button("Open", () => openSnapshot(version.content_hash)),
    older && button("Changes", compare),
  );
}

function drawStoredPage(page) {
  const history = el("div", {});
  const show = async () => {
    const reply = await callTool("cache", { history: page.url });
    history.replaceChildren(...reply.history.map(drawVersion));
  };
  return item(
    row(el("h3", { className: "grow" }, link(page.url, page.title)), button("History", show)),
    quiet(`${page.url} · ${page.fetched_at} UTC`),
    el("p", {}, page.excerpt.slice(0, 300), citeButton("Open the snapshot", page)),
    history,
  );
}

async function showCache(view, query = "") {
  const [{ stats }, { results }] = await Promise.all([
    callTool("cache", { stats: true }),
    callTool("cache", { query, limit: 50 }),
  ]);
  const words = input("Words in a stored page", { value: query });
  redraw(view, card(
    `Pages: ${stats.total_urls} · snapshots: ${stats.total_snapshots} · ${stats.total_size_mb} MB`,
    form("Search", () => showCache(view, words.value), words),
    results.length ? results.map(drawStoredPage) : quiet("No stored page matches."),
  ));
}

async function drawWatch(view, job) {
  const act = (action) => async () => {
    if (action === "delete" && !confirm(`Stop watching ${job.url}?`)) return;
    const reply = await callTool("watch", { action, job_id: job.id });
    await showWatches(view);
    // A check hands over every waiting change, and the list shows only the last.
    const diffs = (reply.changes_since_last ?? []).filter((each) => each.diff);
    if (diffs.length > 1) showDialog("Changes", ...diffs.map((each) => drawDiff(each.diff)));
  };
  const change = job.last_change;
  const diff = change && await diffOf(change.previous_hash, change.current_hash).catch((error) => quiet(error.message));
  const paused = job.status === "paused";
  return item(
    row(
      el("h3", { className: "grow" }, link(job.url)),
      button("Check now", act("check")),
      button(paused ? "Resume" : "Pause", act(paused ? "resume" : "pause")),
      button("Delete", act("delete")),
    ),
    quiet(`${job.status}, every ${job.interval_seconds} s. `, job.last_error),
    quiet(change ? `Last changed ${new Date(change.detected_at).toLocaleString()}` : "No change yet."),
    diff,
  );
}

async function showWatches(view) {
  const { jobs } = await callTool("watch", { action: "list" });
  const url = input("Address", { required: true });
  const minutes = input("Minutes between checks", { type: "number", min: 1, value: 60, required: true });
  const create = async () => {
    await callTool("watch", { action: "create", url: url.value, interval_seconds: 60 * minutes.value });
    await showWatches(view);
  };
  const drawn = [];
  for (const job of jobs) drawn.push(await drawWatch(view, job)); // In turn: the server limits calls in flight.
  redraw(view, card("Watches", form("Watch", create, url, el("label", {}, "Every ", minutes, " minutes")), drawn));
}
