// Folders and files as nested tiles: area is size or risk, and shade is score.

/** The score from which each shade starts. */
const HEAT = [0, 50, 80, 95, 99];
const FRAME = { title: 18, edge: 3, leastWidth: 76, leastHeight: 56 };
/** In square pixels. Smaller tiles are drawn as one. */
const LEAST_TILE = 130;

/** A folder's score is that of its files, each weighed by its risk. */
function gather(node) {
  for (const key of ["lines", "risk", "count"]) node[key] = sum(node.children, (child) => child[key] ?? 1);
  node.score = sum(node.children, (child) => child.score * child.risk) / (node.risk || 1);
  return node;
}

const folders = new Map();
const mapSize = { width: 0, height: 0 };

function folderAt(path) {
  if (!folders.has(path)) {
    const cut = path.lastIndexOf("/");
    const parent = path ? folderAt(path.slice(0, Math.max(cut, 0))) : null;
    folders.set(path, { path, parent, name: path.slice(cut + 1), children: [] });
    parent?.children.push(folders.get(path));
  }
  return folders.get(path);
}

/** Passes through folders that hold nothing but one folder. */
const innermost = (node) => (node.children?.length === 1 && node.children[0].children ? innermost(node.children[0]) : node);

/** Lays nodes, the largest first, in strips along the shorter side, keeping tiles near square. */
function squarify(nodes, size, [x, y, width, height]) {
  const scale = (width * height) / sum(nodes, size);
  const placed = [];
  while (placed.length < nodes.length) {
    const side = Math.min(width, height);
    const first = placed.length;
    const area = (index) => size(nodes[index]) * scale;
    const worst = (last, total) => Math.max((side ** 2 * area(first)) / total ** 2, total ** 2 / (side ** 2 * area(last)));
    let [last, total] = [first, area(first)];
    while (last + 1 < nodes.length && worst(last + 1, total + area(last + 1)) <= worst(last, total)) total += area(++last);
    const [depth, upright] = [total / side, width >= height];
    for (let index = first, along = 0; index <= last; along += area(index++) / depth) {
      const length = area(index) / depth;
      placed.push([nodes[index], upright ? [x, y + along, depth, length] : [x + along, y, length, depth]]);
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return placed;
}

function tilesOf(folder, box) {
  const measure = state.area === "risk" ? "risk" : "lines";
  const size = (node) => node[measure];
  const nodes = folder.children.filter(size).sort((a, b) => size(b) - size(a));
  const large = nodes.filter((node) => (size(node) / size(folder)) * box[2] * box[3] >= LEAST_TILE);
  const small = nodes.slice(large.length);
  const rest = small.length > 1 ? [gather({ path: folder.path, isRest: true, children: small })] : small;
  return squarify([...large, ...rest], size, box).flatMap(([outer, [x, y, width, height]]) => {
    const node = innermost(outer);
    const isFrame = node.children && !node.isRest && width >= FRAME.leastWidth && height >= FRAME.leastHeight;
    const name = node.isRest ? `${grouped(node.count)} more` : node.path.slice(folder.path ? folder.path.length + 1 : 0) + (node.children ? "/" : "");
    const tile = tileFor(node, width > 40 && height > 15 && name, isFrame);
    tile.classList.toggle("tall", !isFrame && width > 62 && height > 14 * Math.ceil((7 * name.length) / (width - 8)));
    // In percentages, so that the map fits the paper when it is printed.
    const [across, down] = [(x) => `${(100 * x) / mapSize.width}%`, (y) => `${(100 * y) / mapSize.height}%`];
    Object.assign(tile.style, { left: across(x), top: down(y), width: across(width), height: down(height) });
    tile.spot = [x + width / 2, y + (isFrame ? FRAME.title : height) / 2];
    const inside = [x + FRAME.edge, y + FRAME.title, width - 2 * FRAME.edge, height - FRAME.title - FRAME.edge];
    return isFrame ? [tile, ...tilesOf(node, inside)] : [tile];
  });
}

function tileFor(node, label, isFrame) {
  const what = node.children ? `${node.path}/: ${counted(node.count, node.isRest ? "smaller file" : "file")}` : `${node.path}: score ${node.score.toFixed(1)}`;
  const title = visible(`${what}, ${counted(node.lines, "line")}, ${percent(node.risk)} of the risk`);
  const describe = () => fill(byId("map-note"), title);
  const open = () => {
    const [first] = node.children ? [] : (rowsByPath.get(node.path) ?? []);
    if (first) go(rowTarget(first));
    else zoomTo(node.children ? node.path : node.folder);
  };
  const className = isFrame ? "frame" : `heat${HEAT.findLastIndex((from) => node.score >= from)}`;
  const properties = { type: "button", tabIndex: -1, className, title, ariaLabel: title, onclick: open, onfocus: describe, onmouseenter: describe };
  return make("button", properties, label && make("span", {}, label));
}

function zoomTo(path) {
  go({ ...(listsRows(table.view) ? {} : { ...blank(FILTERS), view: "ranking", sort: "" }), folder: path && `${path}/` });
  byId("map").firstChild?.focus();
}

const shownFolder = () => innermost(folders.get(state.folder.replace(/\/\*?$/, "")) ?? folders.get(""));

/** The nearest tile in a direction. One that lies off to the side counts as further away. */
function tileBeside(from, [dx, dy]) {
  const distance = ({ spot: [x, y] }) => {
    const [along, aside] = [(x - from.spot[0]) * dx + (y - from.spot[1]) * dy, (x - from.spot[0]) * dy + (y - from.spot[1]) * dx];
    return along > 0.5 ? along + 2 * Math.abs(aside) : Infinity;
  };
  return [...byId("map").children].reduce((best, tile) => (distance(tile) < distance(best) ? tile : best), from);
}

function moveInMap(event) {
  const direction = { ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowUp: [0, -1] }[event.key];
  if (event.altKey || event.metaKey || !(direction || event.key === "Backspace")) return;
  event.preventDefault();
  if (direction) return tileBeside(event.target, direction).focus();
  let outer = shownFolder();
  while (outer.parent && innermost(outer) === shownFolder()) outer = outer.parent;
  zoomTo(outer.path);
}

function drawMap() {
  const map = byId("map");
  const shown = shownFolder();
  byId("area").value = state.area === "risk" ? "risk" : "lines";
  byId("work").classList.toggle("large-map", Boolean(state.map));
  fill(byId("enlarge"), state.map ? "Smaller" : "Larger");
  Object.assign(mapSize, { width: map.clientWidth, height: map.clientHeight });
  fill(map, tilesOf(shown, [0, 0, mapSize.width, mapSize.height]));
  if (map.firstChild) map.firstChild.tabIndex = 0;
  const trail = [];
  for (let node = shown; node.parent; node = node.parent) trail.unshift(node);
  const crumb = (name, path) => link(name, () => zoomTo(path));
  fill(byId("crumbs"), trail.length > 0 && crumb("all", ""), trail.map((node) => [" / ", crumb(node.name, node.path)]));
  fill(byId("map-note"), "Choose a folder to zoom in, or a file to open it.");
}

function setUpMap() {
  folderAt("");
  files.forEach((file) => folderAt(file.folder).children.push(file));
  [...folders.values()].reverse().forEach(gather);
  const range = (from, index) => (index + 1 < HEAT.length ? `${from}–${HEAT[index + 1]}` : `${from}+`);
  fill(byId("legend"), "Score ", HEAT.map((from, index) => make("span", { className: `heat${index}` }, range(from, index))));
  byId("area").oninput = ({ target }) => go({ area: target.value });
  byId("enlarge").onclick = () => go({ map: state.map ? "" : "large" });
  byId("map").onkeydown = moveInMap;
  watch(["folder", "area", "map"], drawMap);
  const hasResized = ({ clientWidth, clientHeight }) => clientWidth !== mapSize.width || clientHeight !== mapSize.height;
  new ResizeObserver(() => hasResized(byId("map")) && drawMap()).observe(byId("map"));
}
