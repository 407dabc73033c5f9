// The ranking and the other tables, which share one sortable, paged <table>.

const PAGE_ROWS = 100;

/** `value` is what a column sorts by, and `cell` what it shows. */
const column = (title, className, value, cell = value) => ({ title, className, value, cell });
const titled = (word) => word[0].toUpperCase() + word.slice(1);
const withoutCwe = (weakness) => weakness.replace(/ \(CWE-\d+\)$/, "");

/** `a/` is all that is below a folder, and `a/*` only its own files. */
function inFolder(file, folder) {
  return folder.endsWith("/*") ? `${file.folder || "."}/*` === folder : file.path.startsWith(folder);
}

function matchingRows() {
  const { status, tier, language, folder, weakness, owner } = filter;
  const words = filter.search.toLowerCase().split(/\s+/);
  return rows.filter((row) =>
    (!status || row.status === status) &&
    (!tier || row.tier === tier) &&
    (!language || row.file.language === language) &&
    (!owner || row.file.owner === owner) &&
    (!weakness || row.weaknesses.includes(weakness)) &&
    inFolder(row.file, folder) &&
    words.every((word) => row.searchText.includes(word)));
}

const ranking = {
  title: "Ranking",
  items: matchingRows,
  summary(found) {
    const lines = sum(found, (row) => row.lines);
    const cut = rows.length < report.ranked.count ? ` This page lists ${grouped(rows.length)} of the ${grouped(report.ranked.count)} that were ranked.` : "";
    if (!found.length) return `No ${report.noun} matches.${cut}`;
    return `${counted(found.length, report.noun)}, ${counted(lines, "line")}, ${readingTime(lines)} of reading, ${percent(sum(found, (row) => row.risk))} of the estimated risk.${cut}`;
  },
  columns: [
    column("#", "number", (row) => row.rank),
    column(titled(report.noun), "", (row) => `${row.file.path} ${row.name}`, (row) => [
      link(row.name || row.file.name, () => openRow(row, table.items)), " ", statusBadge(row),
      make("small", {}, row.name ? `${row.file.path}:${row.start}` : row.file.folder),
    ]),
    column("Score", "number", (row) => row.score, (row) => row.score.toFixed(1)),
    column("Tier", "short wide", (row) => -TIERS.indexOf(row.tier), (row) => badge(row.tier)),
    column("Lines", "number", (row) => row.lines, (row) => grouped(row.lines)),
    column("Risk", "number wide", (row) => row.risk, (row) => percent(row.risk)),
    column("Why, and what to look for", "prose wide", (row) => row.weaknesses[0] ?? "", (row) => [
      row.detail?.reasons[0][0], make("small", {}, row.weaknesses.map(withoutCwe).join(" · ")),
    ]),
  ],
};

function totalsView(key, totals) {
  const list = (total) => {
    setFilter({ ...clearedFilter(), [key]: total.name });
    showView(ranking);
    byId("search").focus();
  };
  const meter = (share) => {
    const bar = make("span", { className: "meter wide" });
    bar.style.width = `${(120 * share) / totals[0].risk_share}px`;
    return [bar, make("span", { className: "share" }, percent(share))];
  };
  const number = (title, className, value, show = grouped) => column(title, `number ${className}`, value, (total) => show(value(total)));
  return {
    title: `By ${key}`,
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
  title: "Reviews",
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
  title: "Not ranked",
  items: () => report.skipped,
  summary: (listed) => `${counted(report.skipped_count, "file")} had no rank.${listed.length < report.skipped_count ? " These are the first; --format json names them all." : ""}`,
  columns: [column("File", "prose", ([path]) => path), column("Why", "prose", ([, reason]) => reason)],
};

const views = [ranking, totalsView("folder", report.by_folder), totalsView("owner", report.by_owner), reviewsView, skippedView]
  .filter((view) => view === ranking || view.items().length);
const table = { view: ranking, items: [], sort: null, descending: false, shown: 0 };

function showView(view) {
  Object.assign(table, { view, sort: null });
  [...byId("views").children].forEach((button, index) => (button.ariaCurrent = String(views[index] === view)));
  byId("filters").hidden = view !== ranking;
  const heading = (it) => make("th", { className: it.className, scope: "col" }, link(it.title, () => sortBy(it)));
  fill(byId("table").tHead, make("tr", {}, view.columns.map(heading)));
  drawTable();
}

function sortBy(sort) {
  const startsHigh = sort.title !== "#" && table.items.some((item) => typeof sort.value(item) === "number");
  Object.assign(table, { sort, descending: sort === table.sort ? !table.descending : startsHigh });
  drawTable();
}

function drawTable() {
  const { view, sort, descending } = table;
  table.items = view.items();
  if (sort) {
    const keyed = table.items.map((item) => [sort.value(item), item]);
    keyed.sort(([a], [b]) => ((a > b) - (a < b)) * (descending ? -1 : 1));
    table.items = keyed.map(([, item]) => item);
  }
  byId("table").querySelectorAll("th").forEach((heading, index) => {
    heading.ariaSort = view.columns[index] === sort ? (descending ? "descending" : "ascending") : null;
  });
  fill(byId("count"), view.summary(table.items));
  fill(byId("table").tBodies[0]);
  table.shown = 0;
  showMore();
}

function showMore() {
  const cells = (item) => table.view.columns.map(({ className, cell }) => make("td", { className }, cell(item)));
  const added = table.items.slice(table.shown, (table.shown += PAGE_ROWS)).map((item) => make("tr", {}, cells(item)));
  byId("table").tBodies[0].append(...added);
  byId("more").hidden = table.shown >= table.items.length;
  return added;
}

function setUpFilters() {
  const distinct = (values) => [...new Set(values)].filter(Boolean).sort();
  const present = (known, key) => known.filter((value) => rows.some((row) => row[key] === value));
  const choices = {
    status: present(["planned", "reviewed", "open"], "status"),
    tier: present(TIERS, "tier"),
    language: distinct(files.map((file) => file.language)),
    folder: distinct(report.by_folder.map((total) => total.name)),
    weakness: distinct(rows.flatMap((row) => row.weaknesses)),
    owner: distinct(report.by_owner.map((total) => total.name)),
  };
  const option = (value) => make("option", { value }, { planned: "in plan", open: "neither" }[value] ?? value);
  for (const [key, values] of Object.entries(choices)) {
    fill(byId(key), make("option", { value: "" }, `Any ${key}`), values.map(option));
  }
  byId("owner").hidden = !choices.owner.length;
  byId("status").hidden = choices.status.every((status) => status === "open");
  for (const key of Object.keys(filter)) byId(key).oninput = ({ target }) => setFilter({ [key]: target.value });
  byId("clear").onclick = () => setFilter(clearedFilter());
  filterListeners.push(() => {
    // The map reaches folders that are not among the totals.
    if (![...byId("folder").options].some(({ value }) => value === filter.folder)) byId("folder").append(option(filter.folder));
    for (const [key, value] of Object.entries(filter)) {
      if (byId(key).value !== value) byId(key).value = value;
      byId(key).classList.toggle("set", Boolean(value));
    }
    if (table.view === ranking) drawTable();
    else showView(ranking);
  });
}

function setUpTables() {
  fill(byId("views"), views.map((view) => make("button", { type: "button", onclick: () => showView(view) }, view.title)));
  byId("more").onclick = () => showMore()[0].querySelector("button")?.focus();
  setUpFilters();
  showView(ranking);
}
