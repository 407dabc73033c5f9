// One row in full, or a place that has no row: its reasons, flows, alerts, findings and source.

/** How many items of each list show at first. */
const UNFOLDED = 6;

const rowTarget = (row) => ({ ...blank(DIALOG), open: row.file.path, at: row.name ? `${row.start}-${row.end}` : "" });

/** The innermost row that holds a place opens with it. */
function placeTarget({ path, line }) {
  const holders = (rowsByPath.get(path) ?? []).filter((row) => !row.name || (line >= row.start && line <= row.end));
  const [row] = holders.sort((a, b) => a.lines - b.lines);
  return { ...(row ? rowTarget(row) : blank(DIALOG)), open: path, line: line ?? "" };
}

/** What the state has open: a row or else only a file, and the item of the table that led to it. */
function opened(of = state) {
  const row = rowsByPath.get(of.open)?.find((it) => rowTarget(it).at === of.at);
  const item = listsRows(table.view) ? row : of.item ? table.view.all[of.item] : undefined;
  return { row, item, code: row ?? { file: { path: of.open }, name: "" } };
}

const placeText = ({ path, line }) => (line ? `${path}:${line}` : path);
const holds = (code, { path, line }) => path === code.file.path && (!code.name || (line >= code.start && line <= code.end));
const findingsIn = (code) => report.findings.filter((it) => holds(code, it) || (it.path === code.file.path && (it.function ?? code.name) === code.name));
const flowsIn = (code) => report.flows.filter((flow) => flow.steps.some((step) => holds(code, step)));

const sureBadge = (flow) => (flow.sure ? badge("high", "sure") : badge("low", "possible"));
const findingBadge = ({ status }) => badge(status === "open" ? "medium" : "low", status);
const findingState = (it) => `${it.shared ? "shared" : "private"}; the code is ${it.changed ? it.state : "unchanged"}`;
const recordBadge = ({ lapsed, state }) => (lapsed ? badge("medium", `lapsed: ${state}`) : badge("holds", state === "holds" ? "✓ in force" : state));

/** Why each highlighted line of a file is. */
function notesFor(path, row) {
  const notes = new Map();
  const add = (line, text) => line && notes.set(line, (notes.get(line) ?? new Set()).add(text));
  const own = (items) => items.filter((item) => item.path === path);
  own(report.findings).forEach((it) => it.changed || add(it.line, `${it.status} finding ${it.cwe}: ${it.note}`));
  report.flows.forEach((flow) => own(flow.steps).forEach((step) => add(step.line, step === flow.steps.at(-1) ? flow.headline : step.text)));
  own(report.alerts).forEach((it) => add(it.line, `${it.tool}: ${it.rule}`));
  if (row?.file.path === path) {
    for (const [text, lines, isFlow] of row.detail?.reasons ?? []) {
      lines.forEach((line) => (isFlow && notes.has(line)) || add(line, text.replace(/ \(lines? [^(]*\)$/, "")));
    }
  }
  return notes;
}

/** A link that shows a place in the source pane, and leaves the rest as it is. */
function jump(text, { path, line }, className) {
  if (!report.has_source) return make("span", { className }, text);
  return link(text, () => {
    go({ file: path === state.open ? "" : path, line: line ?? 1 });
    byId("source").focus();
  }, className);
}

function section(title, items, unfolded = UNFOLDED) {
  const rest = items?.slice(unfolded);
  return items?.length > 0 && [
    make("h3", {}, title),
    make("ul", {}, items.slice(0, unfolded)),
    rest.length > 0 && make("details", {}, make("summary", {}, `${rest.length} more`), make("ul", {}, rest)),
  ];
}

function flowItem(flow, open) {
  const step = (it) => make("li", { place: placeText(it) }, jump(placeText(it), it, "step"), " ", make("span", { className: "faint" }, it.text));
  return make("li", {}, make("details", { className: "flow", open }, make("summary", {}, sureBadge(flow), " ", flow.headline), make("ol", {}, flow.steps.map(step))));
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
  const lineLink = (line) => line && [jump(line, { path, line }, "jump"), " "];
  const faint = (text) => make("div", { className: "faint" }, text);
  const reason = ([text, lines]) => make("li", {}, text, " ", lines.map(lineLink));
  const choose = (part) => () => {
    go({ part: part.start, file: "", line: "" });
    byId("source").focus();
  };
  const hotspot = (part) =>
    make("li", { className: "function" }, badge(part.tier, part.score.toFixed(1)), link(part.name, choose(part)),
      make("span", { className: "faint" }, `${part.start}–${part.end}`), tickBox(part));
  const finding = (it) => make("li", {}, findingBadge(it), ` ${it.cwe}, ${it.severity ?? "unrated"}: ${it.note} `, lineLink(it.line), faint(`${it.id}, ${it.by}, ${it.date}; ${findingState(it)}`));
  const alert = (it) => make("li", {}, it.message, " ", lineLink(it.line), faint(`${it.tool}: ${it.rule}`));
  const route = (it) => make("li", {}, `${it.method} ${it.route} `, lineLink(it.line), faint(`Guards: ${it.guards.join(", ") || "none"}${it.missing_guard ? `; lacks ${it.missing_guard}` : ""}`));
  const review = (record) => make("li", {}, recordBadge(record), " ", record.function, " ", record.note, faint(`${record.by}, ${record.date}`));
  const within = (items) => items.filter((it) => holds(code, it)).sort((a, b) => (b === item) - (a === item));
  const chosenFlow = item?.steps && item;
  const missing = row && (!row.detail ? "Reasons are" : report.has_source && !sources.has(path) && "Source is");
  return [
    row && aboutRow(row),
    section("This flow", chosenFlow && [flowItem(chosenFlow, true)]),
    section("Findings", findingsIn(code).map(finding)),
    section("Alerts", within(report.alerts).map(alert), 3),
    section("Why", row?.detail?.reasons.map(reason), 4),
    section("Flows", flowsIn(code).filter((flow) => flow !== chosenFlow).map((flow, index) => flowItem(flow, !chosenFlow && !index)), 3),
    section("Routes", within(report.routes).map(route), 3),
    section("Riskiest functions", row?.functions.map(hotspot)),
    section("Look for", row?.weaknesses.map((weakness) => make("li", {}, weakness))),
    section("Reviews of this file", report.records.filter((record) => record.path === path).map(review)),
    missing && [make("h3", {}, `${missing} kept for leading ${plural(report.noun)} only`), make("code", {}, `riskrank explain ${shellPath(path)}`)],
  ];
}

/** The bar that ticks what is being read, and gives the command that records it. */
function drawRecording(code, row) {
  byId("recording").hidden = !code;
  if (!code) return;
  const command = reviewCommand(code);
  fill(byId("recording"),
    make("label", {}, tickBox(code), ` I have read ${code.name || "this file"}`),
    code !== row && link(`Choose the whole ${report.noun}`, () => go({ part: "" })),
    make("code", { id: "command" }, command),
    make("button", { type: "button", onclick: ({ target }) => copy(`${command}\n`, target) }, "Copy"));
}

function drawSteps({ row, item }) {
  // A row that the table does not list, as one from the map may be, steps through the ranking.
  const isListed = table.items.includes(item);
  const [list, target, own] = isListed ? [table.items, table.view.target, item] : [row ? rows : [], rowTarget, row];
  const index = list.indexOf(own);
  const where = isListed ? table.view.title : ranking.title;
  fill(byId("position"), index >= 0 && `${grouped(index + 1)} of ${grouped(list.length)} in the ${where.toLowerCase()}`);
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    const neighbour = list[index + step];
    Object.assign(byId(id), { disabled: !neighbour, onclick: () => go(target(neighbour)) });
  }
}

/** Focus goes back to the map only if the reader has stayed on what the map opened. */
let stayedOnTile = false;

function drawDetail(before) {
  const dialog = byId("detail");
  if (!state.open) {
    const index = before.open ? table.items.indexOf(opened(before).item) : -1;
    dialog.close();
    return index >= 0 && !stayedOnTile && returnTo(index);
  }
  const subject = opened();
  const { row, code } = subject;
  const isNew = ["open", "at", "item", "view"].some((key) => state[key] !== before[key]);
  const path = state.file || state.open;
  if (isNew) {
    stayedOnTile = !dialog.open && byId("map").contains(document.activeElement);
    const where = code.name ? `${code.file.path}:${code.start}-${code.end}` : code.file.folder;
    fill(byId("detail-title"), code.name || code.file.name || code.file.path, make("small", {}, where));
    fill(byId("about"), about(subject));
    byId("code").hidden = !report.has_source;
    if (!dialog.open) dialog.showModal();
    byId("about").scrollTop = 0;
    byId(report.has_source ? "source" : "about").focus();
    if (row) seen.set([row], true);
  }
  drawSteps(subject);
  const part = row?.functions.find(({ start }) => String(start) === state.part);
  drawRecording(part ?? row, row);
  for (const step of byId("about").querySelectorAll(".flow li")) step.ariaCurrent = String(step.place === `${path}:${state.line}`);

  if (isNew || viewer.path !== path) loadSource(path, notesFor(path, row));
  fill(byId("source-path"), path, state.file && [" ", link(`Back to ${state.open}`, () => go({ file: "", line: "" }))]);
  const within = state.file ? undefined : (part ?? (code.name ? code : undefined));
  const firstEvidence = row?.detail?.reasons.flatMap(([, lines]) => lines)[0];
  showLine(Number(state.line) || within?.start || firstEvidence || row?.functions[0]?.start || 1, within);
}

function setUpDetail() {
  const close = () => go(blank(DIALOG));
  byId("close").onclick = close;
  byId("detail").oncancel = (event) => {
    event.preventDefault();
    close();
  };
  byId("detail").onclose = ({ target }) => target.open || close();
  byId("detail").onmousedown = ({ target }) => target === byId("detail") && close();
  const actions = {
    n: () => byId("next").click(),
    p: () => byId("previous").click(),
    j: () => stepInSource(1),
    k: () => stepInSource(-1),
    x: () => byId("recording").querySelector(".tick")?.click(),
  };
  document.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    if (state.open && !ctrlKey && !metaKey && !altKey) actions[key]?.();
  });
  watch([...DIALOG, "view"], drawDetail);
}
