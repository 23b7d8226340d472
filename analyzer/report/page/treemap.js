// A zoomable treemap of a table's rows, laid out in near-square strips (Bruls, Huizing and van Wijk, 2000).

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{row?: Row, weight: number}} Share What a row's children leave of its weight has no row.
 */

const TILE = { gap: 3, heading: 22, inset: 4, colours: 6, levels: 10, smallest: 5 };

/**
 * @param {number[]} weights Positive, and best the largest first.
 * @param {Box} box
 * @returns {Box[]}
 */
function squarify(weights, { x, y, width, height }) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const boxes = [];
  for (let first = 0, end = 0; first < areas.length; first = end) {
    const upright = width >= height;
    const side = upright ? height : width;
    let total = 0;
    for (let worst = Infinity; end < areas.length; end++) {
      const square = ((total + areas[end]) / side) ** 2;
      const ratio = Math.max(...[areas[first], areas[end]].flatMap((area) => [area / square, square / area]));
      if (ratio > worst) break;
      worst = ratio;
      total += areas[end];
    }
    const thickness = total / side;
    for (let i = first, along = 0; i < end; along += areas[i++] / thickness) {
      const length = areas[i] / thickness;
      boxes.push(upright ? { x, y: y + along, width: thickness, height: length }
                         : { x: x + along, y, width: length, height: thickness });
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/**
 * @param {string} name
 * @returns {string} The name without its packages.
 */
function simpleName(name) {
  return name.replace(/(?<![\w$.])(?:[a-z][a-z\d_]*\.)+(?=[A-Z$])/g, "");
}

/**
 * @param {HTMLElement} anchor The treemap goes before it.
 * @param {Row} root
 * @param {number} nameColumn
 * @param {number} weightColumn
 * @returns {void}
 */
function addTreemap(anchor, root, nameColumn, weightColumn) {
  const crumbs = element("div", { className: "crumbs" });
  const map = element("div", { className: "treemap" });
  anchor.before(crumbs, map);
  let zoomed = root;

  /** @type {(row: Row, column: number) => string} */
  const textOf = (row, column) => row.tr.cells[column].textContent.trim();
  /** @type {(row: Row) => number} */
  const weightOf = (row) => Number(row.tr?.cells[weightColumn].dataset.v ?? 0);
  /** @type {Map<string, number>} Rows of one name share a colour. */
  const colours = new Map();

  /** @type {(parent: Row, box: Box) => Share[]} */
  const sharesOf = (parent, box) => {
    const all = parent.children.map((row) => ({ row, weight: weightOf(row) })).sort((a, b) => b.weight - a.weight);
    const total = Math.max(weightOf(parent), all.reduce((sum, share) => sum + Math.max(share.weight, 0), 0));
    const least = (total * (TILE.smallest + TILE.gap) ** 2) / (box.width * box.height);
    const shares = all.filter((share) => share.weight > least);
    const rest = shares.reduce((left, share) => left - share.weight, total);
    return rest > least ? [...shares, { weight: rest }] : shares;
  };

  /** @type {(row: Row | undefined, box: Box, holder: boolean) => HTMLElement} */
  const makeTile = (row, box, holder) => {
    const name = row ? textOf(row, nameColumn) : "the rest";
    const tile = row?.children.length ? element("button", { onclick: () => zoom(row) }) : element("div");
    const [kind] = name.split(" × ");
    if (row && !colours.has(kind)) colours.set(kind, colours.size % TILE.colours);
    tile.className = row ? `tile colour${colours.get(kind)}${holder ? " holder" : ""}` : "tile rest";
    if (row) tile.title = `${name}\n${textOf(row, weightColumn)}`;
    Object.assign(tile.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
    if (box.width < (row ? 48 : 72) || box.height < TILE.heading) return tile;
    tile.append(element("b", { textContent: simpleName(name) }));
    const sizeFits = holder ? box.width > 150 : box.height >= 40 && box.width >= 64;
    if (row && sizeFits) tile.append(element("span", { textContent: textOf(row, weightColumn) }));
    return tile;
  };

  /** @type {(parent: Row, box: Box, level: number) => void} */
  const drawChildren = (parent, box, level) => {
    const shares = sharesOf(parent, box);
    if (level > 1 && !shares[0]?.row) return;
    const spaced = { ...box, width: box.width + TILE.gap, height: box.height + TILE.gap };
    for (const [i, cell] of squarify(shares.map((share) => share.weight), spaced).entries()) {
      const { row } = shares[i];
      const { x, y } = cell;
      const [width, height] = [cell.width - TILE.gap, cell.height - TILE.gap];
      if (width < 1 || height < 1) continue;
      const holder = Boolean(row?.children.length) && level < TILE.levels && width > 80 && height > 64;
      const tile = map.appendChild(makeTile(row, { x, y, width, height }, holder));
      // Tab visits the top level; the levels below are reached by zooming in.
      if (level > 1 && tile instanceof HTMLButtonElement) tile.tabIndex = -1;
      const inner = { x: x + TILE.inset, y: y + TILE.heading, width: width - 2 * TILE.inset, height: height - TILE.heading - TILE.inset };
      if (holder) drawChildren(row, inner, level + 1);
    }
  };

  const draw = () => {
    map.replaceChildren();
    drawChildren(zoomed, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }, 1);
  };

  const drawCrumbs = () => {
    const hint = zoomed === root ? "Area is size. Select a tile to zoom in." : "Esc zooms out.";
    crumbs.replaceChildren(element("span", { textContent: hint }));
    for (let row = zoomed; row; row = row.parent) {
      const target = row;
      const label = row.tr ? `${simpleName(textOf(row, nameColumn))} ${textOf(row, weightColumn)}` : "All";
      crumbs.prepend(element("button", { textContent: label, onclick: () => zoom(target) }));
    }
  };

  /** @type {(row: Row) => void} */
  const zoom = (row) => {
    zoomed = row;
    draw();
    drawCrumbs();
    (map.querySelector("button") ?? crumbs.querySelector("button:last-of-type")).focus({ preventScroll: true });
  };

  for (const part of [crumbs, map]) {
    part.addEventListener("keydown", (event) => event.key === "Escape" && zoomed.parent && zoom(zoomed.parent));
  }
  drawCrumbs();
  new ResizeObserver(draw).observe(map);
}
