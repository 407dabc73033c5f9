// The stock Chromium and Firefox on PATH, and what a reader does with a page in them.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

const BROWSERS = {
  chromium: {
    programs: ["chromium", "chromium-browser", "google-chrome"],
    // Chromium refuses to start as root with its sandbox.
    options: { browser: "chrome", args: process.getuid?.() === 0 ? ["--no-sandbox"] : [] },
  },
  firefox: {
    programs: ["firefox-esr", "firefox"],
    options: { browser: "firefox", extraPrefsFirefox: { "dom.events.testing.asyncClipboard": true } },
  },
};
export const browserNames = process.env.BROWSERS?.split(",") ?? Object.keys(BROWSERS);

export function launch(name) {
  const { programs, options } = BROWSERS[name];
  const folders = process.env.PATH.split(path.delimiter);
  const executablePath = programs.flatMap((program) => folders.map((folder) => path.join(folder, program))).find(fs.existsSync);
  if (!executablePath) throw new Error(`${programs[0]} is not on PATH`);
  return puppeteer.launch({ executablePath, ...options });
}

/** Selectors for the innermost element with this text, and for the table's row that has it. */
export const text = (words) => `::-p-text(${JSON.stringify(words)})`;
export const rowWith = (words) => `::-p-xpath(//tbody/tr[contains(., "${words}")])`;

/** It has storage of its own. `problems` gathers every console message, error, dialog and request. */
export class Reader {
  problems = [];
  #downloads = fs.mkdtempSync(path.join(os.tmpdir(), "riskrank-downloads-"));

  static async of(browser, { viewport = { width: 1366, height: 900 } } = {}) {
    const reader = new Reader();
    reader.context = await browser.createBrowserContext({ downloadBehavior: { policy: "allow", downloadPath: reader.#downloads } });
    const [tab, { problems }] = [(reader.tab = await reader.context.newPage()), reader];
    await tab.setViewport(viewport);
    tab.on("console", (message) => problems.push(message.text()));
    tab.on("pageerror", (error) => problems.push(error.stack));
    tab.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
    // Firefox also tells of the `data:` addresses in its own styles.
    const isOwn = (address) => address.split("#")[0] === reader.address || address.startsWith("data:");
    tab.on("request", (request) => isOwn(request.url()) || problems.push(request.url()));
    return reader;
  }

  async close() {
    await this.context.close();
    fs.rmSync(this.#downloads, { recursive: true });
  }

  async open(file) {
    this.address = pathToFileURL(file).href;
    // Going to the address that is open would not read the file again.
    await this.tab.goto("about:blank");
    await this.tab.goto(this.address);
    await this.find("#map-note:not(:empty)");
  }

  async reload() {
    await this.tab.reload();
    await this.find("#map-note:not(:empty)");
  }

  /** Back with -1, Forward with 1, or to the address with this fragment. */
  travel(to) {
    return this.evaluate((to) => new Promise((arrived) => {
      addEventListener("popstate", () => setTimeout(arrived), { once: true });
      if (typeof to === "number") history.go(to);
      else location.hash = to;
    }), to);
  }

  find = (selector) => this.tab.waitForSelector(selector);
  evaluate = (...args) => this.tab.evaluate(...args);
  on = async (selector, ...args) => (await this.find(selector)).evaluate(...args);
  onAll = (selector, ...args) => this.tab.$$eval(selector, ...args);

  textOf = (selector) => this.on(selector, (it) => it.textContent);
  shownText = (selector) => this.on(selector, (it) => it.innerText);
  textsOf = (selector) => this.onAll(selector, (all) => all.map((it) => it.textContent));
  valueOf = (selector) => this.on(selector, (it) => it.value);
  attribute = (selector, name) => this.on(selector, (it, name) => it.getAttribute(name), name);
  boxOf = (selector) => this.on(selector, (it) => it.getBoundingClientRect().toJSON());
  countShown = (selector) => this.onAll(selector, (all) => all.filter((it) => it.checkVisibility()).length);
  focused = () => this.evaluate(() => document.activeElement.title || document.activeElement.id || document.activeElement.textContent);
  names = () => this.textsOf("tbody .opener");
  painted = () => this.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));

  /** With the mouse, so it misses what something else covers. */
  async click(selector, options) {
    const target = await this.find(selector);
    await target.evaluate((it) => it.scrollIntoView({ block: "nearest" }));
    await target.click(options);
  }

  view = (title) => this.click(`#views ${text(title)}`);
  choose = (selector, value) => this.tab.select(selector, value);

  async type(selector, words) {
    await this.on(selector, (it) => (it.focus(), it.select()));
    await (words ? this.tab.keyboard.type(words) : this.press("Backspace"));
  }

  async press(...keys) {
    for (const key of keys) await this.tab.keyboard.press(key);
  }

  /** What this button puts on the clipboard. */
  async copied(selector) {
    await this.context.overridePermissions(this.address, ["clipboard-read", "clipboard-sanitized-write"]).catch(() => {});
    await this.click(selector);
    await this.find(`${selector} ${text("Copied")}`);
    return this.evaluate(() => navigator.clipboard.readText());
  }

  /** The text of the file that this button saves. */
  async saved(selector, name) {
    await this.click(selector);
    const file = path.join(this.#downloads, name);
    for (let waits = 0; waits < 300 && !fs.statSync(file, { throwIfNoEntry: false })?.size; waits++) await new Promise((go) => setTimeout(go, 100));
    return fs.readFileSync(file, "utf8");
  }
}
