// Prints the size of the report for 50,000 made-up files, and how long each action takes to paint.
// Arguments go to `riskrank scan`; set RISKRANK to an optimised build.

import fs from "node:fs";

import { Reader, launch } from "./reader.js";
import { inRepository, shop } from "./support.js";

const FILES = 50_000;
const samples = ["web/admin/import.php", "web/account/login.php", "api/src/main/java/com/example/shop/InvoiceServlet.java"]
  .map((name) => [name.split(".").at(-1), fs.readFileSync(inRepository(`examples/shop/${name}`), "utf8")]);
const project = shop();
for (let number = 0; number < FILES; number++) {
  const [extension, text] = samples[number % samples.length];
  const folder = `services/service-${number % 60}/src/main/platform/feature-${number % 4900}`;
  project.write(`${folder}/CustomerAccountHandler${number}.${extension}`, text.repeat(number % 100 ? 1 : 40));
}
const file = project.report("--budget", "10%", ...process.argv.slice(2));
console.log(`${(fs.statSync(file).size / 1e6).toFixed(1)} MB`);

const browser = await launch("chromium");
const page = await Reader.of(browser);
const actions = {
  open: () => page.open(file),
  ranking: () => page.view("Ranking"),
  "sort by name": () => page.click("th:nth-child(2) button"),
  search: () => page.type("#search", "handler1"),
  filter: () => page.choose("#language", "php"),
  clear: () => page.click("#clear"),
  "sort by rank": () => page.click("th:first-child button"),
  "open a file": () => page.click("tbody button"),
  close: () => page.click("#close"),
  zoom: () => page.click("#map button", { offset: { x: 9, y: 9 } }),
};

/** Unlike the time that passes, this says little about what else the machine is doing. */
async function pageProcessorTime() {
  const session = await page.tab.createCDPSession();
  await session.send("Performance.enable");
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "ProcessTime").value;
}

let processorTime = 0;
for (const [name, act] of Object.entries(actions)) {
  const start = performance.now();
  await act();
  await page.painted();
  const elapsed = performance.now() - start;
  const before = processorTime;
  processorTime = await pageProcessorTime();
  console.log(`${name}: ${Math.round(elapsed)} ms, with ${Math.round(processorTime - before)} ms of the page's processor time`);
}
await page.close();
await browser.close();
