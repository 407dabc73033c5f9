// The pane that shows one file's source, with the reason for each line that it highlights.

const TOKEN_CLASSES = ["comment", "string", "keyword", "digits"];
/** A browser takes seconds to lay out more lines than these. */
const MAX_LINES_DRAWN = 6000;

/** The source as lines, each a list of [text, class]. */
function splitSource({ text, tokens }) {
  const lines = [[]];
  let done = 0;
  const take = (length, className) => {
    text.slice(done, (done += length)).split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1).push([part, className]);
    });
  };
  for (let at = 0; at < tokens.length; at += 3) {
    take(tokens[at]);
    take(tokens[at + 1], TOKEN_CLASSES[tokens[at + 2]]);
  }
  take(text.length - done);
  if (!lines.at(-1).length) lines.pop();
  return lines;
}

/** The file that the pane holds, the reasons by line, and what its place is kept for. */
const viewer = { path: null, code: null, lines: [], notes: new Map(), here: 0 };
/** For each piece of code: the line that was marked, and the one at the top of the pane. */
const leftAt = keptMap("places", keyOf);
const sourceLine = (number) => byId("source").querySelector(`[data-line="${number}"]`);

function loadSource(code, notes) {
  const { path } = code.file;
  Object.assign(viewer, { path, code, notes, lines: sources.has(path) ? splitSource(sources.get(path)) : [] });
  fill(byId("source"), !sources.has(path) && make("p", {}, `The source of ${path} is not in this page.`));
}

/** The reason that the reader asked about comes first. One that another only goes on from is left out. */
function noteText(notes, asked) {
  const shown = [...notes].filter((note, _, all) => !all.some((other) => other.startsWith(`${note} (`)));
  const isAsked = (note) => note === asked || note.startsWith(`${asked} (`);
  return visible(shown.sort((a, b) => isAsked(b) - isAsked(a)).join("; "));
}

function drawSource(around) {
  const { lines, notes } = viewer;
  const first = Math.max(1, Math.min(around - MAX_LINES_DRAWN / 2, lines.length - MAX_LINES_DRAWN + 1));
  const last = Math.min(lines.length, first + MAX_LINES_DRAWN - 1);
  const drawn = lines.slice(first - 1, last).map((parts, index) => {
    const line = make("div", {}, parts.map(([text, className]) => (className ? make("span", { className }, text) : text)));
    line.dataset.line = first + index;
    if (notes.has(first + index)) {
      line.className = "evidence";
      line.title = noteText(notes.get(first + index));
    }
    return line;
  });
  const onward = (text, line) => make("p", {}, link(text, () => goToLine({ line })));
  fill(byId("source"), first > 1 && onward("Earlier lines", first - 1), drawn, last < lines.length && onward("Later lines", last + 1));
}

/** The numbers of the first and the last line in sight, if there are any. */
function linesInSight() {
  const { scrollTop, clientHeight } = byId("source");
  const isInSight = ({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scrollTop + 1 && offsetTop < scrollTop + clientHeight;
  const lines = [...byId("source").querySelectorAll("[data-line]")].filter(isInSight);
  return lines.length ? [lines[0], lines.at(-1)].map((line) => Number(line.dataset.line)) : [];
}

function keepPlace() {
  const [top] = linesInSight();
  if (top) leftAt.set([viewer.code], { here: viewer.here, top });
}

/** Marks a line, and the function that is being read, if any. `top` is the line to scroll to the top. */
function showLine(here, { within, asked, top }) {
  const pane = byId("source");
  if (!viewer.lines.length) return;
  if (!sourceLine(top ?? here)) drawSource(top ?? here);
  viewer.here = here;
  for (const line of pane.querySelectorAll("[data-line]")) {
    const number = Number(line.dataset.line);
    line.classList.toggle("here", number === here && (here !== within?.start || viewer.notes.has(here)));
    line.classList.toggle("within", number >= within?.start && number <= within?.end);
    if (number === here && viewer.notes.has(here)) line.title = noteText(viewer.notes.get(here), asked);
  }
  pane.scrollTop = (sourceLine(top ?? here)?.offsetTop ?? 0) - (top ? 0 : pane.clientHeight / (here === within?.start ? 10 : 3));
}

/** The reader may have scrolled away from the line that the address names already. */
function goToLine(change, continues) {
  const isThere = Object.entries({ why: "", ...change }).every(([key, value]) => state[key] === String(value));
  if (isThere) drawDetail(state);
  else go({ why: "", ...change }, continues);
}

/** To the next highlighted line from what is in sight, or with -1 to the one before. */
function stepInSource(step) {
  const [pane, [first, last]] = [byId("source"), linesInSight()];
  const from = viewer.here >= first && viewer.here <= last ? viewer.here : (step > 0 ? first : last) - step;
  const [next] = [...viewer.notes.keys()].filter((line) => (line - from) * step > 0).sort((a, b) => (a - b) * step);
  if (!next) return;
  const [before, line] = [pane.scrollTop, sourceLine(next)];
  goToLine({ line: next }, true);
  // Placing a line that was in sight already could move the pane the other way.
  if (line?.isConnected && (pane.scrollTop - before) * step < 0) {
    pane.scrollTop = before;
    line.scrollIntoView({ block: "nearest" });
  }
}
