// What each table lists. A view with `target` has items that open, and Next goes through them.

/** `value` is what a column sorts by, and `cell` what it shows. */
const column = (title, className, value, cell = value) => ({ title, className, value, cell });
const titled = (word) => word[0].toUpperCase() + word.slice(1);
const withoutCwe = (weakness) => weakness.replace(/ \(CWE-\d+\)$/, "");
const scoreColumn = column("Score", "number", (it) => it.score ?? -1, (it) => it.score?.toFixed(1));

/** `a/` is all that is below a folder, and `a/*` only its own files. */
function inFolder(file, folder) {
  return folder.endsWith("/*") ? `${file.folder || "."}/*` === folder : file.path.startsWith(folder);
}

const searchWords = () => state.search.toLowerCase().split(/\s+/).filter(Boolean);

function matching(listed) {
  const { status, tier, language, folder, weakness } = state;
  const [words, owner] = [searchWords(), state.owner.toLowerCase()];
  return listed.filter((row) =>
    (!status || row.status === status) &&
    (!tier || row.tier === tier) &&
    (!language || row.file.language === language) &&
    (!owner || row.file.owners.includes(owner)) &&
    (!weakness || row.weaknesses.includes(weakness)) &&
    inFolder(row.file, folder) &&
    words.every((word) => row.searchText.includes(word) || row.namesText.includes(word)));
}

/** The functions of a row that the search found it by. */
function foundFunctions(row) {
  const words = searchWords().filter((word) => !row.searchText.includes(word));
  const found = words.length ? row.names.filter(([name]) => words.some((word) => name.toLowerCase().includes(word))) : [];
  return found.slice(0, 3).map(([name, line]) => make("small", {}, link(name, () => go({ ...rowTarget(row), line }), "found")));
}

function whyUnplanned(row) {
  if (!report.plan || row.status !== "open" || row.tier !== "high") return "";
  if (report.budget_lines === null) return "Not planned: other files hold more of the risk.";
  if (row.lines > report.budget_lines) return "Not planned: it is longer than the whole budget.";
  return `Not planned: its ${counted(row.lines, "line")} hold less risk than as many in the plan.`;
}

function amount(found) {
  const lines = sum(found, (row) => row.lines);
  if (!found.length) return `No ${report.noun} matches.`;
  return `${counted(found.length, report.noun)}, ${counted(lines, "line")}, ${readingTime(lines)} of reading, ${percent(sum(found, (row) => row.risk))} of the estimated risk.`;
}

const rowColumns = [
  column("#", "number", (row) => row.rank),
  column(titled(report.noun), "name", (row) => `${row.file.path} ${row.name}`, (row) => [
    opener(row.name || row.file.name, row), " ", make("span", { className: "narrow" }, badge(row.tier), " "), standing(row),
    make("span", { className: "badge seen", code: row, hidden: !seen.has(row) }, "seen"),
    make("small", {}, row.name ? wrapping(`${row.file.path}:${row.start}`) : row.file.folder && wrapping(row.file.folder)),
    make("small", { className: "narrow" }, reasonsOf(row)[0]),
    ...foundFunctions(row),
  ]),
  scoreColumn,
  column("vs avg", "number wide", (row) => row.timesAverage, (row) => times(row.timesAverage)),
  column("Tier", "short wide", (row) => -TIERS.indexOf(row.tier), (row) => badge(row.tier)),
  column("Lines", "number", (row) => row.lines, (row) => grouped(row.lines)),
  column("Risk", "number wide", (row) => row.risk, (row) => percent(row.risk)),
  column("Why, and what to look for", "prose wide", (row) => row.weaknesses[0] ?? "", (row) => [
    reasonsOf(row)[0], make("small", {}, row.weaknesses.slice(0, 3).map(withoutCwe).join(" · ")), make("small", { className: "unplanned" }, whyUnplanned(row)),
  ]),
  column("Read", "short", (row) => Number(ticked.has(row)), (row) => row.status !== "reviewed" && tickBox(row)),
];

/** Every row of the plan is in it, which needs no saying there. */
const standing = (row) => [table.view !== planView && statusBadge(row), findingsIn(row).length > 0 && badge("medium", "finding")];

const planView = {
  key: "plan",
  title: "Plan",
  all: plannedRows,
  items: () => matching(plannedRows),
  target: rowTarget,
  summary(found) {
    const left = report.ranked.high - report.reviewed.high - report.plan.high;
    const byRisk = report.budget_lines === null ? "The budget went to riskier files." : "The same lines cover more risk elsewhere.";
    const why = report.follows_findings ? "The plan favours code that is like the findings." : byRisk;
    const show = () => go({ ...blank(FILTERS), view: "ranking", sort: "", status: "open", tier: "high" });
    return [amount(found), left > 0 && [" ", link(`${counted(left, `high-tier ${report.noun}`)} ${left === 1 ? "is" : "are"} not planned.`, show), " ", why]];
  },
  columns: rowColumns,
};

const ranking = {
  key: "ranking",
  title: "Ranking",
  all: rows,
  items: () => matching(rows),
  target: rowTarget,
  summary: (found) => amount(found) + cutNote(rows.length, report.ranked.count),
  columns: rowColumns,
};

const cutNote = (listed, all) => (listed < all ? ` This page lists ${grouped(listed)} of ${grouped(all)}.` : "");

/** A table of things that lie at a place in the code. The search looks in all of its columns. */
function placesView(key, all, summary, columns) {
  const matches = (item, words) => words.every((word) => columns.some(({ value }) => String(value(item)).toLowerCase().includes(word)));
  return {
    key, all, summary, columns,
    title: titled(key),
    isSearched: true,
    items: () => all.filter((item) => matches(item, searchWords())),
    target: (item) => ({ ...placeTarget(item), item: all.indexOf(item) }),
  };
}

const placeColumn = (title, headline) =>
  column(title, "name", (it) => `${it.path} ${headline(it)}`, (it) => [opener(headline(it), it), make("small", {}, placeText(it))]);

const flowsView = placesView("flows", report.flows,
  (found) => `${counted(found.length, "flow")} from request input to a dangerous call. A sure one has no check or unknown call on its way.${cutNote(report.flows.length, report.flow_count)}`, [
    placeColumn("Flow", (flow) => flow.headline),
    column("Sure", "short", (flow) => (flow.sure ? "sure" : "possible"), (flow) => sureBadge(flow)),
    column("Ends at", "prose wide", (flow) => placeText(flow.steps.at(-1))),
    column("Steps", "number", (flow) => flow.steps.length),
  ]);

const routesView = placesView("routes", report.routes,
  (found) => `${counted(found.length, "route")}, with the guards that riskrank recognises.${cutNote(report.routes.length, report.route_count)}`, [
    placeColumn("Route", (route) => `${route.method} ${route.route}`),
    column("Handler", "wide", (route) => route.handler),
    column("Guards", "", (route) => route.guards.join(", ") || "none", (route) => [
      route.guards.join(", ") || "none", " ", route.missing_guard && badge("medium", `lacks ${route.missing_guard}`),
    ]),
    scoreColumn,
  ]);

const alertsView = placesView("alerts", report.alerts,
  (found) => `${counted(found.length, "alert")} from other tools, by the risk of the code that each lies in.${cutNote(report.alerts.length, report.alert_count)}`, [
    column("#", "number", (alert) => alert.rank),
    placeColumn("Alert", (alert) => alert.rule),
    scoreColumn,
    column("Message", "prose", (alert) => `${alert.tool} ${alert.message}`, (alert) => [alert.message, make("small", {}, `${alert.tool}, ${alert.level}`)]),
  ]);

const findingsView = placesView("findings", report.findings,
  () => "What the audit has found. Code that is like a finding moves up in the plan.", [
    placeColumn("Finding", (finding) => `${finding.cwe} ${finding.id}${finding.function ? ` in ${finding.function}` : ""}`),
    column("Severity", "short", (finding) => finding.severity ?? "unrated"),
    column("Status", "", (finding) => finding.status, (finding) => [findingBadge(finding), make("small", {}, findingState(finding))]),
    column("Note", "prose", (finding) => finding.note, ({ note, by, date, closed }) => [
      note, make("small", {}, `${by}, ${date}`), closed && make("small", {}, `Closed by ${closed.by}, ${closed.date}: ${closed.note}`),
    ]),
  ]);

function totalsView(key, totals) {
  const list = (total) => {
    go({ ...blank(FILTERS), view: "ranking", sort: "", [key]: total.name });
    byId("search").focus();
  };
  const meter = (share) => {
    const bar = make("span", { className: "meter wide" });
    bar.style.width = `${(70 * share) / totals[0].risk_share}px`;
    return [bar, make("span", { className: "share" }, percent(share))];
  };
  const number = (title, className, value, show = grouped) => column(title, `number ${className}`, value, (total) => show(value(total)));
  return {
    key: `${key}s`,
    title: `By ${key}`,
    all: totals,
    items: () => totals,
    summary: () => `Each file counts once. Risk is a share of the whole report's. Choose ${key === "owner" ? "an" : "a"} ${key} to list its ${plural(report.noun)}.`,
    columns: [
      column(titled(key), "", (total) => total.name, (total) => link(wrapping(total.name), () => list(total))),
      number("Risk", "", (total) => total.risk_share, meter),
      number(titled(plural(report.noun)), "wide", (total) => total.count),
      number("High", "", (total) => total.high),
      number("Lines", "wide", (total) => total.lines),
      number("Risk reviewed", "wide", (total) => total.reviewed.risk_share, percent),
      ...(report.plan ? [
        number("Risk in plan", "wide", (total) => total.planned.risk_share, percent),
        number("Plan time", "", (total) => total.planned.lines, (lines) => (lines ? readingTime(lines) : "–")),
      ] : []),
    ],
  };
}

const reviewsView = {
  key: "reviews",
  title: "Reviews",
  all: report.records,
  items: () => report.records.toSorted((a, b) => b.lapsed - a.lapsed),
  summary: () => "A review stays in force when its code is moved or reformatted, and lapses when it changes.",
  columns: [
    column("Code", "", (record) => record.path, (record) => [record.function, make(record.function ? "small" : "span", {}, record.path)]),
    column("State", "short", (record) => record.state, recordBadge),
    column("By", "", (record) => record.by),
    column("Date", "short wide", (record) => record.date),
    column("Note", "prose", (record) => record.note),
  ],
};

const skippedView = {
  key: "skipped",
  title: "Not ranked",
  all: report.skipped,
  items: () => report.skipped,
  summary: (listed) => `${counted(report.skipped_count, "file")} had no rank.${listed.length < report.skipped_count ? " These are the first; --format json names them all." : ""}`,
  columns: [column("File", "prose", ([path]) => path), column("Why", "prose", ([, reason]) => reason)],
};

/** The first is where the page opens. */
const views = [
  planView, ranking, alertsView, findingsView, flowsView, routesView,
  totalsView("folder", report.by_folder), totalsView("owner", report.by_owner), reviewsView, skippedView,
].filter((view) => view === ranking || view.all.length);
const listsRows = (view) => view.columns === rowColumns;
