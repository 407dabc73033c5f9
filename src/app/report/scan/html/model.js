// The report's data as objects, and what every part of the page uses.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("overview-data").textContent);
const embedded = JSON.parse(byId("details-data").textContent);
const sources = new Map(Object.entries(embedded.sources));

const TIERS = ["high", "medium", "low"];
const STATUSES = ["open", "planned", "reviewed"];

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
  const [file, detail, names] = [files[place], embedded.rows[index], embedded.names[index] ?? []];
  return {
    tier: TIERS[tier],
    status: STATUSES[status],
    weaknesses: weaknesses.map((text) => report.texts[text]),
    searchText: `${file.path} ${name}`.toLowerCase(),
    namesText: names.map(([it]) => it).join(" ").toLowerCase(),
    functions: (detail?.functions ?? []).map(([name, start, end, pin, score, tier]) => ({ file, name, start, end, pin, score, tier })),
    rank, file, detail, names, name, start, end, pin, lines, score, risk, timesAverage,
  };
});
const rowsByPath = Map.groupBy(rows, (row) => row.file.path);
/** In the order of reading. */
const plannedRows = report.planned.map((index) => rows[index]);
const reasonsOf = (row) => row.detail?.reasons.map(([text]) => text) ?? [];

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
const statusBadge = ({ status }) => status !== "open" && badge(status, status === "planned" ? "in plan" : "✓ reviewed");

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
