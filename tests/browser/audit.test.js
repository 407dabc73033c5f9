// An audit carried out in the HTML report, from the plan to the records.

import assert from "node:assert/strict";

import { rowWith, text } from "./reader.js";
import { PHONE, nameOf, numbered, pageTest, shop } from "./support.js";

const project = shop({ CODEOWNERS: "/api/ @shop/api\n/web/ @shop/web\n/web/admin/ @shop/web @shop/back-office\n" });
project.run("review", "add", "web/search.php", "--by", "ann", "--note", "read");
const whole = project.report("--budget", "100%");
const plan = project.json("scan", "--budget", "100%").results;

const many = shop(numbered(130, (at) => [`gen/f${at}.php`, `<?php function f${at}($a) { return g($a, ${at}); }\n`]));
const long = many.report("--budget", "100%");

const title = (page) => page.textOf("#detail-title");
const isOpen = (page) => page.countShown("#detail");

pageTest("a reload, Back, Forward and the address all give the same view", () => whole, async (page) => {
  const view = async () => ({
    names: await page.names(),
    language: await page.valueOf("#language"),
    search: await page.valueOf("#search"),
    crumbs: await page.textOf("#crumbs"),
    open: (await isOpen(page)) && (await title(page)),
  });
  const views = [await view()];
  for (const step of [
    () => page.choose("#language", "php"),
    () => page.click("#map button[title^='web/:']", { offset: { x: 9, y: 9 } }),
    () => page.type("#search", "log"),
    () => page.click("tbody .opener"),
  ]) {
    await step();
    views.push(await view());
    assert.notDeepEqual(views.at(-1), views.at(-2));
  }
  const address = await page.evaluate(() => location.hash);
  await page.reload();
  assert.deepEqual(await view(), views[4]);
  for (const [move, to] of [[-1, 3], [-1, 2], [-1, 1], [-1, 0], [1, 1], [1, 2]]) {
    await page.travel(move);
    assert.deepEqual(await view(), views[to], `${move} to ${to}`);
  }
  await page.travel("#view=none&sort=x&open=none&item=9&line=-1&why=x&folder=none&kind=none&like=none");
  await page.travel(address);
  assert.deepEqual(await view(), views[4]);
});

pageTest("the command that the page offers records the code that it shows, or nothing", () => {
  const edited = shop();
  for (const args of [["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]]) edited.git(...args);
  return edited;
}, async (page, edited) => {
  assert.match(await page.textOf("#made"), new RegExp(`\\d{4}-\\d\\d-\\d\\d .* ${edited.git("rev-parse", "--short=12", "HEAD").trim()}`));
  await page.click(`tbody ${text("login.php")}`);
  const forFile = await page.textOf("#command");
  await page.click(`#about .function ${text("log_in")}`);
  const forFunction = await page.textOf("#command");

  const path = "web/account/login.php";
  edited.write(path, edited.read(path).replace("function", "function a() {\n}\nfunction b() {\n}\n\n\n\n\n\n\n\nfunction"));
  assert.throws(() => edited.paste(forFile), /changed since the report/);
  edited.paste(forFunction);
  assert.deepEqual(edited.json("review", "status").records.map((it) => it.function), ["log_in"]);
  edited.write(path, edited.read(path).replace("md5", "sha1"));
  assert.throws(() => edited.paste(forFunction), /changed since the report/);
});

pageTest("stepping through the plan keeps the place, and marks what was seen", () => long, async (page) => {
  const all = many.json("scan", "--budget", "100%").results.map(nameOf);
  await page.click("tbody tr:nth-child(99) .opener");
  await page.press("n", "n", "n");
  assert.equal(await page.textOf("#position"), `102 of ${all.length} in the plan`);
  await page.press("Escape");
  assert.equal(await page.focused(), all[101]);
  assert.ok(await page.on("tr.current", (it) => it.getBoundingClientRect().bottom < innerHeight));
  assert.equal(await page.countShown(".seen"), 4);
});

pageTest("Next ends where the plan does", () => project.report("--budget", "2files"), async (page) => {
  await page.click("tbody .opener");
  await page.press("n", "n", "n");
  assert.equal(await page.textOf("#position"), "2 of 2 in the plan");
});

pageTest("ticks become commands, and the rest of the plan a file", () => [shop(), "--budget", "4files"], async (page, worked) => {
  const [first, second, ...rest] = worked.json("scan", "--budget", "4files").results.map((it) => it.path);
  await page.click("tbody tr:nth-child(1) .tick");
  await page.click("tbody tr:nth-child(2) .opener");
  await page.press("x", "Escape");
  await page.reload();
  assert.match(await page.textOf("#ticks"), /^2 ticked\. 2 of the plan's 4 left/);
  await page.type("#note", "-it's $HOME");
  worked.paste(await page.copied("#copy"));
  const { records } = worked.json("review", "status");
  assert.deepEqual(records.map((it) => [it.path, it.note]), [first, second].sort().map((path) => [path, "-it's $HOME"]));

  const lines = (await page.saved("#export", "rest-of-plan.csv")).trim().split("\n");
  assert.deepEqual(lines.slice(1).map((line) => line.split('"')[3]), rest);
});

pageTest("an owner's filter lists what --owner does", () => whole, async (page) => {
  await page.choose("#owner", "@shop/web");
  const listed = project.json("scan", "--budget", "100%", "--owner", "@shop/web").results.map(nameOf);
  assert.ok(listed.includes("import.php"));
  assert.deepEqual(await page.names(), listed);
});

pageTest("a plan beyond --top has its true ranks", () => project.report("--budget", "12", "--top", "1"), async (page) => {
  const ranks = new Map(project.json("scan").results.map((it) => [nameOf(it), String(it.rank)]));
  const shown = await page.textsOf("tbody td:first-child");
  assert.deepEqual(shown, (await page.names()).map((name) => ranks.get(name)));
  assert.ok(shown.some((rank) => rank > shown.length + 1));
});

pageTest("print has the map, tiers, reasons and the whole plan", () => long, async (page) => {
  await page.tab.setViewport({ width: 700, height: 1000 });
  await page.tab.emulateMediaType("print");
  await page.find("tbody tr:nth-child(139)");
  assert.equal(await page.countShown("thead th"), 9);
  assert.equal(await page.on("#map .heat0", (it) => getComputedStyle(it).printColorAdjust), "exact");
  const [map, tile] = [await page.boxOf("#map"), await page.boxOf("#map button")];
  assert.ok(tile.width > 9 && tile.width <= map.width + 1 && map.height >= 300);
  // Only Chromium lets a test switch to the styles for paper.
}, { only: ["chromium"] });

pageTest("a laptop's first screen says what to read, and why a high file is left", () => project.report("--budget", "30"), async (page) => {
  assert.ok((await page.boxOf("tbody tr")).y < 450);
  const share = `${(100 * project.json("scan", "--budget", "30").plan.risk_share).toFixed(1)}%`;
  for (const part of ["#figures", "#curve", "#reading"]) assert.ok((await page.textOf(part)).includes(share), part);
  await page.click(`#count ${text("not planned")}`);
  assert.match(await page.textOf(rowWith("import.php")), /Not planned: it is longer than the whole budget/);
}, { viewport: { width: 1280, height: 800 } });

pageTest("a search finds a file by its function, and the keyboard works in the source", () => whole, async (page) => {
  await page.type("#search", "log_in");
  assert.deepEqual(await page.names(), ["login.php"]);
  await page.click("tbody .found");
  assert.equal(await page.focused(), "source");
  const here = async () => Number(await page.attribute("#source .here", "data-line"));
  assert.equal(await here(), 4);
  await page.press("j");
  assert.ok((await here()) > 4);
  assert.ok(await page.attribute("#source .here.evidence", "title"));
});

pageTest("the keyboard moves in the map by direction, and zooms in and out", () => whole, async (page) => {
  const x = () => page.evaluate(() => document.activeElement.spot[0]);
  await page.tab.focus("#map button");
  await page.press("Enter");
  assert.match(await page.textOf("#crumbs"), /^all/);
  await page.press("Backspace");
  assert.equal(await page.textOf("#crumbs"), "");
  const before = await x();
  await page.press("ArrowRight");
  assert.ok((await x()) > before);
  await page.tab.focus("#map button[title^='web/admin/import.php']");
  await page.press("Enter");
  assert.equal(await page.focused(), "source");
  await page.press("Escape");
  assert.match(await page.focused(), /^web\/admin\/import\.php/);
});

pageTest("a phone shows each row's tier and reason", () => whole, async (page) => {
  const row = await page.shownText("tbody tr");
  assert.ok(row.includes(plan[0].tier) && row.includes(plan[0].reasons[0]), row);
}, PHONE);

const service = shop({
  "app/server.js": "const express = require('express');\nconst { run } = require('./jobs');\nconst app = express();\napp.post('/jobs', (req, res) => {\n  run(req.body.name);\n});\n",
  "app/jobs.js": "const { exec } = require('child_process');\nfunction run(name) {\n  exec('job ' + name);\n}\nmodule.exports = { run };\n",
});
service.run("review", "add", "app/jobs.js:3", "--finding", "CWE-78", "--by", "ann", "--note", "Unquoted name");
const location = { physicalLocation: { artifactLocation: { uri: "app/jobs.js" }, region: { startLine: 1 } } };
const alert = { ruleId: "child-process", message: { text: "Starts programs" }, locations: [location] };
service.write("a.sarif", JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "Lint" } }, results: [alert] }] }));

pageTest("a plan that has learnt from a finding says that this is why a high file is left", () => service.report("--budget", "30"), async (page) => {
  assert.match(await page.textOf("#count"), /not planned\. The plan favours code that is like the findings/);
});

pageTest("flows, routes, alerts and findings lead to their lines, which say why", () => service.report("--alerts", "a.sarif"), async (page) => {
  const here = async () => `${await page.textOf("#source .here")} // ${await page.attribute("#source .here", "title")}`;
  await page.view("Flows");
  await page.click(`${rowWith("app/server.js")} .opener`);
  assert.match(await here(), /run\(req\.body\.name\).*input is read/);
  await page.click("#about .flow[open] li:last-child .step");
  assert.match(await here(), /exec\('job.*open finding CWE-78.*reaches a command/);
  await page.travel(-1);
  assert.match(await here(), /run\(req/);
  for (const [view, expected] of [["Routes", /app\.post/], ["Alerts", /child_process.*Lint: child-process/], ["Findings", /exec\('job/]]) {
    await page.press("Escape");
    await page.view(view);
    await page.click(`${rowWith("app/")} .opener`);
    assert.match(await page.textOf("#source"), view === "Routes" ? expected : /exec/);
    if (view !== "Routes") assert.match(await here(), expected);
  }
  assert.match(await page.textOf("tbody"), /CWE-78 F-\w+ in run/);
  assert.match(await page.textOf("#undisclosed"), /1 open finding/);
});
