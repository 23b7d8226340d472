// A zoomable treemap of a table's rows, laid out in near-square strips (Bruls, Huizing and van Wijk, 2000).
"use strict";

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{row?: Row, weight: number}} Share What a row's children leave of its weight has no row.
 */

const TILE = { gap: 3, heading: 22, inset: 4, colours: 6, levels: 10, smallest: 5 };
const LOADS_FOR_A_MAP = 24;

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

class Treemap {
  /**
   * It goes before the table.
   * @param {Table} table
   * @param {number} nameColumn
   * @param {number} weightColumn
   */
  constructor(table, nameColumn, weightColumn) {
    this.table = table;
    this.nameColumn = nameColumn;
    this.weightColumn = weightColumn;
    this.zoomed = table.root;
    /** @type {Map<string, number>} Rows of one name share a colour. */
    this.colours = new Map();
    /** @type {Row[]} Those with room for children that are not loaded. */
    this.unloaded = [];
    this.loadsLeft = LOADS_FOR_A_MAP;
    this.crumbs = element("div", { className: "crumbs" });
    this.map = element("div", { className: "treemap", tabIndex: -1 });
    table.frame.before(this.crumbs, this.map);
    for (const part of [this.crumbs, this.map]) {
      onKeys(part, { Escape: () => this.zoomed.parent && this.zoom(this.zoomed.parent) });
    }
    this.drawCrumbs();
    new ResizeObserver(() => this.draw()).observe(this.map);
  }

  /** @param {Row} row @returns {string} */
  nameOf(row) {
    return textOf(row.tr.cells[this.nameColumn]);
  }

  /** @param {Row} row @returns {string} */
  sizeOf(row) {
    return textOf(row.tr.cells[this.weightColumn]);
  }

  /** @param {Row} row @returns {number} */
  weightOf(row) {
    return Number(row.tr.cells[this.weightColumn]?.dataset.v ?? 0);
  }

  /**
   * @param {Row} parent
   * @param {Box} box
   * @returns {Share[]} Those that are large enough to see.
   */
  sharesOf(parent, box) {
    const all = parent.children.map((row) => ({ row, weight: this.weightOf(row) })).sort((a, b) => b.weight - a.weight);
    const total = Math.max(this.weightOf(parent), all.reduce((sum, share) => sum + Math.max(share.weight, 0), 0));
    const least = (total * (TILE.smallest + TILE.gap) ** 2) / (box.width * box.height);
    const shares = all.filter((share) => share.weight > least);
    const rest = shares.reduce((left, share) => left - share.weight, total);
    return rest > least ? [...shares, { weight: rest }] : shares;
  }

  /**
   * @param {Row} row
   * @param {Box} box
   * @param {boolean} holder Whether other tiles lie on it.
   * @returns {HTMLElement}
   */
  makeTile(row, box, holder) {
    const name = this.nameOf(row);
    // A row with nothing inside stands for its parent, whose tile it covers.
    const target = row.children.length > 0 || row.load || row.parent === this.zoomed ? row : row.parent ?? row;
    const tile = element("button", { title: `${name}\n${this.sizeOf(row)}`, onclick: () => this.zoom(target) });
    const kind = row.tr.dataset.class ?? name.split(" × ")[0];
    if (!this.colours.has(kind)) this.colours.set(kind, this.colours.size % TILE.colours);
    tile.className = `tile colour${this.colours.get(kind)}${holder ? " holder" : ""}`;
    if (box.width < 48 || box.height < TILE.heading) return tile;
    tile.append(element("b", {}, simpleName(name)));
    const sizeFits = holder ? box.width > 150 : box.height >= 40 && box.width >= 64;
    if (sizeFits) tile.append(element("span", {}, this.sizeOf(row)));
    return tile;
  }

  /**
   * @param {Share[]} shares
   * @param {Box} box
   * @param {number} level From 1.
   * @returns {void}
   */
  drawShares(shares, box, level) {
    const spaced = { ...box, width: box.width + TILE.gap, height: box.height + TILE.gap };
    for (const [i, cell] of squarify(shares.map((share) => share.weight), spaced).entries()) {
      const { row } = shares[i];
      const { x, y } = cell;
      const [width, height] = [cell.width - TILE.gap, cell.height - TILE.gap];
      if (width < 1 || height < 1) continue;
      const hasRoom = level < TILE.levels && width > 80 && height > 64;
      const inner = { x: x + TILE.inset, y: y + TILE.heading, width: width - 2 * TILE.inset,
                      height: height - TILE.heading - TILE.inset };
      const inside = row && hasRoom ? this.sharesOf(row, inner) : [];
      const holder = Boolean(inside[0]?.row);
      const tile = row ? this.makeTile(row, { x, y, width, height }, holder) : element("div");
      if (!row) tile.className = "tile rest";
      if (!row && width >= 72 && height >= TILE.heading) tile.append(element("b", {}, "the rest"));
      Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
      // Tab visits the top level; the levels below are reached by zooming in.
      if (level > 1 && row) tile.tabIndex = -1;
      this.map.append(tile);
      if (row?.load && hasRoom) this.unloaded.push(row);
      if (holder) this.drawShares(inside, inner, level + 1);
    }
  }

  /** @returns {void} */
  draw() {
    const box = { x: 0, y: 0, width: this.map.clientWidth, height: this.map.clientHeight };
    if (box.width === 0) return;
    const focused = this.map.contains(document.activeElement) ? document.activeElement : undefined;
    const place = [...this.map.children].findIndex((tile) => tile === focused);
    const shares = this.sharesOf(this.zoomed, box);
    this.map.replaceChildren();
    this.unloaded = [];
    this.drawShares(shares[0]?.row || !this.zoomed.parent ? shares : [{ row: this.zoomed, weight: 1 }], box, 1);
    if (focused) {
      const tile = this.map.children[place];
      (tile instanceof HTMLButtonElement ? tile : this.map).focus({ preventScroll: true });
    }
    // The largest first, and a few at a time, so that a click elsewhere finds the server free.
    this.unloaded.sort((a, b) => this.weightOf(b) - this.weightOf(a));
    const next = this.unloaded.slice(0, Math.min(this.loadsLeft, 3));
    this.loadsLeft -= next.length;
    if (next.length > 0) Promise.all(next.map((row) => row.load?.())).then(() => this.draw());
  }

  /** @returns {void} */
  drawCrumbs() {
    const { zoomed } = this;
    const hint = zoomed.parent ? "Esc zooms out." : "Area is size. Select a tile to zoom in.";
    this.crumbs.replaceChildren((zoomed.parent && this.table.linkOf(zoomed)) || "", element("span", {}, hint));
    for (let /** @type {Row | undefined} */ row = zoomed; row; row = row.parent) {
      const target = row;
      const label = row.parent ? `${simpleName(this.nameOf(row))} ${this.sizeOf(row)}` : "All";
      this.crumbs.prepend(element("button", { onclick: () => this.zoom(target) }, label));
    }
  }

  /**
   * @param {Row} row
   * @returns {void}
   */
  zoom(row) {
    this.zoomed = row;
    this.loadsLeft = LOADS_FOR_A_MAP;
    this.draw();
    this.drawCrumbs();
    (this.map.querySelector("button") ?? this.map).focus({ preventScroll: true });
  }
}
