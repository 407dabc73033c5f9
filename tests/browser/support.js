// A scratch project, the real program, and tests that open its report.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { Reader, browserNames, launch } from "./reader.js";

export const inRepository = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const program = path.resolve(process.env.RISKRANK ?? inRepository("target/debug/riskrank"));
const allScratch = fs.mkdtempSync(path.join(os.tmpdir(), "riskrank-"));
process.on("exit", () => fs.rmSync(allScratch, { recursive: true }));

/** A copy of the example shop, with these files added. `reportAgain` replaces the last report. */
export function shop(files = {}) {
  const scratch = fs.mkdtempSync(path.join(allScratch, "project-"));
  const root = path.join(scratch, "shop");
  fs.cpSync(inRepository("examples/shop"), root, { recursive: true });
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const run = (...args) => execFileSync(program, [...args, "--no-cache"], { cwd: root, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
  let reportAgain;
  const report = (...args) => {
    const file = path.join(fs.mkdtempSync(path.join(scratch, "report-")), "report.html");
    reportAgain = () => (run("scan", "--format", "html", "--output", file, ...args), file);
    return reportAgain();
  };
  const read = (name) => fs.readFileSync(path.join(root, name), "utf8");
  const json = (...args) => JSON.parse(run(...args, "--format", "json"));
  /** Runs what a reader would paste into a shell. */
  const paste = (commands) =>
    execFileSync("sh", ["-ec", `riskrank() { "$0" "$@" --by ann --no-cache; }\n${commands}`, program], { cwd: root, encoding: "utf8", stdio: "pipe" });
  const git = (...args) => execFileSync("git", ["-c", "user.name=ann", "-c", "user.email=ann@example.com", ...args], { cwd: root, encoding: "utf8", stdio: "pipe" });
  return { write, read, run, json, report, paste, git, reportAgain: () => reportAgain() };
}

const browsers = new Map();

/** A test in each browser, which also fails on a console message or a request. `arrange` gives a
 * report, or a new project with the options of its report. */
export function pageTest(name, arrange, check, { only = browserNames, ...options } = {}) {
  for (const browserName of browserNames.filter((it) => only.includes(it))) {
    test(`${name} (${browserName})`, async () => {
      if (!browsers.has(browserName)) browsers.set(browserName, launch(browserName));
      const page = await Reader.of(await browsers.get(browserName), options);
      try {
        const [project, ...args] = [arrange()].flat();
        await page.open(project.report?.(...args) ?? project);
        await check(page, project);
        assert.deepEqual(page.problems, []);
      } finally {
        await page.close();
      }
    });
  }
}

export const closeBrowsers = () => Promise.all(Array.from(browsers.values(), async (browser) => (await browser).close()));

export const PHONE = { viewport: { width: 375, height: 800 } };
export const nameOf = ({ path }) => path.split("/").at(-1);
/** Files by a rule that gives each number's path and text. */
export const numbered = (length, file) => Object.fromEntries(Array.from({ length }, (_, number) => file(number)));
