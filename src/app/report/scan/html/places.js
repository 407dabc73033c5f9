// The tables of things that lie at a place in the code: flows, routes, alerts and findings.

/** The search looks in all columns. `kindOf` sorts the items into kinds, to count and to filter by. */
function placesView(key, all, { summary, columns, kindOf }) {
  const texts = new Map();
  const textOf = (item) => texts.get(item) ?? texts.set(item, [item.id, ...columns.map(({ value }) => value(item))].join("\n").toLowerCase()).get(item);
  const searched = (words = searchWords()) => all.filter((item) => words.every((word) => namesHave(textOf(item), word)));
  const kinds = () => {
    const found = Map.groupBy(searched(), kindOf);
    return [...new Set(all.map(kindOf))].map((kind) => [kind, found.get(kind)?.length ?? 0]);
  };
  return {
    key, all, summary, columns,
    title: titled(key),
    isSearched: true,
    isStacked: true,
    settles: columns.includes(verdictColumn),
    kinds: kindOf && kinds,
    items: () => searched().filter((item) => !kindOf || !state.kind || kindOf(item) === state.kind),
    target: (item) => ({ ...placeTarget(item), item: all.indexOf(item) }),
  };
}

const placeColumn = (title, headline = (it) => it.headline) =>
  column(title, "name", (it) => `${placeText(it)} ${headline(it)}`, (it) => [opener(wrapping(headline(it)), it), make("small", {}, wrapping(placeText(it)))]);
const verdictColumn = column("Verdict", "settle", (it) => (findingFor(it) ? "recorded" : ""), verdictControl);

const lacksGuard = (route) => route.lacks && !isDismissed(route);
const lacksBadge = (route) => lacksGuard(route) && badge("medium lacks", `lacks ${route.lacks}`);
const dismissedItems = settleable.filter(isDismissed);
const dismissedKind = ({ noun }) => (noun === "route" ? "route concern" : noun);

/** Ends the summary of a table. */
function dismissedLink(items) {
  const own = items.filter(isDismissed);
  const show = () => go({ ...blank(FILTERS), view: "dismissed", sort: "", kind: dismissedKind(own[0]) });
  return own.length > 0 && [" ", link(`${grouped(own.length)} of ${grouped(items.length)} ${own.length === 1 ? "is" : "are"} dismissed.`, show)];
}

/** The report's own notes count the flows and the alerts. */
function dismissedNote() {
  const count = routes.filter(isDismissed).length;
  return count > 0 && `Dismissed concerns of routes: ${grouped(count)}.`;
}

const ends = ({ steps }) => [steps[0], steps.at(-1)].map(placeText);
const endLine = (word, place) => make("small", { title: visible(place) }, `${word} ${place.split("/").at(-1)}`);

const flowsView = placesView("flows", undismissed(flows), {
  kindOf: (flow) => flow.kind,
  summary: (found) => [
    `${counted(found.length, "flow")} from input to a dangerous call, ${grouped(found.filter((flow) => flow.sure).length)} of them sure.`,
    " A sure one has no check or unknown call on its way.", dismissedLink(flows),
  ],
  columns: [
    placeColumn("Flow"),
    column("Sure", "short", (flow) => (flow.sure ? "sure" : "possible"), sureBadge),
    scoreColumn,
    column("Way", "ends", (flow) => ends(flow).reverse().join(" "), (flow) => ends(flow).map((place, at) => endLine(at ? "to" : "from", place))),
    column("Steps", "number wide", (flow) => flow.steps.length),
    verdictColumn,
  ],
});

const routesView = placesView("routes", routes, {
  kindOf: (route) => (lacksGuard(route) ? "lacks a guard" : route.guards ? "guarded" : "no guard"),
  summary: (found) => [
    `${counted(found.length, "route")}, with the guards that riskrank recognises. Those that lack a guard of their siblings come first.`,
    dismissedLink(routes.filter((route) => route.id)),
  ],
  columns: [
    column("Route", "name", (route) => `${placeText(route)} ${route.headline} ${route.handler}`,
      (route) => [placeColumn("Route").cell(route), make("small", {}, route.handler)]),
    column("Guards", "words", (route) => `${route.guards || "none"}${lacksGuard(route) ? ` lacks ${route.lacks}` : ""}`,
      (route) => [route.guards || "none", " ", lacksBadge(route)]),
    scoreColumn,
    ...(routes.some((route) => route.id) ? [verdictColumn] : []),
  ],
});

const alertsView = placesView("alerts", undismissed(alerts), {
  kindOf: (alert) => `${alert.tool}, ${alert.level}`,
  summary: (found) => [`${counted(found.length, "alert")} from other tools, by the risk of the code that each lies in.`, dismissedLink(alerts)],
  columns: [
    column("#", "number wide", (alert) => alert.rank),
    placeColumn("Alert"),
    scoreColumn,
    column("Message", "prose", (alert) => `${alert.tool} ${alert.level} ${alert.message}`, (alert) => [alert.message, make("small", {}, `${alert.tool}, ${alert.level}`)]),
    verdictColumn,
  ],
});

const dismissedView = placesView("dismissed", dismissedItems, {
  kindOf: dismissedKind,
  summary: (found) => `${grouped(found.length)} dismissed, by a record or by a comment in the code.`,
  columns: [
    placeColumn("What", claimOf),
    column("Id", "short", (it) => it.id),
    column("Reason", "prose", (it) => it.dismissal),
  ],
});

const findingsView = placesView("findings", findings, {
  summary: () => "What the audit has found. Code that is like a finding moves up in the plan.",
  columns: [
    placeColumn("Finding", (finding) => `${finding.cwe} ${finding.id}${finding.function ? ` in ${finding.function}` : ""}`),
    column("Severity", "short", (finding) => finding.severity ?? "unrated"),
    column("Status", "", (finding) => `${finding.status} ${findingState(finding)}`, (finding) => [findingBadge(finding), make("small", {}, findingState(finding))]),
    column("Note", "prose", ({ note, by, closed }) => `${note} ${by} ${closed?.note ?? ""}`, ({ note, by, date, closed }) => [
      note, make("small", {}, `${by}, ${date}`), closed && make("small", {}, `Closed by ${closed.by}, ${closed.date}: ${closed.note}`),
    ]),
    ...(liftedRows.size ? [column("Like it", "short", (finding) => liftedRows.get(finding.path)?.length ?? 0, liftedLink)] : []),
  ],
});
