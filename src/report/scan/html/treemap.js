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
  const measure = byId("area").value;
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
    Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    const inside = [x + FRAME.edge, y + FRAME.title, width - 2 * FRAME.edge, height - FRAME.title - FRAME.edge];
    return isFrame ? [tile, ...tilesOf(node, inside)] : [tile];
  });
}

function tileFor(node, label, isFrame) {
  const what = node.children ? `${node.path}/: ${counted(node.count, node.isRest ? "smaller file" : "file")}` : `${node.path}: score ${node.score.toFixed(1)}`;
  const title = visible(`${what}, ${counted(node.lines, "line")}, ${percent(node.risk)} of the risk`);
  const describe = () => fill(byId("map-note"), title);
  const open = () => {
    const own = rows.filter((row) => row.file === node);
    if (own.length) return openRow(own[0], own);
    const folder = node.children ? node.path : node.folder;
    setFilter({ folder: folder && `${folder}/` });
    byId("map").firstChild?.focus();
  };
  const className = isFrame ? "frame" : `heat${HEAT.findLastIndex((from) => node.score >= from)}`;
  const properties = { type: "button", tabIndex: -1, className, title, ariaLabel: title, onclick: open, onfocus: describe, onmouseenter: describe };
  return make("button", properties, label && make("span", {}, label));
}

function drawMap() {
  const map = byId("map");
  const shown = innermost(folders.get(filter.folder.replace(/\/\*?$/, "")) ?? folders.get(""));
  fill(map, tilesOf(shown, [0, 0, map.clientWidth, map.clientHeight]));
  if (map.firstChild) map.firstChild.tabIndex = 0;
  const trail = [];
  for (let node = shown; node.parent; node = node.parent) trail.unshift(node);
  const crumb = (name, folder) => link(name, () => {
    setFilter({ folder });
    map.firstChild?.focus();
  });
  fill(byId("crumbs"), trail.length > 0 && crumb("all", ""), trail.map((node) => [" / ", crumb(node.name, `${node.path}/`)]));
  fill(byId("map-note"), "Choose a folder to zoom in, or a file to open it.");
}

function setUpMap() {
  folderAt("");
  files.forEach((file) => folderAt(file.folder).children.push(file));
  [...folders.values()].reverse().forEach(gather);
  const range = (from, index) => (index + 1 < HEAT.length ? `${from}–${HEAT[index + 1]}` : `${from}+`);
  fill(byId("legend"), "Score ", HEAT.map((from, index) => make("span", { className: `heat${index}` }, range(from, index))));
  byId("area").oninput = drawMap;
  byId("map").onkeydown = (event) => {
    const { nextSibling: next, previousSibling: previous } = event.target;
    const tile = { ArrowRight: next, ArrowDown: next, ArrowLeft: previous, ArrowUp: previous }[event.key];
    if (tile !== undefined) event.preventDefault();
    tile?.focus();
  };
  filterListeners.push((change) => "folder" in change && drawMap());
  let drawnAt = 0;
  new ResizeObserver(() => drawnAt !== (drawnAt = `${byId("map").clientWidth} ${byId("map").clientHeight}`) && drawMap()).observe(byId("map"));
}
