// What the browser keeps of the reader's work, across reloads and across reports of one project.

/** A file, a class or a function has `file`, `name`, `start`, `end` and `pin`. Its key changes with its code. */
const keyOf = (code) => `${code.file.path} ${code.name}@${code.pin}`;

function keptMap(name, keyOfItem) {
  const key = `riskrank ${report.project} ${name}`;
  const changed = [];
  let values = new Map();
  // A browser may deny its storage to a local file, and the map then lasts as long as the page.
  const load = () => {
    try {
      const stored = JSON.parse(localStorage.getItem(key));
      // A list of bare keys is a set.
      if (stored) values = new Map(stored.map((entry) => (Array.isArray(entry) ? entry : [entry, true])));
    } catch {}
  };
  load();
  const get = (item) => (values.size ? values.get(keyOfItem(item)) : undefined);
  return {
    get,
    has: (item) => get(item) !== undefined,
    watch: (watcher) => changed.push(watcher),
    /** `undefined` takes them out. */
    set(items, value) {
      if (!items.length) return;
      // Another tab may have added to it.
      load();
      for (const item of items) values[value === undefined ? "delete" : "set"](keyOfItem(item), value);
      try {
        localStorage.setItem(key, JSON.stringify([...values]));
      } catch {}
      changed.forEach((watcher) => watcher());
    },
  };
}

/** Setting the value that a box has already would move its caret. */
function showDraft(box, text = "") {
  if (box.value !== text) box.value = text;
}
