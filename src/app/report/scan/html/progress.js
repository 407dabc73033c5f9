// What the reader has opened and ticked. The browser keeps it, until the code itself changes.

/** A file, a class or a function has `file`, `name`, `start`, `end` and `pin`. */
const keyOf = (code) => `${code.file.path} ${code.name}@${code.pin}`;
const progressWatchers = [];

function keptSet(name) {
  const key = `riskrank ${report.project} ${name}`;
  const items = new Set();
  // A browser may deny its storage to a local file, and the set then lasts as long as the page.
  const load = () => {
    try {
      const stored = JSON.parse(localStorage.getItem(key));
      if (stored) items.clear();
      stored?.forEach((item) => items.add(item));
    } catch {}
  };
  load();
  return {
    has: (code) => items.size > 0 && items.has(keyOf(code)),
    set(codes, isIn) {
      // Another tab may have added to it.
      load();
      codes.forEach((code) => items[isIn ? "add" : "delete"](keyOf(code)));
      try {
        localStorage.setItem(key, JSON.stringify([...items]));
      } catch {}
      progressWatchers.forEach((watcher) => watcher());
    },
  };
}

const [seen, ticked] = [keptSet("seen"), keptSet("ticked")];
const allTicked = () =>
  rows.filter((row) => row.status !== "reviewed").flatMap((row) => (ticked.has(row) ? [row] : row.functions.filter(ticked.has)));
const restOfPlan = () => plannedRows.filter((row) => !ticked.has(row));

function tickBox(code) {
  const onchange = ({ target }) => ticked.set([code], target.checked);
  const ariaLabel = visible(`I have read ${code.name || code.file.name}`);
  return make("input", { type: "checkbox", className: "tick", checked: ticked.has(code), code, onchange, ariaLabel });
}

const quoted = (word) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
/** As one word for a POSIX shell, and never an option. */
const shellPath = (path) => quoted(path.startsWith("-") ? `./${path}` : path);

/** The pin makes it record the code that this page shows, wherever that has moved, or nothing. */
function reviewCommand({ file, name, start, end, pin }) {
  const subject = shellPath(`${file.path}${name ? `:${start}-${end}` : ""}@${pin.toString(16).padStart(8, "0")}`);
  return `riskrank review add ${subject} --note=${quoted(byId("note").value.trim() || "Read")}`;
}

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
  const [done, rest] = [allTicked(), restOfPlan()];
  const left = plannedRows.length > 0 && ` ${grouped(rest.length)} of the plan's ${grouped(plannedRows.length)} left, ${readingTime(sum(rest, (row) => row.lines))}.`;
  fill(byId("ticks"), done.length ? `${grouped(done.length)} ticked.` : "Tick what you have read.", left);
  fill(byId("commands"), done.map((code) => make("span", {}, reviewCommand(code))));
  for (const id of ["note", "copy", "untick", "show-commands"]) byId(id).hidden = !done.length;
  byId("export").hidden = !rest.length;
  for (const box of document.querySelectorAll(".tick")) box.checked = ticked.has(box.code);
  for (const mark of document.querySelectorAll(".seen")) mark.hidden = !seen.has(mark.code);
}

function setUpProgress() {
  byId("copy").onclick = ({ target }) => copy(`${allTicked().map(reviewCommand).join("\n")}\n`, target);
  byId("untick").onclick = () => ticked.set(allTicked(), false);
  byId("export").onclick = exportRest;
  byId("note").oninput = drawProgress;
  progressWatchers.push(drawProgress);
  drawProgress();
}
