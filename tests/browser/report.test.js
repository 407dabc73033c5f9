// The HTML report, used as a reader uses it. Every test also fails on a console message or a request.

import assert from "node:assert/strict";

import { text } from "./reader.js";
import { PHONE, nameOf, pageTest, shop } from "./support.js";

const project = shop();
project.run("review", "add", "web/search.php", "web/lib/Price.php", "--by", "ann", "--note", "read");
project.write("web/lib/Price.php", "<?php function price() { return 1; }\n");
const scan = (...args) => project.json("scan", ...args);
const { results } = scan();
const planned = project.report("--budget", "60");

const expected = (keep) => results.filter(keep).map(nameOf);

pageTest("each filter narrows the table", () => planned, async (page) => {
  const [{ tier, weaknesses: [{ name, cwe }] }] = results;
  const plan = scan("--budget", "60").results.map(nameOf);
  const cases = [
    ["language", "java", (it) => it.language === "java"],
    ["tier", tier, (it) => it.tier === tier],
    ["folder", "web/admin/", (it) => it.path.startsWith("web/admin/")],
    ["weakness", `${name} (${cwe})`, (it) => it.weaknesses.some((weakness) => weakness.cwe === cwe)],
    ["owner", "@shop/api", (it) => it.path.startsWith("api/")],
    ["status", "planned", (it) => plan.includes(nameOf(it))],
    ["status", "reviewed", (it) => it.path === "web/search.php"],
  ];
  await page.view("Ranking");
  for (const [filter, value, keep] of cases) {
    assert.deepEqual(await page.names(), results.map(nameOf));
    await page.choose(`#${filter}`, value);
    assert.deepEqual(await page.names(), expected(keep), filter);
    await page.click("#clear");
  }
  await page.type("#search", "LOGIN web");
  assert.deepEqual(await page.names(), ["login.php"]);
  await page.type("#search", "no such file");
  assert.match(await page.textOf("#count"), /No file matches/);
  await page.click(`th ${text("Lines")}`);
});

pageTest("a heading sorts both ways", () => planned, async (page) => {
  await page.view("Ranking");
  const lines = async () => (await page.textsOf("tbody td:nth-child(6)")).map(Number);
  const ascending = results.map((it) => it.lines).sort((a, b) => a - b);
  await page.click(`th ${text("Lines")}`);
  assert.deepEqual(await lines(), ascending.toReversed());
  await page.click(`th ${text("Lines")}`);
  assert.deepEqual(await lines(), ascending);
  assert.equal(await page.textOf("th[aria-sort=ascending]"), "Lines");
});

pageTest("a file opens with its reasons, functions and source", () => planned, async (page) => {
  await page.view("Ranking");
  await page.click(`tbody ${text("login.php")}`);
  const about = await page.textOf("#about");
  results.find((it) => nameOf(it) === "login.php").reasons.forEach((reason) => assert.ok(about.includes(reason), reason));
  await page.click(`#about button ${text("log_in")}`);
  assert.equal(await page.textOf("#source .within"), "function log_in(string $username, string $password): bool");
  assert.equal(await page.textOf("#source .within .keyword"), "function");
});

pageTest("the map, the totals and the reviews lead to their code", () => planned, async (page) => {
  await page.view("Ranking");
  await page.click("#map button[title^='api/']", { offset: { x: 9, y: 9 } });
  assert.deepEqual(await page.names(), expected((it) => it.path.startsWith("api/")));
  await page.click("#map button[title*='Cart.java']");
  assert.match(await page.textOf("#source"), /class Cart/);
  await page.click("#close");
  await page.view("By owner");
  await page.click(`tbody ${text("@shop/back-office")}`);
  assert.deepEqual(await page.names(), ["import.php"]);
  await page.click(text("1 review lapsed"));
  assert.match(await page.textOf("tbody tr"), /Price\.php.*lapsed: changed/);
});

pageTest("the keyboard is enough", () => planned, async (page) => {
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.countShown(selector)); presses++) {
      assert.ok(presses < 60, `Tab does not reach ${selector}`);
      await page.press("Tab");
    }
  };
  await tabTo("#views button:nth-child(2):focus");
  await page.press("Enter", "/", "p", "h", "p");
  await tabTo("tbody button:focus");
  const [, second] = expected((it) => it.language === "php");
  await page.press("Enter", "n");
  assert.ok((await page.textOf("#detail-title")).startsWith(second));
  await page.press("Escape");
  assert.equal(await page.focused(), second);
  await tabTo("#map button:focus");
});

pageTest("it fits a phone, in the dark and in the light", () => planned, async (page) => {
  const background = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await background()) > 200);
  await page.click("#theme");
  assert.ok((await background()) < 60);
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 375);
}, PHONE);

pageTest("it is dark where the system is", () => planned, async (page) => {
  await page.tab.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  assert.equal(await page.on("body", (it) => getComputedStyle(it).backgroundColor), "rgb(17, 20, 24)");
  await page.click("#theme");
  assert.equal(await page.on("body", (it) => getComputedStyle(it).backgroundColor), "rgb(244, 245, 247)");
  // Only Chromium lets a test change the system's colours.
}, { only: ["chromium"] });

pageTest("without source, a function still has its reasons", () => project.report("--no-source", "--level", "function"), async (page) => {
  await page.click(`tbody .opener ${text("log_in")}`);
  assert.match(await page.textOf("#about"), /Why/);
  assert.match(await page.textOf("#command"), /review add web\/account\/login\.php:4-14@/);
  assert.equal(await page.countShown("#source"), 0);
});

const long = `<?php\n${"$a = 1;\n".repeat(9000)}function last() { system($_GET['c']); }\n`;
pageTest("any line of a long file can be reached", () => shop({ "long.php": long }).report(), async (page) => {
  await page.click(`tbody ${text("long.php")}`);
  await page.click(`#about .function ${text("last")}`);
  assert.equal(await page.attribute("#source .within", "data-line"), "9002");
  await page.click(text("Earlier lines"));
  assert.equal(await page.countShown("#source [data-line='3002']"), 1);
});

pageTest("a ranking of nothing still draws", () => project.report("web/search.php", "--level", "class"), async (page) => {
  assert.match(await page.textOf("#count"), /No class matches/);
  await page.click(`th ${text("Score")}`);
});

const MARKUP = "<!--<script></script><img src=x onerror=alert(1)>{{ 1 }}\x1b[2J\u202e";
const SHOWN = "<!--<script></script><img src=x onerror=alert(1)>{{ 1 }}\\u{1b}[2J\\u{202e}";
pageTest("markup in a path, a name, a comment or a note shows as text", () => {
  const odd = shop({ [`${MARKUP}.js`]: `class A { '${MARKUP}'(a) { eval(a); } } // ${MARKUP}\n` });
  odd.run("review", "add", `${MARKUP}.js`, "--by", MARKUP, "--note", MARKUP);
  odd.run("review", "add", `${MARKUP}.js:1`, "--by", MARKUP, "--note", MARKUP, "--finding", "other");
  const place = { physicalLocation: { artifactLocation: { uri: encodeURIComponent(`${MARKUP}.js`) }, region: { startLine: 1 } } };
  const results = [{ ruleId: MARKUP, message: { text: MARKUP }, locations: [place] }];
  odd.write("a.sarif", JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: MARKUP } }, results }] }));
  return odd.report("--level", "function", "--alerts", "a.sarif");
}, async (page) => {
  await page.type("#search", "onerror");
  await page.click("tbody button");
  for (const part of ["tbody", "#detail-title", "#about", "#source .comment"]) {
    assert.ok((await page.textOf(part)).includes(SHOWN), part);
  }
  await page.click("#close");
  for (const view of await page.tab.$$("#views button")) await view.click();
  assert.deepEqual(await page.evaluate(() => [document.images.length, document.scripts.length]), [0, 3]);
});
