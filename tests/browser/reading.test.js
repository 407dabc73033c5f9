// Reading source in the page: what a tick means, keeping the place, marks, search and focus.

import assert from "node:assert/strict";

import { rowWith, text } from "./reader.js";
import { numbered, pageTest, shop } from "./support.js";

const filler = (count) => "  $total = $total + 1;\n".repeat(count);
const project = shop({
  "app/server.js": "const express = require('express');\nconst { run } = require('./jobs');\nconst app = express();\napp.post('/jobs', function start(req, res) {\n  run(req.body.name);\n});\n",
  "app/jobs.js": "const { exec } = require('child_process');\nfunction run(name) {\n  exec('job ' + name);\n}\nmodule.exports = { run };\n",
  "long.php": `<?php\nclass Batch {\n${[0, 1, 2, 3].map((at) => `function step${at}() {\n  system($_GET['c${at}']);\n${filler(150)}}\n`).join("")}}\n`,
  "mixed.php": "<?php\nfunction first($db) {\n  $name = $_GET['name'];\n  second($db, $name);\n}\nfunction second($db, $name) {\n  system($name); $db->query('SELECT ' . $name); echo md5($name);\n}\n",
  ...numbered(40, (at) => [`gen/f${at}.php`, `<?php function f${at}($a) { return g($a, ${at}); }\n`]),
});
const [files, functions] = [project.report("--budget", "100%"), project.report("--level", "function")];

const here = async (page) => Number(await page.attribute("#source .here", "data-line"));
const scrolled = (page) => page.on("#source", (it) => it.scrollTop);
const scrollTo = (page, line) => page.on(`#source [data-line="${line}"]`, (it) => (it.parentNode.scrollTop = it.offsetTop));
const LAST_STEP = "#about .flow[open] li:last-child .step";

for (const [level, report, from, name, subject] of [
  ["file", files, "app/server.js:5", "jobs.js", /^riskrank review add app\/jobs\.js@\w+ --note=Read$/],
  ["function in another file", functions, "app/server.js:5", "run", /^riskrank review add app\/jobs\.js:2-4@\w+ --note=Read$/],
  ["function in the same file", functions, "mixed.php:4", "second", /^riskrank review add mixed\.php:6-8@\w+ --note=Read$/],
]) {
  pageTest(`after following a flow, a tick is for the ${level} on screen`, () => report, async (page) => {
    await page.view("Flows");
    await page.click(`${rowWith(from)} .opener`);
    await page.click(LAST_STEP);
    assert.equal(await page.textOf("#recording label"), ` I have read ${name}`);
    assert.match(await page.textOf("#command"), subject);
    await page.press("x");
    assert.match(await page.textOf("#commands"), subject);
  });
}

pageTest("nothing can be ticked in a file that has no row", () => [project, "app/server.js"], async (page) => {
  await page.view("Flows");
  await page.click("tbody .opener");
  await page.click(LAST_STEP);
  await page.press("x");
  assert.deepEqual([await page.countShown("#recording"), await page.textOf("#commands")], [0, ""]);
});

pageTest("a file is where it was left, by whichever way the reader returns", () => files, async (page) => {
  const open = () => page.click(`${rowWith("long.php")} .opener`);
  await open();
  const ways = [
    () => page.press("Escape").then(open),
    () => page.press("n", "p"),
    () => page.press("n").then(() => page.travel(-1)),
    () => page.reload(),
  ];
  for (const [turn, way] of ways.entries()) {
    await page.press("j");
    await scrollTo(page, 200 + 50 * turn);
    const [line, top] = [await here(page), await scrolled(page)];
    await way();
    assert.equal(await here(page), line, String(way));
    assert.ok(Math.abs((await scrolled(page)) - top) < 2, String(way));
  }
});

pageTest("j and k go on from what is in sight, and never the other way", () => files, async (page) => {
  await page.click(`${rowWith("long.php")} .opener`);
  const marks = await page.onAll("#source .evidence", (all) => all.map((it) => Number(it.dataset.line)));
  assert.deepEqual(marks, [4, 157, 310, 463]);
  for (const [top, key, mark] of [[200, "j", 310], [200, "j", 310], [455, "j", 463], [155, "j", 157], [400, "k", 310]]) {
    await scrollTo(page, top);
    const before = await scrolled(page);
    await page.press(key);
    assert.equal(await here(page), mark);
    assert.ok(((await scrolled(page)) - before) * (key === "j" ? 1 : -1) >= 0, `${key} from ${top}`);
    assert.ok(await page.on("#source .here", ({ offsetTop, parentNode: pane }) => offsetTop >= pane.scrollTop && offsetTop < pane.scrollTop + pane.clientHeight));
  }
});

pageTest("a search finds a method by its class, however that is written", () => files, async (page) => {
  for (const words of ["Batch.step2", "batch::step2", "Batch#step2", "Batch->step2()"]) {
    await page.type("#search", words);
    assert.deepEqual([await page.names(), await page.textsOf("tbody .found")], [["long.php"], ["Batch.step2"]], words);
  }
  await page.click("tbody .found");
  assert.equal(await here(page), 309);
  await page.open(functions);
  await page.type("#search", "Batch::step2");
  assert.deepEqual(await page.names(), ["Batch.step2"]);
});

pageTest("each line of a reason leads with that reason", () => files, async (page) => {
  let checked = 0;
  for (const name of ["mixed.php", "import.php", "login.php", "server.js"]) {
    await page.click(`${rowWith(name)} .opener`);
    if (await page.countShown("#about ul:has(.reason) + .more")) await page.click("#about ul:has(.reason) + .more");
    for (const line of await page.tab.$$("#about .reason .jump")) {
      const reason = await line.evaluate((it) => it.parentNode.firstChild.data.replace(/ \(lines? [^(]*\)$/, ""));
      await line.click();
      const said = await page.attribute("#source .here", "title");
      assert.ok(said.startsWith(reason), `${reason} in ${name}: ${said}`);
      checked++;
    }
    await page.press("Escape");
  }
  assert.ok(checked > 10);
});

pageTest("the focus stays clear of the bar while tabbing down the plan", () => files, async (page) => {
  await page.click("tbody .tick");
  await page.click(`#progress ${text("The commands")}`);
  await page.painted();
  await page.tab.focus("tbody .opener");
  for (let presses = 0; presses < 50; presses++) {
    await page.press("Tab");
    const isInSight = await page.evaluate(() => {
      const { top, bottom } = document.activeElement.getBoundingClientRect();
      return top >= 0 && bottom <= document.getElementById("progress").getBoundingClientRect().top;
    });
    assert.ok(isInSight, await page.focused());
  }
}, { viewport: { width: 1280, height: 700 } });
