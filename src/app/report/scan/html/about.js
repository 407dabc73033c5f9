// What the page says of an open row, beside its source and on its lines.

/** How many items of each list show at first, and how many more at a time. */
const [UNFOLDED, PORTION] = [6, 50];

const holds = (code, { path, line }) => path === code.file.path && (!code.name || (line >= code.start && line <= code.end));
const findingsIn = (code) => findingsAt(code.file.path).filter((it) => holds(code, it) || (it.function ?? code.name) === code.name);
const flowsIn = (code) => flowsAt(code.file.path).filter((flow) => flow.steps.some((step) => holds(code, step)));

const sureBadge = (flow) => (flow.sure ? badge("high", "sure") : badge("low", "possible"));
const findingBadge = ({ status }) => badge(status === "open" ? "medium" : "low", status);
const findingState = (it) => `${it.shared ? "shared" : "private"}; the code is ${it.changed ? it.state : "unchanged"}`;
const recordBadge = ({ lapsed, state }) => (lapsed ? badge("medium", `lapsed: ${state}`) : badge("holds", state === "holds" ? "✓ in force" : state));

const withoutLines = (reason) => reason.replace(/ \(lines? [^(]*\)$/, "");

/** Why each highlighted line of a file is. */
function notesFor(path, row) {
  const notes = new Map();
  const add = (line, text) => line && notes.set(line, (notes.get(line) ?? new Set()).add(text));
  findingsAt(path).forEach((it) => it.changed || add(it.line, `${it.status} finding ${it.cwe}: ${it.note}`));
  for (const { steps, headline } of undismissed(flowsAt(path))) {
    steps.forEach((step) => step.path === path && add(step.line, step === steps.at(-1) ? headline : step.text));
  }
  undismissed(alertsAt(path)).forEach((it) => add(it.line, claimOf(it)));
  undismissed(routesAt(path)).forEach((it) => it.lacks && add(it.line, claimOf(it)));
  for (const [text, lines] of row?.detail?.reasons ?? []) lines.forEach((line) => add(line, withoutLines(text)));
  return notes;
}

/** A link that shows a place in the source pane, and leaves the rest as it is. */
function jump(text, { path, line, why = "" }, className) {
  if (!report.has_source) return make("span", { className }, text);
  return link(text, () => {
    goToLine({ file: path === state.open ? "" : path, line: line ?? 1, why });
    byId("source").focus();
  }, className);
}

/** A file can hold thousands of flows, so each item is drawn only when it is asked for. */
function section(title, items, draw, unfolded = UNFOLDED) {
  if (!items?.length) return false;
  const list = make("ul");
  const show = (count) => {
    const added = items.slice(list.children.length, count).map(draw);
    list.append(...added);
    fill(more, `${grouped(items.length - list.children.length)} more`).hidden = list.children.length >= items.length;
    return added;
  };
  const more = link("", () => Object.assign(show(list.children.length + PORTION)[0], { tabIndex: -1 }).focus(), "more");
  show(unfolded);
  return [make("h3", {}, title), list, more];
}

function flowItem(flow, open) {
  const step = (it) => make("li", { place: placeText(it) }, jump(wrapping(placeText(it)), it, "step"), " ", make("span", { className: "faint" }, it.text));
  const summary = make("summary", {}, sureBadge(flow), " ", flow.headline);
  return make("li", {}, make("details", { className: "flow", open }, summary, make("ol", {}, flow.steps.map(step)), verdictControl(flow)));
}

/** To the code that the findings in a file moved up. */
function liftedLink({ path }) {
  const count = liftedRows.get(path)?.length;
  const show = () => {
    go({ ...blank([...FILTERS, ...DIALOG]), view: "ranking", sort: "", like: path });
    byId("like").focus();
  };
  return count > 0 && link(`Lifted ${counted(count, report.noun)}`, show, "lifted");
}

function aboutRow(row) {
  const { file, detail } = row;
  return [
    make("p", {}, badge(row.tier), " ", make("b", {}, `Score ${row.score.toFixed(1)}`), `, rank ${grouped(row.rank)} `, statusBadge(row)),
    make("p", { className: "faint" }, `${counted(row.lines, "line")}, about ${readingTime(row.lines)}; ${percent(row.risk)} of the estimated risk, ${times(row.timesAverage)} the average ${report.noun}'s`),
    ...[whyUnplanned(row), file.owner, detail?.metrics].map((text) => text && make("p", { className: "faint" }, text)),
    detail?.syntax_error && make("p", {}, `Syntax error at line ${detail.syntax_error}${detail.not_utf8 ? " (the file is not UTF-8)" : ""}: ranked from what parsed.`),
  ];
}

function about({ row, item, code }) {
  const path = code.file.path;
  const lineLink = (line, why) => line && [jump(line, { path, line, why }, "jump"), " "];
  const faint = (...text) => make("div", { className: "faint" }, text);
  const reason = (it) => {
    const [[text, lines], why] = [it, row.detail.reasons.indexOf(it)];
    const [lifter] = !why && row.liftedBy !== path ? findingsAt(row.liftedBy) : [];
    return make("li", { className: "reason" }, text, " ", lines.map((line) => lineLink(line, why)), lifter && jump("Show the finding", lifter));
  };
  const choose = (part) => () => {
    goToLine({ part: part.start, file: "", line: "" });
    byId("source").focus();
  };
  const hotspot = (part) =>
    make("li", { className: "function" }, badge(part.tier, part.score.toFixed(1)), link(part.name, choose(part)),
      make("span", { className: "faint" }, `${part.start}–${part.end}`), part.isReviewed ? badge("reviewed", "✓ reviewed") : tickBox(part));
  const finding = (it) =>
    make("li", {}, findingBadge(it), ` ${it.cwe}, ${it.severity ?? "unrated"}: ${it.note} `, lineLink(it.line), faint(`${it.id}, ${it.by}, ${it.date}; ${findingState(it)}`), liftedLink(it));
  const alert = (it) => make("li", {}, it.message, " ", lineLink(it.line), faint(claimOf(it)), verdictControl(it));
  const route = (it) => make("li", {}, it.headline, " ", lineLink(it.line), faint(`Guards: ${it.guards || "none"} `, lacksBadge(it)), !isDismissed(it) && verdictControl(it));
  const dismissed = (it) => make("li", {}, claimOf(it), " ", jump(placeText(it), it), faint(`${it.id}: ${it.dismissal}`));
  const review = (record) => make("li", {}, recordBadge(record), " ", record.function, " ", record.note, faint(`${record.by}, ${record.date}`));
  const chosenFirst = (items) => items.sort((a, b) => (b === item) - (a === item));
  const [ownAlerts, ownRoutes] = [alertsAt, routesAt].map((at) => chosenFirst(at(path).filter((it) => holds(code, it))));
  const chosenFlow = item?.steps && item;
  const otherFlows = flowsIn(code).filter((flow) => flow !== chosenFlow);
  const openFlows = undismissed(otherFlows);
  const missing = row && (!row.detail ? "Reasons are" : report.has_source && !sources.has(path) && "Source is");
  return [
    row && aboutRow(row),
    section("This flow", chosenFlow && [chosenFlow], (flow) => flowItem(flow, true)),
    section("Findings", findingsIn(code), finding),
    section("Alerts", undismissed(ownAlerts), alert, 3),
    section("Why", row?.detail?.reasons, reason, 8),
    section("Flows", openFlows, (flow) => flowItem(flow, !chosenFlow && flow === openFlows[0]), 3),
    section("Routes", ownRoutes, route, 3),
    section("Riskiest functions", row?.functions, hotspot),
    section("Look for", row?.weaknesses, (weakness) => make("li", {}, weakness)),
    section("Dismissed", chosenFirst([...otherFlows, ...ownRoutes, ...ownAlerts].filter(isDismissed)), dismissed, 3),
    section("Reviews of this file", report.records.filter((record) => record.path === path), review),
    missing && [make("h3", {}, `${missing} kept for leading ${plural(report.noun)} only`), make("code", {}, `riskrank explain ${shellPath(path)}`)],
  ];
}
