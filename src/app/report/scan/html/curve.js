// The share of risk covered against the share of lines read, with the budget on it.

const PLOT = { left: 40, right: 344, top: 22, bottom: 262 };
const plotX = (share) => PLOT.left + share * (PLOT.right - PLOT.left);
const plotY = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);

function shape(tag, attributes, text) {
  const node = document.createElementNS(byId("curve").namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  return fill(node, text);
}

function setUpCurve() {
  const { ranked, reviewed, plan } = report;
  const ofLines = (lines) => lines / (ranked.lines || 1);
  const points = [[0, 0], ...report.curve.map(([lines, risk]) => [ofLines(lines), risk]), [1, 1]];
  const path = points.map(([x, y]) => `${plotX(x)},${plotY(y)}`).join(" ");
  const line = (style, x1, y1, x2, y2) => shape("line", { class: style, x1: plotX(x1), y1: plotY(y1), x2: plotX(x2), y2: plotY(y2) });
  const label = (x, y, anchor, text, style = "") => shape("text", { x, y, "text-anchor": anchor, class: style }, text);
  const axes = [0, 0.25, 0.5, 0.75, 1].map((at) => [
    line("grid", 0, at, 1, at),
    label(PLOT.left - 6, plotY(at) + 4, "end", `${at * 100}%`),
    label(plotX(at), PLOT.bottom + 15, "middle", `${at * 100}%`),
  ]);
  const mark = (text, x, y, drop) => [
    line("budget", x, 0, x, y),
    shape("circle", { class: "budget", cx: plotX(x), cy: plotY(y), r: 3.5 }),
    label(plotX(x) + (x > 0.5 ? -9 : 9), Math.min(plotY(y) + drop, PLOT.bottom - 22 + drop), x > 0.5 ? "end" : "start", text, "budget"),
  ];
  const reach = ofLines(reviewed.lines + (plan?.lines ?? 0));
  const probe = shape("circle", { class: "probe", r: 6 });
  fill(byId("curve"),
    shape("polygon", { class: "under", points: `${path} ${plotX(1)},${plotY(0)}` }),
    axes,
    label(4, 11, "start", "Estimated risk covered"),
    label(plotX(0.5), PLOT.bottom + 32, "middle", "Lines read, the most risk per line first"),
    line("chance", 0, 0, 1, 1),
    label(plotX(0.62), plotY(0.55), "start", "in any order"),
    shape("polyline", { class: "gain", points: path }),
    probe,
    plan && mark(`The plan: ${reviewed.count ? "+" : ""}${percent(plan.risk_share)}`, reach, reviewed.risk_share + plan.risk_share, 3),
    reviewed.count > 0 && mark(`Reviewed: ${percent(reviewed.risk_share)}`, ofLines(reviewed.lines), reviewed.risk_share, 18));
  byId("curve").parentNode.hidden = !ranked.lines;
  byId("curve").ariaLabel = "Estimated risk covered against lines read. The slider below reads out any point.";

  const slider = byId("reach");
  slider.oninput = () => {
    const x = Math.max(slider.value / 100, ofLines(reviewed.lines));
    const after = Math.max(1, points.findIndex(([lines]) => lines >= x));
    const [[x0, y0], [x1, y1]] = [points[after - 1], points[after]];
    const y = y0 + (y1 - y0) * ((x - x0) / (x1 - x0) || 0);
    Object.entries({ cx: plotX(x), cy: plotY(y) }).forEach(([name, value]) => probe.setAttribute(name, value));
    const more = Math.round(x * ranked.lines) - reviewed.lines;
    const lines = counted(more, reviewed.count ? "more line" : "line");
    slider.ariaValueText = `${lines} (${readingTime(more)} at ${grouped(report.lines_per_hour)} an hour) would cover about ${percent(y - reviewed.risk_share)}${reviewed.count ? " more" : ""} of the estimated risk.`;
    fill(byId("reading"), slider.ariaValueText);
  };
  slider.value = 100 * reach + (plan ? 0 : 10);
  slider.oninput();
  if (!plan) return;
  // Until the slider moves, the curve speaks of the plan, in the figures of its card.
  Object.entries({ cx: plotX(reach), cy: plotY(reviewed.risk_share + plan.risk_share) }).forEach(([name, value]) => probe.setAttribute(name, value));
  slider.ariaValueText = `The plan's ${counted(plan.lines, "line")} cover ${percent(plan.risk_share)}${reviewed.count ? " more" : ""} of the estimated risk.`;
  fill(byId("reading"), slider.ariaValueText);
}
