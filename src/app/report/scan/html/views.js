// The tables of totals and records, and the order of all tables.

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
  isStacked: true,
  all: report.records,
  items: () => report.records.toSorted((a, b) => b.lapsed - a.lapsed),
  summary: () => "A review stays in force when its code is moved or reformatted, and lapses when it changes.",
  columns: [
    column("Code", "name", (record) => record.path, (record) => [record.function, make(record.function ? "small" : "span", {}, record.path)]),
    column("State", "short", (record) => record.state, recordBadge),
    column("By", "", (record) => record.by),
    column("Date", "short wide", (record) => record.date),
    column("Note", "prose", (record) => record.note),
  ],
};

const skippedView = {
  key: "skipped",
  title: "Not ranked",
  isStacked: true,
  all: report.skipped,
  items: () => report.skipped,
  summary: (listed) => `${counted(report.skipped_count, "file")} had no rank.${listed.length < report.skipped_count ? " These are the first; --format json names them all." : ""}`,
  columns: [column("File", "prose", ([path]) => path), column("Why", "prose", ([, reason]) => reason)],
};

/** The first is where the page opens. */
const views = [
  planView, ranking, alertsView, findingsView, flowsView, routesView, dismissedView,
  totalsView("folder", report.by_folder), totalsView("owner", report.by_owner), reviewsView, skippedView,
].filter((view) => view === ranking || view.all.length);
const listsRows = (view) => view?.columns === rowColumns;
