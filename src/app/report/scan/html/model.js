// The report's data as objects, and what every part of the page uses.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("overview-data").textContent);
const embedded = JSON.parse(byId("details-data").textContent);
const sources = new Map(Object.entries(embedded.sources));

const TIERS = ["high", "medium", "low"];
const STATUSES = ["open", "planned", "reviewed"];
const UNPLANNED = ["tooLong", "findings", "cleanReviews", "both", "lessRisk", "slight", "outweighed"];

const eachOwner = (owners) => (owners.startsWith("(") ? [owners] : owners.split(" "));

const files = report.files.map(([folder, name, language, owner, lines, risk, score]) => ({
  folder: report.texts[folder],
  path: report.texts[folder] ? `${report.texts[folder]}/${name}` : name,
  language: report.texts[language],
  owner: report.texts[owner],
  // What the owner filter matches: each of its owners, and all of them together.
  owners: [report.texts[owner], ...eachOwner(report.texts[owner])].map((it) => it.toLowerCase()),
  name, lines, risk, score,
}));

const rows = report.rows.map(([rank, place, name, start, end, pin, lines, score, tier, risk, status, weaknesses, timesAverage], index) => {
  const [file, detail] = [files[place], embedded.rows[index]];
  const names = (embedded.names[index] ?? []).flatMap(([owner, own]) => own.map(([it, line]) => [owner ? `${owner}.${it}` : it, line]));
  return {
    tier: TIERS[tier],
    status: STATUSES[status] ?? "open",
    unplanned: UNPLANNED[status - STATUSES.length],
    weaknesses: weaknesses.map((text) => report.texts[text]),
    isReviewed: STATUSES[status] === "reviewed",
    searchText: `${file.path} ${name}`.toLowerCase(),
    namesText: names.map(([it]) => it).join(" ").toLowerCase(),
    functions: (detail?.functions ?? []).map(([name, start, end, pin, score, tier, isReviewed]) => ({ file, name, start, end, pin, score, tier, isReviewed })),
    rank, file, detail, names, name, start, end, pin, lines, score, risk, timesAverage,
  };
});
const rowsByPath = Map.groupBy(rows, (row) => row.file.path);
/** In the order of reading. */
const plannedRows = report.planned.map((index) => rows[index]);
for (const [index, path] of report.lifted) rows[index].liftedBy = path;
/** By the path of the finding that moved them up. */
const liftedRows = Map.groupBy(rows.filter((row) => row.liftedBy), (row) => row.liftedBy);
const reasonsOf = (row) => row.detail?.reasons.map(([text]) => text) ?? [];

const { findings } = report.places;
const placeWord = (number) => report.places.texts[number];

/** What flows, routes and alerts share. Those with an `id` can be settled, and `dismissal` is the reason if one was. */
const placed = (noun, [path, line], settling) =>
  ({ noun, path: placeWord(path), line, id: settling?.[0], dismissal: placeWord(settling?.[1]) });

const flows = report.places.flows.map(([at, settling, words, sure, score, trail]) => {
  const [kind, cwe, headline] = words.map(placeWord);
  const steps = trail.map(([path, line, text]) => ({ path: placeWord(path), line, text: placeWord(text) }));
  return Object.assign(placed("flow", at, settling), { kind, cwe, headline, sure, score, steps });
});

const routes = report.places.routes.map(([at, concern, words, guards, score]) => {
  const [settling, [kind, subject, concernText]] = [concern?.[0], concern?.[1].map(placeWord) ?? []];
  const [method, route, handler] = words.map(placeWord);
  const lacks = kind === "owner" ? `a check of whose ${subject} it is` : subject;
  const own = { cwe: { login: "CWE-306", owner: "CWE-639" }[kind] ?? "CWE-862", headline: `${method} ${route}`, guards: guards.map(placeWord).join(", "), lacks, concernText, handler, score };
  return Object.assign(placed("route", at, settling), own);
});

const alerts = report.places.alerts.map(([at, settling, words, rank, score]) => {
  const [tool, headline, level, message] = words.map(placeWord);
  return Object.assign(placed("alert", at, settling), { cwe: "other", tool, headline, level, message, rank, score });
});

/** What a flow, a route's concern or an alert says is wrong. */
const claimOf = (it) => (it.lacks ? `${it.headline} ${it.concernText.replaceAll("`", "")}` : it.tool ? `${it.tool}: ${it.headline}` : it.headline);
const isDismissed = (item) => item.dismissal !== undefined;
const undismissed = (items) => items.filter((item) => !isDismissed(item));

/** Gives a function from a path to the items that have a place in that file, in their order. */
function byFile(items, placesOf = (item) => [item]) {
  const index = new Map();
  for (const item of items) {
    for (const { path } of placesOf(item)) index.set(path, (index.get(path) ?? new Set()).add(item));
  }
  return (path) => [...(index.get(path) ?? [])];
}

const [findingsAt, routesAt, alertsAt] = [findings, routes, alerts].map((items) => byFile(items));
const flowsAt = byFile(flows, (flow) => flow.steps);

/** Control characters and reordering marks, spelt out so that they hide nothing. */
const visible = (text) =>
  String(text).replace(/[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (it) => `\\u{${it.charCodeAt(0).toString(16)}}`);

/** The scanned project's text reaches the page only through here, and only as text nodes. */
function fill(parent, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) nodes.append(child instanceof Node ? child : visible(child));
  }
  parent.replaceChildren(nodes);
  return parent;
}

const make = (tag, properties, ...children) => fill(Object.assign(document.createElement(tag), properties), ...children);
const link = (text, onclick, className = "") => make("button", { type: "button", className: `link ${className}`, onclick }, text);
/** A path that wraps after its slashes. */
const wrapping = (path) => path.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]);
const badge = (kind, text = kind) => make("span", { className: `badge ${kind}` }, text);
const placeText = ({ path, line }) => (line ? `${path}:${line}` : path);
const statusBadge = ({ status }) => status !== "open" && badge(status, status === "planned" ? "in plan" : "✓ reviewed");

const isTyping = ({ target }) => target.matches("input:not([type=checkbox]), select");

const grouped = new Intl.NumberFormat("en").format;
const plural = (noun) => noun + (noun.endsWith("s") ? "es" : "s");
const counted = (count, noun) => `${grouped(count)} ${count === 1 ? noun : plural(noun)}`;
const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`);
const times = (factor) => (factor < 0.05 ? "<0.1x" : `${factor.toFixed(1)}x`);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

function readingTime(lines) {
  const hours = lines / report.lines_per_hour;
  return hours < 1 ? `${Math.ceil(hours * 60)}\xa0min` : `${grouped(Number(hours.toFixed(hours < 100 ? 1 : 0)))}\xa0h`;
}

const quoted = (word) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
/** As one word for a POSIX shell, and never an option. */
const shellPath = (path) => quoted(path.startsWith("-") ? `./${path}` : path);
