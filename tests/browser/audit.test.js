// An audit carried out in the HTML report, from the plan to the records.

import assert from "node:assert/strict";
import fs from "node:fs";

import { focused, nameOf, names, pageTester, press, shop } from "./support.js";

const pageTest = await pageTester();

const project = shop({ CODEOWNERS: "/api/ @shop/api\n/web/ @shop/web\n/web/admin/ @shop/web @shop/back-office\n" });
project.run("review", "add", "web/search.php", "--by", "ann", "--note", "read");
const whole = project.report("--budget", "100%");
const plan = project.json("scan", "--budget", "100%").results;

const many = shop(Object.fromEntries(Array.from({ length: 130 }, (_, at) => [`gen/f${at}.php`, `<?php function f${at}($a) { return g($a, ${at}); }\n`])));
const long = many.report("--budget", "100%");

const title = (page) => page.textContent("#detail-title");
const isOpen = (page) => page.isVisible("#detail");
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

pageTest("a reload, Back, Forward and the address all give the same view", () => whole, async (page) => {
  const view = async () => ({
    names: await names(page),
    language: await page.inputValue("#language"),
    search: await page.inputValue("#search"),
    crumbs: await page.textContent("#crumbs"),
    open: (await isOpen(page)) && (await title(page)),
  });
  const views = [await view()];
  for (const step of [
    () => page.selectOption("#language", "php"),
    () => page.click("#map button[title^='web/:']", { position: { x: 9, y: 9 } }),
    () => page.locator("#search").pressSequentially("log"),
    () => page.click("tbody .opener"),
  ]) {
    await step();
    views.push(await view());
    assert.notDeepEqual(views.at(-1), views.at(-2));
  }
  const address = page.url();
  await page.reload();
  assert.deepEqual(await view(), views[4]);
  for (const [move, to] of [["goBack", 3], ["goBack", 2], ["goBack", 1], ["goBack", 0], ["goForward", 1], ["goForward", 2]]) {
    await page[move]();
    assert.deepEqual(await view(), views[to], `${move} to ${to}`);
  }
  await page.goto(address.replace(/#.*/, "#view=none&sort=x&open=none&item=9&line=-1&folder=none"));
  await page.goto(address);
  assert.deepEqual(await view(), views[4]);
});

const edited = shop();
pageTest("the command that the page offers records the code that it shows, or nothing", () => {
  for (const args of [["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]]) edited.git(...args);
  return edited.report();
}, async (page) => {
  assert.match(await page.textContent("#made"), new RegExp(`\\d{4}-\\d\\d-\\d\\d .* ${edited.git("rev-parse", "--short=12", "HEAD").trim()}`));
  await page.click("tbody >> text=login.php");
  const forFile = await page.textContent("#command");
  await page.click("#about .function >> text=log_in");
  const forFunction = await page.textContent("#command");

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
  await page.click("tbody .opener >> nth=98");
  await press(page, "n", "n", "n");
  assert.equal(await page.textContent("#position"), `102 of ${all.length} in the plan`);
  await press(page, "Escape");
  assert.equal(await focused(page), all[101]);
  assert.ok(await page.locator("tr.current").evaluate((it) => it.getBoundingClientRect().bottom < innerHeight));
  assert.equal(await page.locator(".seen:visible").count(), 4);
});

pageTest("Next ends where the plan does", () => project.report("--budget", "2files"), async (page) => {
  await page.click("tbody .opener");
  await press(page, "n", "n", "n");
  assert.equal(await page.textContent("#position"), "2 of 2 in the plan");
});

const worked = shop();
pageTest("ticks become commands, and the rest of the plan a file", () => worked.report("--budget", "4files"), async (page) => {
  const [first, second, ...rest] = worked.json("scan", "--budget", "4files").results.map((it) => it.path);
  await page.check("tbody .tick >> nth=0");
  await page.click("tbody .opener >> nth=1");
  await press(page, "x", "Escape");
  await page.reload();
  assert.match(await page.textContent("#ticks"), /^2 ticked\. 2 of the plan's 4 left/);
  await page.fill("#note", "-it's $HOME");
  await page.click("#copy");
  worked.paste(await clipboard(page));
  const { records } = worked.json("review", "status");
  assert.deepEqual(records.map((it) => [it.path, it.note]), [first, second].sort().map((path) => [path, "-it's $HOME"]));

  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  const lines = fs.readFileSync(await download.path(), "utf8").trim().split("\n");
  assert.deepEqual(lines.slice(1).map((line) => line.split('"')[3]), rest);
}, CLIPBOARD);

pageTest("an owner's filter lists what --owner does", () => whole, async (page) => {
  await page.selectOption("#owner", "@shop/web");
  const listed = project.json("scan", "--budget", "100%", "--owner", "@shop/web").results.map(nameOf);
  assert.ok(listed.includes("import.php"));
  assert.deepEqual(await names(page), listed);
});

pageTest("a plan beyond --top has its true ranks", () => project.report("--budget", "12", "--top", "1"), async (page) => {
  const ranks = new Map(project.json("scan").results.map((it) => [nameOf(it), String(it.rank)]));
  const shown = await page.locator("tbody td:first-child").allTextContents();
  assert.deepEqual(shown, (await names(page)).map((name) => ranks.get(name)));
  assert.ok(shown.some((rank) => rank > shown.length + 1));
});

pageTest("print has the map, tiers, reasons and the whole plan", () => long, async (page) => {
  await page.setViewportSize({ width: 700, height: 1000 });
  await page.emulateMedia({ media: "print" });
  await page.waitForSelector("tbody tr >> nth=138");
  assert.equal(await page.locator("thead th:visible").count(), 9);
  assert.equal(await page.locator("#map .heat0").first().evaluate((it) => getComputedStyle(it).printColorAdjust), "exact");
  const [map, tile] = [await page.locator("#map").boundingBox(), await page.locator("#map button").first().boundingBox()];
  assert.ok(tile.width > 9 && tile.width <= map.width + 1 && map.height >= 300);
});

pageTest("a laptop's first screen says what to read, and why a high file is left", () => project.report("--budget", "30"), async (page) => {
  assert.ok((await page.locator("tbody tr").first().boundingBox()).y < 450);
  const share = `${(100 * project.json("scan", "--budget", "30").plan.risk_share).toFixed(1)}%`;
  for (const part of ["#figures", "#curve", "#reading"]) assert.ok((await page.textContent(part)).includes(share), part);
  await page.click("#count >> text=not planned");
  assert.match(await page.textContent("tbody tr:has-text('import.php')"), /Not planned: it is longer than the whole budget/);
}, { viewport: { width: 1280, height: 800 } });

pageTest("a search finds a file by its function, and the keyboard works in the source", () => whole, async (page) => {
  await page.fill("#search", "log_in");
  assert.deepEqual(await names(page), ["login.php"]);
  await page.click("tbody .found");
  assert.equal(await focused(page), "source");
  const here = async () => Number(await page.getAttribute("#source .here", "data-line"));
  assert.equal(await here(), 4);
  await press(page, "j");
  assert.ok((await here()) > 4);
  assert.ok(await page.getAttribute("#source .here.evidence", "title"));
});

pageTest("the keyboard moves in the map by direction, and zooms in and out", () => whole, async (page) => {
  const x = () => page.evaluate(() => document.activeElement.spot[0]);
  await page.focus("#map button");
  await press(page, "Enter");
  assert.match(await page.textContent("#crumbs"), /^all/);
  await press(page, "Backspace");
  assert.equal(await page.textContent("#crumbs"), "");
  const before = await x();
  await press(page, "ArrowRight");
  assert.ok((await x()) > before);
  await page.focus("#map button[title^='web/admin/import.php']");
  await press(page, "Enter");
  assert.equal(await focused(page), "source");
  await press(page, "Escape");
  assert.match(await focused(page), /^web\/admin\/import\.php/);
});

pageTest("a phone shows each row's tier and reason", () => whole, async (page) => {
  const text = await page.locator("tbody tr").first().innerText();
  assert.ok(text.includes(plan[0].tier) && text.includes(plan[0].reasons[0]), text);
}, { viewport: { width: 375, height: 800 } });

const service = shop({
  "app/server.js": "const express = require('express');\nconst { run } = require('./jobs');\nconst app = express();\napp.post('/jobs', (req, res) => {\n  run(req.body.name);\n});\n",
  "app/jobs.js": "const { exec } = require('child_process');\nfunction run(name) {\n  exec('job ' + name);\n}\nmodule.exports = { run };\n",
});
service.run("review", "add", "app/jobs.js:3", "--finding", "CWE-78", "--by", "ann", "--note", "Unquoted name");
const location = { physicalLocation: { artifactLocation: { uri: "app/jobs.js" }, region: { startLine: 1 } } };
const alert = { ruleId: "child-process", message: { text: "Starts programs" }, locations: [location] };
service.write("a.sarif", JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "Lint" } }, results: [alert] }] }));

pageTest("a plan that has learnt from a finding says that this is why a high file is left", () => service.report("--budget", "30"), async (page) => {
  assert.match(await page.textContent("#count"), /not planned\. The plan favours code that is like the findings/);
});

pageTest("flows, routes, alerts and findings lead to their lines, which say why", () => service.report("--alerts", "a.sarif"), async (page) => {
  const here = async () => `${await page.textContent("#source .here")} // ${await page.getAttribute("#source .here", "title")}`;
  await page.click("#views >> text=Flows");
  await page.click("tbody tr:has-text('app/server.js') .opener");
  assert.match(await here(), /run\(req\.body\.name\).*input is read/);
  await page.click("#about .flow[open] .step >> nth=-1");
  assert.match(await here(), /exec\('job.*open finding CWE-78.*reaches a command/);
  await page.goBack();
  assert.match(await here(), /run\(req/);
  for (const [view, expected] of [["Routes", /app\.post/], ["Alerts", /child_process.*Lint: child-process/], ["Findings", /exec\('job/]]) {
    await press(page, "Escape");
    await page.click(`#views >> text=${view}`);
    await page.click("tbody tr:has-text('app/') .opener");
    assert.match(await page.textContent("#source"), view === "Routes" ? expected : /exec/);
    if (view !== "Routes") assert.match(await here(), expected);
  }
  assert.match(await page.textContent("tbody"), /CWE-78 F-\w+ in run/);
  assert.match(await page.textContent("#undisclosed"), /1 open finding/);
});
