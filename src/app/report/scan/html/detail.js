// The dialog that shows one row in full, or a place that has no row.

const rowTarget = (row) => ({ ...blank(DIALOG), open: row.file.path, at: row.name ? `${row.start}-${row.end}` : "" });

/** The innermost row that holds a place. */
const rowAt = (place) => (rowsByPath.get(place.path) ?? []).filter((row) => holds(row, place)).sort((a, b) => a.lines - b.lines)[0];

function placeTarget(place) {
  const row = rowAt(place);
  return { ...(row ? rowTarget(row) : blank(DIALOG)), open: place.path, line: place.line ?? "" };
}

const bareFile = (path) => ({ file: { path }, name: "" });

/** What the state has open: a row or else only a file, and the item of the table that led to it. */
function opened(of = state) {
  const row = rowsByPath.get(of.open)?.find((it) => rowTarget(it).at === of.at);
  const item = listsRows(table.view) ? row : of.item ? table.view.all[of.item] : undefined;
  return { row, item, code: row ?? bareFile(of.open) };
}

/** The row and the function that the source pane shows. A flow may have led it away from the open ones. */
function onScreen() {
  const [{ row: own }, place] = [opened(), { path: state.file || state.open, line: Number(state.line) }];
  const isAtHome = (code) => !state.file && code && (!place.line || holds(code, place));
  const row = isAtHome(own) ? own : (rowAt(place) ?? (state.file ? undefined : own));
  const part = row?.functions.find(({ start }) => String(start) === state.part);
  return { row, part: isAtHome(part) ? part : undefined };
}

/** The bar that ticks what is being read, and gives the command that records it. */
function drawRecording({ row, part }) {
  const code = part ?? row;
  byId("recording").hidden = !code;
  if (!code) return fill(byId("recording"));
  const name = code.name || code.file.name;
  fill(byId("recording"),
    code.isReviewed ? make("span", {}, badge("reviewed", "✓ reviewed"), " ", name) : make("label", {}, tickBox(code), ` I have read ${name}`),
    part && link(`Choose the whole ${report.noun}`, () => go({ part: "", line: viewer.here })),
    !code.isReviewed && [
      make("code", { id: "command" }, reviewCommand(code)),
      make("button", { type: "button", onclick: ({ target }) => copy(`${reviewCommand(code)}\n`, target) }, "Copy"),
    ]);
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

function drawDetail(before, isReturn) {
  const dialog = byId("detail");
  const isNew = ["open", "at", "item", "view"].some((key) => state[key] !== before[key]);
  if (dialog.open && (isNew || state.file !== before.file)) keepPlace();
  if (!state.open) {
    const index = before.open && before.view === state.view ? table.items.indexOf(opened(before).item) : -1;
    dialog.close();
    return index >= 0 && !stayedOnTile && returnTo(index);
  }
  const subject = opened();
  const { code } = subject;
  if (isNew) {
    stayedOnTile = !dialog.open && byId("map").contains(document.activeElement);
    const where = code.name ? `${code.file.path}:${code.start}-${code.end}` : code.file.folder;
    fill(byId("detail-title"), code.name || code.file.name || code.file.path, make("small", {}, where));
    fill(byId("about"), about(subject));
    byId("code").hidden = !report.has_source;
    if (!dialog.open) dialog.showModal();
    byId("about").scrollTop = 0;
    byId(report.has_source ? "source" : "about").focus();
  }
  drawSteps(subject);
  const shown = onScreen();
  if (shown.row && !seen.has(shown.row)) seen.set([shown.row], true);
  drawRecording(shown);
  drawCode(subject, shown, isNew, isReturn);
}

function drawCode(subject, { row, part }, isNew, isReturn) {
  const [path, line] = [state.file || state.open, Number(state.line)];
  for (const step of byId("about").querySelectorAll(".flow li")) step.ariaCurrent = String(step.place === `${path}:${line}`);
  const isLoaded = !isNew && viewer.path === path;
  const home = state.file ? (row ?? bareFile(path)) : subject.code;
  if (!isLoaded) loadSource(home, notesFor(path, home));
  fill(byId("source-path"), path, state.file && [" ", link(`Back to ${state.open}`, () => go({ file: "", line: "", why: "" }))]);

  const within = part ?? (row?.name ? row : undefined);
  const left = !isLoaded && leftAt.get(home);
  if (left && (!line || (isReturn && line === left.here))) return showLine(left.here, { within, top: left.top });
  const reasons = subject.row?.detail?.reasons ?? [];
  const asked = state.why && withoutLines(reasons[Number(state.why)]?.[0] ?? "");
  showLine(line || within?.start || reasons.flatMap(([, lines]) => lines)[0] || row?.functions[0]?.start || 1, { within, asked });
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
  document.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, altKey } = event;
    if (state.open && !ctrlKey && !metaKey && !altKey && !isTyping(event)) actions[key]?.();
  });
  addEventListener("pagehide", () => state.open && keepPlace());
  watch([...DIALOG, "view"], drawDetail);
}
