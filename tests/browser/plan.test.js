// What the plan leaves out and why, what findings lift, and ticks from one report to the next.

import assert from "node:assert/strict";

import { rowWith, text } from "./reader.js";
import { nameOf, numbered, pageTest, shop } from "./support.js";

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
const risky = (at) => `<?php\nfunction job${at}($db) {\n${lines(4 + at, (line) => `  system($_GET['c${line}']); $db->query('SELECT ' . $_GET['q']);`)}\n}\n`;
const voucher = (at) => `<?php\nfunction redeem${at}($voucher) {\n  $ledger = voucher_ledger($voucher);\n  if ($_GET['v']) { echo $_GET['v']; }\n  return apply_voucher_discount($ledger, $voucher);\n}\n`;
const FILES = { ...numbered(8, (at) => [`jobs/job${at}.php`, risky(at)]), ...numbered(8, (at) => [`vouchers/redeem${at}.php`, voucher(at)]) };

const [fresh, found, cleared] = [shop(FILES), shop(FILES), shop(FILES)];
found.run("review", "add", "vouchers/redeem0.php:4", "--finding", "CWE-79", "--by", "ann", "--note", "Echoes the code");
cleared.run("review", "add", "jobs/job0.php", "jobs/job1.php", "--by", "ann", "--note", "Only for the console");

/** Steps through the rows that are not planned, and gives what the page says of each by its name. */
async function causes(page) {
  await page.view("Ranking");
  await page.choose("#status", "open");
  const [names, said] = [await page.names(), new Map()];
  await page.click("tbody .opener");
  for (const name of names) {
    said.set(name, (await page.shownText("#about")).match(/Not planned: (.*)/)[1]);
    await page.press("n");
  }
  return said;
}

for (const [what, project, budget, learnt] of [
  ["at the start", fresh, "30", null],
  ["after a finding", found, "120", /findings moved other code ahead/],
  ["after a finding, in a budget of files", found, "7files", /findings moved other code ahead/],
  ["after clean reviews", cleared, "120", /like code that was read without a finding/],
]) {
  pageTest(`the reason that a file is not planned is true ${what}`, () => [project, "--budget", budget], async (page) => {
    const all = new Map(project.json("scan").results.map((it) => [nameOf(it), it]));
    const plan = project.json("scan", "--budget", budget).results;
    const leastIn = (count) => {
      const each = plan.flatMap((it) => Array(it.lines).fill(it.times_average / it.lines)).sort((a, b) => a - b);
      return each.slice(0, count).reduce((total, risk) => total + risk, 0);
    };
    const said = await causes(page);
    for (const [name, cause] of said) {
      const { lines, times_average: risk } = all.get(name);
      // JSON rounds the risk.
      if (/less risk/.test(cause)) assert.ok(risk <= leastIn(lines) + 0.02, `${name}: ${cause}`);
      if (/holds more risk/.test(cause)) assert.ok(plan.every((it) => it.times_average >= risk), `${name}: ${cause}`);
      assert.equal(/longer than/.test(cause), lines > Number(budget), `${name}: ${cause}`);
    }
    const displaced = [...said].filter(([, cause]) => /risk alone/.test(cause));
    assert.equal(displaced.length > 0, Boolean(learnt));
    displaced.forEach(([, cause]) => assert.match(cause, learnt));
    // The same code, planned in a project that has no records.
    const unread = [...plan, ...Array.from(said.keys(), (name) => all.get(name))].map((it) => it.path);
    const byRiskAlone = fresh.json("scan", "--budget", budget, ...unread).results.map(nameOf);
    assert.deepEqual(displaced.map(([name]) => name).sort(), byRiskAlone.filter((name) => said.has(name)).sort());
  });
}

pageTest("a finding leads to the code that it lifted, and back", () => [found, "--budget", "60"], async (page) => {
  const lifted = found.json("scan", "--budget", "100%").results.filter((it) => it.reasons[0].includes("finding in vouchers/redeem0.php"));
  assert.ok(lifted.length >= 7);
  assert.match((await page.names())[0], /^redeem/);
  await page.view("Findings");
  await page.click(`tbody ${text(`Lifted ${lifted.length} files`)}`);
  assert.deepEqual((await page.names()).sort(), lifted.map(nameOf).sort());
  await page.click("tbody .opener");
  await page.click(`#about ${text("Show the finding")}`);
  assert.match(await page.attribute("#source .here", "title"), /Echoes the code/);

  await page.press("Escape");
  await page.view("Findings");
  await page.click("tbody .opener");
  await page.click("#about .lifted");
  assert.deepEqual([await page.countShown("#detail"), (await page.names()).length], [0, lifted.length]);
});

pageTest("the plan is whole after a look at any other table", () => [found, "--budget", "60"], async (page) => {
  const plan = await page.names();
  const detours = [
    () => page.click(`#count ${text("not planned")}`),
    () => page.view("Ranking").then(() => page.choose("#status", "reviewed")),
    () => page.view("Findings").then(() => page.click("tbody .lifted")),
    () => page.view("Flows").then(() => page.type("#search", "sure")),
  ];
  for (const detour of detours) {
    await detour();
    assert.notDeepEqual(await page.names(), plan);
    await page.view("Plan");
    assert.deepEqual(await page.names(), plan, String(detour));
  }
  await page.choose("#language", "java");
  await page.click(`#count ${text("Show the whole plan")}`);
  assert.deepEqual(await page.names(), plan);
});

const THREE = { "tools.php": `<?php\n${lines(3, (at) => `function tool${at}() {\n  system($_GET['c'] . '${at}');\n}`)}\n` };
pageTest("only new ticks are recorded, with the note that was typed", () => shop(THREE), async (page, project) => {
  const tick = async (...names) => {
    await page.click(`${rowWith("tools.php")} .opener`);
    for (const name of names) await page.click(`#about .tick[aria-label$=${name}]`);
    await page.press("Escape");
  };
  const records = () => project.json("review", "status").records.map((it) => `${it.function}: ${it.note}`).sort();
  await tick("tool0");
  await page.type("#note", "Looked for commands");
  await page.reload();
  assert.equal(await page.valueOf("#note"), "Looked for commands");
  project.paste(await page.copied("#copy"));

  await page.open(project.reportAgain());
  assert.equal(await page.countShown("#copy"), 0);
  await tick("tool1");
  assert.match(await page.textOf("#commands"), /^riskrank review add tools\.php:5-7@\w+ --note='Looked for commands'$/);
  project.paste(await page.copied("#copy"));
  assert.deepEqual(records(), ["tool0: Looked for commands", "tool1: Looked for commands"]);

  project.run("review", "remove", "tools.php", "--function", "tool0");
  await page.open(project.reportAgain());
  assert.equal(await page.countShown("#copy"), 0);
  await tick("tool2");
  await page.click(`${rowWith("tools.php")} .tick`);
  await page.click("#untick");
  assert.equal(await page.textOf("#commands"), "");
});
