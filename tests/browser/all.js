// The tests share one process, so that each browser starts once.

import { after } from "node:test";

import { closeBrowsers } from "./support.js";
import "./report.test.js";
import "./audit.test.js";
import "./plan.test.js";
import "./places.test.js";
import "./reading.test.js";

after(closeBrowsers);
