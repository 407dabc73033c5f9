// Flows, routes and alerts: their order, their kinds, and settling them.

import assert from "node:assert/strict";

import { rowWith, text } from "./reader.js";
import { PHONE, numbered, pageTest, shop } from "./support.js";

const echoes = (at) => `<?php\n${Array.from({ length: 110 }, (_, line) => `function show${at}_${line}() { echo $_GET['p${at}_${line}']; }\n`).join("")}`;
const crowd = shop({
  ...numbered(20, (at) => [`a/page${at}.php`, echoes(at)]),
  ...numbered(3, (at) => [`z/run${at}.php`, `<?php\nfunction run${at}() {\n  system(${at ? "$_GET['c']" : "tidy($_GET['c'])"});\n}\n`]),
});
const crowded = crowd.report();
const placeOf = ({ via }) => `${via.path}:${via.line}`;
const places = (page) => page.textsOf("tbody .name .opener + small");

pageTest("thousands of flows come best first, by kind, and in their files", () => crowded, async (page) => {
  const all = crowd.json("flows").results;
  assert.ok(all.length > 2200);
  await page.view("Flows");
  assert.deepEqual(await places(page), all.slice(0, 100).map(placeOf));
  const commands = all.filter((it) => it.kind === "command");
  const chips = await page.textsOf("#kinds button");
  assert.equal(chips[0], `All ${all.length.toLocaleString("en")}`);
  assert.equal(chips.length, 1 + new Set(all.map((it) => it.kind)).size);
  assert.ok(chips.includes(`command injection ${commands.length}`), chips);
  await page.click("#kinds [value='command injection']");
  await page.reload();
  assert.deepEqual(await places(page), commands.map(placeOf));

  await page.view("Ranking");
  for (const [name, count] of [["run2.php", 1], ["page9.php", 110]]) {
    await page.click(`${rowWith(name)} .opener`);
    while (await page.countShown("#about ul:has(.flow) + .more")) await page.click("#about ul:has(.flow) + .more");
    assert.equal(await page.countShown("#about .flow"), count);
    await page.press("Escape");
  }
});

const handlers = (at, open) => ["list", "show", "edit", "save", "drop"].map((verb) =>
  `app.post('/organisation/departments/area${at}/${verb}', ${verb === open ? "" : "requireAuthenticatedAdministrator, "}function ${verb}DepartmentMembershipRecords(req, res) {\n  res.json({ done: '${verb}' });\n});\n`);
const routed = (at, open) => `const express = require('express');\nconst app = express();\n${handlers(at, open).join("")}`;
const sarif = (rule, note = "Starts programs") => {
  const at = (startLine) => [{ physicalLocation: { artifactLocation: { uri: "run.php" }, region: { startLine } } }];
  const results = [3, 6].map((line) => ({ ruleId: `${rule}${line}`, message: { text: note }, locations: at(line) }));
  return JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "Lint" } }, results }] });
};
const SERVICE = {
  ...numbered(25, (at) => [`server/area${at}.js`, routed(at)]),
  "server/zone.js": routed(99, "drop"),
  "run.php": "<?php\nfunction first() {\n  system($_GET['a']);\n}\nfunction second() {\n  passthru($_GET['b']);\n}\n",
  "a.sarif": sarif("exec"),
};
const service = shop(SERVICE).report("--alerts", "a.sarif");

pageTest("the route that lacks a guard comes first, and its words find it", () => service, async (page) => {
  await page.view("Routes");
  const lacking = "POST /organisation/departments/area99/drop";
  assert.equal((await page.names())[0], lacking);
  await page.click("#kinds [value='lacks a guard']");
  assert.deepEqual(await page.names(), [lacking]);
  await page.click("#clear");
  await page.type("#search", "lacks");
  assert.deepEqual(await page.names(), [lacking]);
  await page.click("tbody .opener");
  assert.match(await page.attribute("#source .here", "title"), /lacks requireAuthenticatedAdministrator/);
});

pageTest("a phone shows every table of places in readable lines", () => service, async (page) => {
  for (const view of ["Routes", "Flows", "Alerts"]) {
    await page.view(view);
    assert.ok((await page.boxOf("tbody .name")).width > 300, view);
    assert.ok((await page.boxOf("tbody .opener")).height < 70, view);
    assert.ok(await page.on(".scroll", (it) => it.scrollWidth <= it.clientWidth && document.documentElement.scrollWidth <= innerWidth), view);
  }
}, PHONE);

const verdict = (row, is) => `${rowWith(row)} .verdict [value=${is}]`;

pageTest("a flow that is ticked as a finding is recorded once, at its line", () => shop(SERVICE), async (page, project) => {
  await page.view("Flows");
  await page.click(verdict("run.php:6", "finding"));
  await page.type(`${rowWith("run.php:6")} .verdict input`, "It's $reachable");
  await page.reload();
  project.paste(await page.copied("#copy"));
  const { findings } = project.json("review", "status");
  assert.deepEqual(findings.map((it) => [it.path, it.line, it.cwe, it.note]), [["run.php", 6, "CWE-78", "It's $reachable"]]);

  await page.open(project.reportAgain());
  await page.view("Flows");
  assert.equal(await page.textOf(`${rowWith("run.php:6")} .settle`), `finding ${findings[0].id}`);
  assert.equal(await page.countShown("#copy"), 0);
});

const REASON = "<img src=x> isn't $open";
pageTest("dismissed flows, concerns and alerts need a reason, and then stand apart with it", () => [shop(SERVICE), "--alerts", "a.sarif"], async (page, project) => {
  await page.view("Flows");
  const count = (await page.names()).length;
  await page.click(`${rowWith("run.php:3")} .opener`);
  await page.click("#about .flow[open] .verdict [value=dismiss]");
  assert.match(await page.textOf("#ticks"), /1 still needs a reason/);
  assert.equal(await page.textOf("#commands"), "");
  // Its letters are keys of the dialog too.
  await page.tab.keyboard.type(REASON);
  assert.match(await page.textOf("#about .flow[open] .verdict code"), /^riskrank review dismiss flow-\w+ --note=/);
  await page.press("Escape");
  for (const [view, row] of [["Routes", "lacks"], ["Alerts", "exec6"]]) {
    await page.view(view);
    await page.click(verdict(row, "dismiss"));
    await page.tab.keyboard.type(`Fine in ${view}`);
  }
  project.paste(await page.copied("#copy"));

  await page.open(project.reportAgain());
  assert.equal(await page.countShown("#copy"), 0);
  const totals = (await page.textsOf("#notes p")).filter((note) => /^Dismissed/.test(note));
  assert.deepEqual(totals.map((note) => note.match(/flow|alert|route/)[0] + note.match(/\d+/)).sort(), ["alert1", "flow1", "route1"]);
  await page.view("Dismissed");
  assert.deepEqual(await page.textsOf("tbody .prose"), [REASON, "Fine in Routes", "Fine in Alerts"]);
  await page.view("Routes");
  assert.equal(await page.countShown(".lacks"), 0);
  await page.view("Alerts");
  assert.deepEqual(await page.names(), ["exec3"]);
  await page.view("Flows");
  assert.equal((await page.names()).length, count - 1);
  await page.click(`#count ${text(`1 of ${count} is dismissed`)}`);
  assert.deepEqual(await places(page), ["run.php:3"]);
  await page.click("tbody .opener");
  assert.ok((await page.textOf("#about")).includes(REASON));
  assert.doesNotMatch(await page.attribute("#source .here", "title"), /command injection/);
  assert.equal(await page.evaluate(() => document.images.length), 0);
});
