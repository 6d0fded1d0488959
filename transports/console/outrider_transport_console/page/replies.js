// How a tool's reply is drawn, by the fields that it has.

function showDialog(title, ...children) {
  const dialog = byId("snapshot");
  const heading = el("h2", { className: "grow" }, title);
  dialog.replaceChildren(row(heading, button("Close", () => dialog.close())), ...children);
  dialog.showModal();
}

async function openSnapshot(hash, span) {
  const page = await api("GET", `/console/snapshots/${hash}`);
  const points = Array.from(page.markdown); // Spans count code points.
  const part = (start, end) => points.slice(start, end).join("");
  const mark = span && el("mark", {}, part(span.start, span.end));
  const text = span ? [part(0, span.start), mark, part(span.end)] : page.markdown;
  showDialog(page.title, quiet(link(page.url), ` · snapshot ${hash.slice(0, 12)}`), pre(text));
  mark?.scrollIntoView({ block: "center" });
}

function citeButton(label, quote) {
  const open = () => openSnapshot(quote.content_hash, quote.source_span);
  return button(label, open, { className: "cite", title: "Open the snapshot at this quote" });
}

function drawDiff(patch) {
  const kinds = { "+": "ins", "-": "del" };
  const lines = patch.trimEnd().split("\n").slice(2).filter((line) => line[0] !== "\\");
  return pre(lines.map((line) => el(kinds[line[0]] ?? "span", {}, line || " ")));
}

function drawCited(text, reply) {
  const words = (value) => value.replace(/\]\([^)]*\)|[^\p{L}\p{N}]/gu, "");
  const parts = text.split(/(?<!\\)(\[\d+\])/).map((part, place, all) => {
    const source = place % 2 && reply.citations?.find((each) => `[${each.index}]` === part);
    const quotes = reply.evidence?.filter((each) => each.url === source?.url) ?? [];
    const quoted = (each) => words(all[place - 1]).includes(words(each.excerpt).slice(0, 40));
    return quotes.length ? citeButton(part, quotes.find(quoted) ?? quotes[0]) : part;
  });
  return el("p", { className: "prose" }, parts);
}

function drawQuote(quote, reply) {
  const index = reply.citations?.find((each) => each.url === quote.url)?.index ?? "quote";
  return el("blockquote", {}, quote.excerpt, citeButton(`[${index}] ${quote.title}`, quote));
}

function drawResult(result) {
  const components = Object.entries(result.evidence_score?.components ?? {}).filter(([, value]) => value > 0);
  const scores = components.map(([name, value]) => [name.replaceAll("_", " "), value, value.toFixed(2)]);
  const about = el("div", {},
    el("h3", {}, link(result.url, result.title)),
    quiet(result.url, result.relevance_score && ` · score ${result.relevance_score.toFixed(2)}`),
    el("p", {}, result.snippet ?? result.excerpt),
    result.fetch_failed && quiet(`Not read: ${result.fetch_failed}`),
    result.source_span && citeButton("Open the snapshot", result),
  );
  return el("div", { className: "item result" }, about, bars(scores));
}

function drawTimings(engines) {
  const slowest = Math.max(1, ...engines.map((engine) => engine.latency_ms));
  const rows = engines.map(({ name, latency_ms, outcome, result_count }) => [
    name, latency_ms / slowest, `${latency_ms} ms, ${outcome === "ok" ? `${result_count} results` : outcome}`,
  ]);
  return item(el("h3", {}, "Engines"), bars(rows));
}

function drawReply(reply) {
  const prose = [reply.answer, reply.report, reply.result].find((text) => typeof text === "string");
  const text = reply.markdown || reply.content;
  const warnings = (reply.engine_warnings ?? []).map((each) => `${each.engine}: ${each.message}`);
  const drawn = [
    prose && drawCited(prose, reply),
    text && pre(text),
    !prose && !text && reply.evidence?.map((quote) => drawQuote(quote, reply)),
    (reply.results ?? reply.pages)?.filter((each) => each.url && !each.verdict).map(drawResult),
    reply.unified_diff && drawDiff(reply.unified_diff),
    reply.screenshot && el("img", { src: `data:image/png;base64,${reply.screenshot}`, alt: "The page" }),
    reply.engine_telemetry && drawTimings(reply.engine_telemetry),
  ].flat().filter(Boolean);
  const notes = [reply.warning, reply.fallback_signal, ...warnings].filter(Boolean).map((note) => quiet(note));
  const whole = pre(JSON.stringify(reply, null, 2));
  return [...drawn, ...notes, el("details", { open: !drawn.length }, el("summary", { className: "quiet" }, "JSON"), whole)];
}
