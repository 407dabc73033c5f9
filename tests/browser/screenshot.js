// Makes docs/report.png from the example shop.

import { Reader, launch } from "./reader.js";
import { inRepository, shop } from "./support.js";

const project = shop();
project.run("review", "add", "web/search.php", "--by", "@shop/web", "--note", "Output encoding");
const browser = await launch("chromium");
const page = await Reader.of(browser, { viewport: { width: 1280, height: 800 } });
await page.open(project.report("--budget", "110lines"));
await page.tab.screenshot({ path: inRepository("docs/report.png") });
await page.close();
await browser.close();
