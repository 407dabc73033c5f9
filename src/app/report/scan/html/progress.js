// What the reader has opened and ticked, and the commands that record it.

const [seen, ticked] = [keptMap("seen", keyOf), keptMap("ticked", keyOf)];
const draft = keptMap("draft", (name) => name);

const tickable = (row) => [row, ...row.functions];
/** A ticked file stands for its functions. */
const allTicked = () =>
  rows.filter((row) => !row.isReviewed).flatMap((row) => (ticked.has(row) ? [row] : row.functions.filter((it) => !it.isReviewed && ticked.has(it))));
const restOfPlan = () => plannedRows.filter((row) => !ticked.has(row));

function tickBox(code) {
  const onchange = ({ target }) => ticked.set([code], target.checked || undefined);
  const ariaLabel = visible(`I have read ${code.name || code.file.name}`);
  return make("input", { type: "checkbox", className: "tick", checked: ticked.has(code), code, onchange, ariaLabel });
}

/** The pin makes it record the code that this page shows, wherever that has moved, or nothing. */
function reviewCommand({ file, name, start, end, pin }) {
  const subject = shellPath(`${file.path}${name ? `:${start}-${end}` : ""}@${pin.toString(16).padStart(8, "0")}`);
  return `riskrank review add ${subject} --note=${quoted(draft.get("note")?.trim() || "Read")}`;
}

const allCommands = () => [...allTicked().map(reviewCommand), ...verdictCommands(allJudged())];

async function copy(text, button) {
  const label = (button.dataset.label ??= button.textContent);
  const outcome = await navigator.clipboard?.writeText(text).then(() => "Copied", () => {});
  fill(button, outcome ?? "Copy it by hand");
  if (!outcome) byId("commands").parentNode.open = true;
  setTimeout(() => fill(button, label), 2000);
}

function exportRest() {
  // A spreadsheet would run a cell that starts like a formula.
  const cell = (value) => `"${visible(value).replace(/^\s*[=+@-]/, "'$&").replaceAll('"', '""')}"`;
  const cells = (row) =>
    [row.rank, row.file.path, row.name, row.start, row.end, row.score, row.tier, row.lines, row.file.owner, reasonsOf(row).join("; ")];
  const lines = ["rank,path,name,start_line,end_line,score,tier,lines,owner,reasons", ...restOfPlan().map((row) => cells(row).map(cell).join(","))];
  const href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));
  make("a", { href, download: "rest-of-plan.csv" }).click();
}

function drawProgress() {
  const [done, rest, judged] = [allTicked(), restOfPlan(), allJudged()];
  const left = plannedRows.length > 0 && ` ${grouped(rest.length)} of the plan's ${grouped(plannedRows.length)} left, ${readingTime(sum(rest, (row) => row.lines))}.`;
  const hint = listsRows(table.view) ? "Tick what you have read." : !judged.length && "Tick a result as a finding, or dismiss it.";
  fill(byId("ticks"), done.length ? `${grouped(done.length)} ticked.` : hint, listsRows(table.view) && left, verdictTally(judged));
  const commands = allCommands();
  fill(byId("commands"), commands.map((command) => make("span", {}, command)));
  for (const id of ["copy", "show-commands"]) byId(id).hidden = !commands.length;
  byId("note").hidden = !done.length;
  byId("untick").hidden = !done.length && !judged.length;
  byId("export").hidden = !rest.length || !listsRows(table.view);
  showDraft(byId("note"), draft.get("note"));
  for (const box of document.querySelectorAll(".tick")) box.checked = ticked.has(box.code);
  for (const mark of document.querySelectorAll(".seen")) mark.hidden = !seen.has(mark.code);
}

function setUpProgress() {
  // A tick has done its work once it is recorded, and must not come back if the record is removed.
  ticked.set(rows.flatMap((row) => tickable(row).filter((it) => (row.isReviewed || it.isReviewed) && ticked.has(it))), undefined);
  byId("copy").onclick = ({ target }) => copy(`${allCommands().join("\n")}\n`, target);
  byId("untick").onclick = () => {
    ticked.set(rows.flatMap(tickable).filter(ticked.has), undefined);
    verdicts.set(allJudged(), undefined);
  };
  byId("export").onclick = exportRest;
  byId("note").oninput = ({ target }) => draft.set(["note"], target.value);
  watch(["view"], drawProgress);
  for (const store of [seen, ticked, draft, verdicts]) store.watch(drawProgress);
  // The bar lies over the table, so the browser must scroll the focus clear of it.
  const keepClear = () => document.documentElement.style.setProperty("--bar", `${byId("progress").offsetHeight}px`);
  new ResizeObserver(keepClear).observe(byId("progress"));
}
