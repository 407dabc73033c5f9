// The reader's verdict on a flow, a route's concern or an alert, and the commands that record it.

/** Each is `{ is, note }`, where `is` is "finding" or "dismiss". */
const verdicts = keptMap("verdicts", (item) => item.id);
const settleable = [...flows, ...routes, ...alerts].filter((item) => item.id);

const findingFor = (item) =>
  findingsAt(item.path).find(({ line, cwe, changed }) => (line ?? null) === item.line && cwe === item.cwe && !changed);
const isSettled = (item) => isDismissed(item) || Boolean(findingFor(item));
const allJudged = () => settleable.filter((item) => verdicts.has(item) && !isSettled(item));
const noteOf = (item) => verdicts.get(item).note.trim();
const judgedAs = (items, is) => items.filter((item) => verdicts.get(item).is === is);

/** A dismissal without a reason gets no command. Those that share one share their command. */
function verdictCommands(items) {
  const found = Map.groupBy(judgedAs(items, "finding"), (item) => `riskrank review add ${shellPath(placeText(item))} --finding ${item.cwe}`);
  const notes = (same) => [...new Set(same.map((item) => noteOf(item) || claimOf(item)))].join("; ");
  const dismissals = Map.groupBy(judgedAs(items, "dismiss").filter(noteOf), noteOf);
  return [
    ...Array.from(found, ([command, same]) => `${command} --note=${quoted(notes(same))}`),
    ...Array.from(dismissals, ([note, same]) => `riskrank review dismiss ${[...new Set(same.map(({ id }) => id))].join(" ")} --note=${quoted(note)}`),
  ];
}

function verdictTally(items) {
  const [found, dismissed] = [judgedAs(items, "finding"), judgedAs(items, "dismiss")];
  const bare = dismissed.filter((item) => !noteOf(item)).length;
  return [
    found.length > 0 && ` ${counted(found.length, "finding")} to record.`,
    dismissed.length > 0 && ` ${grouped(dismissed.length)} to dismiss${bare ? `, of which ${grouped(bare)} still ${bare === 1 ? "needs" : "need"} a reason` : ""}.`,
  ];
}

function drawVerdict(control) {
  const [verdict, box, code] = [verdicts.get(control.item), control.querySelector("input"), control.querySelector("code")];
  for (const button of control.querySelectorAll("button")) button.ariaPressed = String(button.value === verdict?.is);
  const required = verdict?.is === "dismiss";
  const placeholder = required ? "Reason (required)" : "Note for the finding";
  Object.assign(box, { hidden: !verdict, required, placeholder, ariaLabel: placeholder });
  showDraft(box, verdict?.note);
  const commands = verdict ? verdictCommands([control.item]) : [];
  fill(code, commands).hidden = !commands.length;
  return control;
}

/** Two buttons and a note, or else how the item was settled. */
function verdictControl(item) {
  if (!item.id) return false;
  if (isDismissed(item)) return make("div", { className: "faint" }, badge("low", "dismissed"), " ", item.dismissal);
  const finding = findingFor(item);
  if (finding) return make("div", { className: "recorded" }, badge(finding.status === "open" ? "medium" : "low", `finding ${finding.id}`));
  const box = make("input", { type: "text", autocomplete: "off", oninput: () => verdicts.set([item], { ...verdicts.get(item), note: box.value }) });
  const choice = (value, text) => {
    const onclick = () => {
      verdicts.set([item], verdicts.get(item)?.is === value ? undefined : { is: value, note: box.value });
      if (box.required) box.focus();
    };
    return make("button", { type: "button", value, onclick }, text);
  };
  return drawVerdict(make("div", { className: "verdict", item }, choice("finding", "Finding"), choice("dismiss", "Dismiss"), box, make("code")));
}

function setUpVerdicts() {
  // As with ticks, a verdict that is recorded must not come back if its record is removed.
  verdicts.set(settleable.filter((item) => verdicts.has(item) && isSettled(item)), undefined);
  verdicts.watch(() => document.querySelectorAll(".verdict").forEach(drawVerdict));
}
