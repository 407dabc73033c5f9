// The one sortable, paged <table> that every view uses, and the filters above it.

const PAGE_ROWS = 100;
/** A plan is printed whole, and any other table up to here. */
const MAX_PRINTED_ROWS = 2000;

const table = { view: null, items: [], shown: 0 };
const opener = (text, item) => link(text, () => go(table.view.target(item)), "opener");

/** `state.sort` is a column's number from 1, with a minus for descending. */
function sortBy(number) {
  const { title, value } = table.view.columns[number - 1];
  const startsHigh = title !== "#" && table.items.some((item) => typeof value(item) === "number");
  go({ sort: Math.abs(state.sort) === number ? -state.sort : startsHigh ? -number : number });
}

function drawHeadings(view) {
  [...byId("views").children].forEach((button, index) => (button.ariaCurrent = String(views[index] === view)));
  byId("filters").hidden = !listsRows(view) && !view.isSearched;
  byId("filters").classList.toggle("search-only", !listsRows(view));
  byId("filters").classList.toggle("in-plan", view === planView);
  byId("progress").hidden = !listsRows(view) && !view.settles;
  byId("table").classList.toggle("stacked", Boolean(view.isStacked));
  const heading = (it, index) => make("th", { className: it.className, scope: "col" }, link(it.title, () => sortBy(index + 1)));
  if (table.view !== view) fill(byId("table").tHead, make("tr", {}, view.columns.map(heading)));
}

/** Each kind with its count among what the search finds. */
function drawKinds(view) {
  const kinds = view.kinds?.() ?? [];
  const hadFocus = byId("kinds").contains(document.activeElement) && document.activeElement.value;
  const chip = ([value, count]) =>
    make("button", { type: "button", value, ariaPressed: String(state.kind === value), onclick: () => go({ kind: value }) },
      value || "All", " ", make("b", {}, grouped(count)));
  fill(byId("kinds"), [["", sum(kinds, ([, count]) => count)], ...kinds].map(chip));
  byId("kinds").hidden = !kinds.length;
  [...byId("kinds").children].find(({ value }) => value === hadFocus)?.focus();
}

function drawTable() {
  const view = views.find(({ key }) => key === state.view) ?? views[0];
  const sort = view.columns[Math.abs(state.sort) - 1];
  drawHeadings(view);
  drawKinds(view);
  Object.assign(table, { view, items: view.items(), shown: 0 });
  if (sort) {
    const keyed = table.items.map((item) => [sort.value(item), item]);
    keyed.sort(([a], [b]) => ((a > b) - (a < b)) * Math.sign(state.sort));
    table.items = keyed.map(([, item]) => item);
  }
  byId("table").querySelectorAll("th").forEach((heading, index) => {
    heading.ariaSort = view.columns[index] === sort ? (state.sort < 0 ? "descending" : "ascending") : null;
  });
  const elsewhere = view === planView && state.search ? ranking.items().length - table.items.length : 0;
  fill(byId("count"), view.summary(table.items), elsewhere > 0 && [" ", link(`${grouped(elsewhere)} more in the ranking.`, () => go({ view: "ranking" }))]);
  fill(byId("table").tBodies[0]);
  showUpTo(PAGE_ROWS);
}

/** Returns the rows that it added. */
function showUpTo(count) {
  const cells = (item) => table.view.columns.map(({ className, title, cell }) => {
    const node = make("td", { className }, cell(item));
    node.dataset.title = title;
    return node;
  });
  const added = table.items.slice(table.shown, count).map((item) => make("tr", {}, cells(item)));
  added.forEach((line) => byId("table").tBodies[0].append(line));
  table.shown += added.length;
  byId("more").hidden = table.shown >= table.items.length;
  fill(byId("more"), `Show more (${grouped(table.items.length - table.shown)} left)`);
  return added;
}

/** Marks the item at which the reader left off, and goes to it. */
function returnTo(index) {
  showUpTo(index + 10);
  byId("table").querySelector(".current")?.classList.remove("current");
  const line = byId("table").tBodies[0].rows[index];
  line.classList.add("current");
  line.querySelector(".opener").focus();
  line.scrollIntoView({ block: "nearest" });
}

function setUpFilters() {
  const distinct = (values) => [...new Set(values)].filter(Boolean).sort();
  const choices = {
    status: ["planned", "reviewed", "open", "left-out"].filter((status) => (report.plan || status !== "left-out") && rows.some((row) => hasStatus(row, status))),
    tier: TIERS.filter((tier) => rows.some((row) => row.tier === tier)),
    language: distinct(files.map((file) => file.language)),
    folder: distinct(report.by_folder.map((total) => total.name)),
    weakness: distinct(rows.flatMap((row) => row.weaknesses)),
    owner: distinct(report.by_owner.flatMap((total) => eachOwner(total.name))),
    like: distinct(liftedRows.keys()),
  };
  const statuses = new Map([["planned", "in plan"], ["open", "neither"], ["left-out", "high, not planned"]]);
  const option = (key, value) => make("option", { value }, (key === "status" && statuses.get(value)) || value);
  for (const [key, values] of Object.entries(choices)) {
    fill(byId(key), make("option", { value: "" }, key === "like" ? "Lifted by" : titled(key)), values.map((value) => option(key, value)));
    byId(key).oninput = ({ target }) => go({ [key]: target.value });
  }
  for (const key of ["owner", "like"]) byId(key).hidden = !choices[key].length;
  byId("status").hidden = choices.status.every((status) => status === "open");
  byId("search").oninput = ({ target }) => go({ search: target.value }, Boolean(state.search && target.value));
  byId("clear").onclick = () => go(blank(FILTERS));
  watch(FILTERS, () => {
    for (const key of ["search", ...Object.keys(choices)]) {
      // The map, the totals and an address reach values that are not among the choices.
      if (key in choices && ![...byId(key).options].some(({ value }) => value === state[key])) byId(key).append(option(key, state[key]));
      if (byId(key).value !== state[key]) byId(key).value = state[key];
      byId(key).classList.toggle("set", Boolean(state[key]));
    }
    byId("clear").hidden = FILTERS.every((key) => !state[key]);
  });
}

/** A filter stays only if it means the same in the next table. */
function switchTo(view) {
  const isAlike = view === table.view || (listsRows(view) && listsRows(table.view));
  go({ view: view.key, sort: "", status: "", like: "", kind: "", search: isAlike ? state.search : "" });
}

function setUpTables() {
  fill(byId("views"), views.map((view) => make("button", { type: "button", onclick: () => switchTo(view) }, view.title)));
  byId("more").onclick = () => showUpTo(table.shown + PAGE_ROWS)[0].querySelector("button")?.focus();
  const showAll = () => showUpTo(table.view === planView || state.status === "planned" ? Infinity : MAX_PRINTED_ROWS);
  addEventListener("beforeprint", showAll);
  matchMedia("print").onchange = ({ matches }) => matches && showAll();
  setUpFilters();
  watch(["view", "sort", ...FILTERS], drawTable);
}
