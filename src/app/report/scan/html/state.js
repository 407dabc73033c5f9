// What the page shows is one state, kept in its address. So a reload, Back and a link all restore it.

const FILTERS = ["search", "status", "tier", "language", "folder", "weakness", "owner", "like", "kind"];
/** The row that is open (`open`, `at`), its chosen function (`part`), the place that the source pane
 * shows (`file`, `line`), the reason that led there (`why`), and the item of a table of places. */
const DIALOG = ["open", "at", "part", "file", "line", "why", "item"];
const KEYS = ["view", "sort", ...FILTERS, "area", "map", ...DIALOG];

const blank = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));
const state = {};
const watchers = [];

/** Calls `draw` at the start, and whenever one of these parts of the state changes. */
const watch = (keys, draw) => watchers.push([keys, draw]);

/** `isReturn` says that the reader has been here before. */
function apply(next, isReturn = false) {
  const before = { ...state };
  Object.assign(state, next);
  for (const [keys, draw] of watchers) if (keys.some((key) => state[key] !== before[key])) draw(before, isReturn);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  apply(Object.fromEntries(KEYS.map((key) => [key, address.get(key) ?? ""])), true);
}

/** A change that `continues` the last one, as a further letter does, is no step of its own for Back. */
function go(change, continues = false) {
  const next = Object.fromEntries(KEYS.map((key) => [key, String(change[key] ?? state[key])]));
  if (KEYS.every((key) => next[key] === state[key])) return;
  const address = new URLSearchParams(Object.entries(next).filter(([, value]) => value));
  history[continues ? "replaceState" : "pushState"](null, "", `#${address}`);
  apply(next);
}
