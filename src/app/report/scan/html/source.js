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

/** The file that the pane holds, and the reasons by line. */
const viewer = { path: null, lines: [], notes: new Map(), here: 0 };
const sourceLine = (number) => byId("source").querySelector(`[data-line="${number}"]`);

function loadSource(path, notes) {
  Object.assign(viewer, { path, notes, lines: sources.has(path) ? splitSource(sources.get(path)) : [] });
  fill(byId("source"), !sources.has(path) && make("p", {}, `The source of ${path} is not in this page.`));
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
      line.title = visible([...notes.get(first + index)].join("; "));
    }
    return line;
  });
  const onward = (text, line) => make("p", {}, link(text, () => go({ line })));
  fill(byId("source"), first > 1 && onward("Earlier lines", first - 1), drawn, last < lines.length && onward("Later lines", last + 1));
}

/** Goes to a line, and marks the function that is being read, if any. */
function showLine(here, within) {
  const pane = byId("source");
  if (!viewer.lines.length) return;
  if (!sourceLine(here)) drawSource(here);
  viewer.here = here;
  for (const line of pane.querySelectorAll("[data-line]")) {
    const number = Number(line.dataset.line);
    line.classList.toggle("here", number === here && here !== within?.start);
    line.classList.toggle("within", number >= within?.start && number <= within?.end);
  }
  pane.scrollTop = (sourceLine(here)?.offsetTop ?? 0) - pane.clientHeight / (here === within?.start ? 10 : 3);
}

/** To the next highlighted line, or with -1 to the one before. */
function stepInSource(step) {
  const beyond = [...viewer.notes.keys()].filter((line) => (line - viewer.here) * step > 0).sort((a, b) => (a - b) * step);
  if (beyond.length) go({ line: beyond[0] }, true);
}
