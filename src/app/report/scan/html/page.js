// The headline figures, and the start of everything.

function setUpFigures() {
  const { ranked, reviewed, plan, noun, tiers: [high, medium, low] } = report;
  const lapsed = report.records.filter((record) => record.lapsed).length;
  const figure = (title, headline, ...rest) =>
    make("div", {}, make("dt", {}, title), make("dd", { className: "figure" }, headline), make("dd", {}, rest));
  const toTable = (text, view) => link(text, () => {
    go({ ...blank(FILTERS), view, sort: "" });
    byId("views").querySelector("[aria-current=true]").focus();
  });
  fill(byId("figures"),
    figure("Ranked", counted(ranked.count, noun), `${counted(ranked.lines, "line")}, ${readingTime(ranked.lines)} to read`),
    figure("High tier", counted(high, noun), `${grouped(medium)} medium, ${grouped(low)} low`),
    plan
      ? figure(`Plan for ${plan.budget}`, `${percent(plan.risk_share)} of the risk`,
        plan.count ? toTable(counted(plan.count, noun), "plan") : counted(0, noun), `, ${counted(plan.lines, "line")}, ${readingTime(plan.lines)}`)
      : figure("Plan", "No budget", "Make one with scan --budget"),
    figure("Reviewed", `${percent(reviewed.risk_share)} of the risk`, counted(reviewed.count, noun),
      lapsed > 0 && [", ", toTable(`${counted(lapsed, "review")} lapsed`, "reviews")]));
  const open = new Set(findings.filter(({ status }) => status === "open").map(({ id }) => id)).size;
  byId("undisclosed").hidden = !open;
  fill(byId("undisclosed"), "This page holds ", toTable(counted(open, "open finding"), "findings"), ". Take care who gets it; a page made with --no-source leaves findings out.");
}

setUpFigures();
setUpCurve();
setUpTables();
setUpMap();
setUpDetail();
setUpVerdicts();
setUpProgress();
followAddress();
addEventListener("popstate", followAddress);
byId("skip").onclick = () => byId("views").querySelector("[aria-current=true]").focus();
fill(byId("notes"), [
  ...report.notes,
  dismissedNote(),
  `A score is the share of the benchmark's ${plural(report.noun)} that look less risky: high from 95, medium from 80. Risk is the model's estimate of where later fixes will fall.`,
  `riskrank ${report.version}, model ${report.model}.${report.has_source ? "" : " Source code was left out."}`,
].filter(Boolean).map((note) => make("p", {}, note)));

byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
document.onkeydown = (event) => {
  if (event.key !== "/" || isTyping(event) || byId("detail").open) return;
  event.preventDefault();
  if (byId("filters").hidden) switchTo(ranking);
  byId("search").focus();
};
