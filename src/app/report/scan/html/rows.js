// The plan and the ranking, and what all views share. A view with `target` has items that open, and Next goes through them.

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

/** Each language has its own way to write `Class.method`. */
const namesHave = (names, word) => names.includes(word) || names.includes(word.replace(/::|->|#/g, ".").replace(/\(\)?$/, ""));
/** One choice of the status filter stands for a status and a tier, so that leaving it leaves both. */
const hasStatus = (row, status) => (status === "left-out" ? row.status === "open" && row.tier === "high" : row.status === status);

function matching(listed, status) {
  const { tier, language, folder, weakness, like } = state;
  const [words, owner] = [searchWords(), state.owner.toLowerCase()];
  return listed.filter((row) =>
    (!status || hasStatus(row, status)) &&
    (!tier || row.tier === tier) &&
    (!language || row.file.language === language) &&
    (!owner || row.file.owners.includes(owner)) &&
    (!weakness || row.weaknesses.includes(weakness)) &&
    (!like || row.liftedBy === like) &&
    inFolder(row.file, folder) &&
    words.every((word) => namesHave(row.searchText, word) || namesHave(row.namesText, word)));
}

/** The functions of a row that the search found it by. */
function foundFunctions(row) {
  const words = searchWords().filter((word) => !row.searchText.includes(word));
  const found = words.length ? row.names.filter(([name]) => words.some((word) => namesHave(name.toLowerCase(), word))) : [];
  return found.slice(0, 3).map(([name, line]) => make("small", {}, link(name, () => go({ ...rowTarget(row), line }), "found")));
}

function whyUnplanned(row) {
  const [lines, isByFiles] = [counted(row.lines, "line"), report.budget_lines === null];
  const alone = "its risk alone would earn it a place, but";
  const learnt = report.follows_findings ? ", counting what the findings add" : report.reviewed.count ? ", counting what the reviews say" : "";
  const cause = {
    tooLong: "it is longer than the whole budget",
    findings: `${alone} findings moved other code ahead of it`,
    cleanReviews: `${alone} it is like code that was read without a finding`,
    both: `${alone} findings moved other code ahead, and it is like code that was read without one`,
    lessRisk: isByFiles ? "each file in the plan holds more risk" : `it holds less risk than any ${lines} of the plan`,
    slight: "it holds too little risk to be worth opening",
    outweighed: isByFiles ? `each file in the plan holds at least as much risk${learnt}` : `making room for its ${lines} would cost the plan as much risk or more${learnt}`,
  }[row.unplanned];
  return cause && `Not planned: ${cause}.`;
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
    make("small", { className: "narrow unplanned" }, row.tier === "high" && whyUnplanned(row)),
    ...foundFunctions(row),
  ]),
  scoreColumn,
  column("vs avg", "number wide", (row) => row.timesAverage, (row) => times(row.timesAverage)),
  column("Tier", "short wide", (row) => -TIERS.indexOf(row.tier), (row) => badge(row.tier)),
  column("Lines", "number", (row) => row.lines, (row) => grouped(row.lines)),
  column("Risk", "number wide", (row) => row.risk, (row) => percent(row.risk)),
  column("Why, and what to look for", "prose wide", (row) => row.weaknesses[0] ?? "", (row) => [
    reasonsOf(row)[0], make("small", {}, row.weaknesses.slice(0, 3).map(withoutCwe).join(" · ")), make("small", { className: "unplanned" }, row.tier === "high" && whyUnplanned(row)),
  ]),
  column("Read", "short", (row) => Number(ticked.has(row)), (row) => !row.isReviewed && tickBox(row)),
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
    const why = report.follows_findings ? "The plan favours code that is like the findings." : "Follow the link to see why.";
    const show = () => go({ ...blank(FILTERS), view: "ranking", sort: "", status: "left-out" });
    const whole = !found.length && [" ", link("Show the whole plan.", () => go(blank(FILTERS)))];
    return [amount(found), whole, left > 0 && [" ", link(`${counted(left, `high-tier ${report.noun}`)} ${left === 1 ? "is" : "are"} not planned.`, show), " ", why]];
  },
  columns: rowColumns,
};

const ranking = {
  key: "ranking",
  title: "Ranking",
  all: rows,
  items: () => matching(rows, state.status),
  target: rowTarget,
  summary: (found) => amount(found) + (rows.length < report.ranked.count ? ` This page lists ${grouped(rows.length)} of ${grouped(report.ranked.count)}.` : ""),
  columns: rowColumns,
};
