// Sorting, filtering and folding. A plain table is a tree whose rows are all at the top.
"use strict";

/**
 * @typedef {object} Row
 * @property {HTMLTableRowElement} tr The root's is never shown.
 * @property {Row} [parent]
 * @property {Row[]} children
 * @property {number} depth
 * @property {boolean} open
 * @property {boolean} [narrowed] Only the children that the filter wants are shown.
 * @property {(() => Promise<void>)} [load] Adds the children, which are not here yet.
 * @property {HTMLElement} [footer] A line after the children.
 * @property {string} [text] In lower case, for the filter.
 * @property {HTMLButtonElement} [toggle]
 */

const ROWS_WITHOUT_FILTER = 12;
const ROWS_LEFT_OPEN = 30;
const DEEPEST_INDENT = 31;

/**
 * A chain of objects may be thousands deep, so this does not recurse.
 * @param {Row} root
 * @returns {Row[]} Every row below it, parents first.
 */
function inPreorder(root) {
  const rows = [];
  const pending = [root];
  for (let row; (row = pending.pop()); ) {
    rows.push(row);
    for (let i = row.children.length; i-- > 0; ) pending.push(row.children[i]);
  }
  return rows.slice(1);
}

class Table {
  /** @param {HTMLTableElement} table */
  constructor(table) {
    this.frame = /** @type {HTMLElement} */ (table.parentElement);
    this.body = table.tBodies[0] ?? table.createTBody();
    this.headings = [...table.rows[0].cells];
    /** @type {Row} */
    this.root = { tr: element("tr"), children: [], depth: -1, open: true };
    /** @type {Map<Element, Row>} */
    this.rows = new Map();
    /** @type {Set<Row>} The rows that match the filter, and their ancestors. */
    this.wanted = new Set();
    /** Sorting or filtering a part of the rows would mislead. */
    this.isWhole = true;
    this.isSortable = !("ordered" in table.dataset);
    /** More lines than this are laid out only when the reader scrolls to them. */
    this.mostShown = Infinity;
    /** @type {(row: Row) => void} Called when a row is first shown. */
    this.onShow = () => {};
    /** @type {((row: Row) => HTMLElement | undefined)} A link for the treemap to offer. */
    this.linkOf = () => undefined;
    /** @type {WeakSet<Row>} */
    this.seen = new WeakSet();
    this.end = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      this.mostShown += 200;
      this.refresh();
    });
    this.add(this.root, [...this.body.rows]);
  }

  /**
   * @param {Row} parent
   * @param {HTMLTableRowElement[]} lines In preorder, with depths from 0.
   * @returns {Row[]}
   */
  add(parent, lines) {
    const ancestors = [parent];
    return lines.map((tr) => {
      const level = Number(tr.dataset.d ?? 0);
      /** @type {Row} */
      const row = { tr, parent: ancestors[level], children: [], depth: parent.depth + 1 + level, open: false };
      ancestors[level].children.push(row);
      ancestors[level + 1] = row;
      this.rows.set(tr, row);
      return row;
    });
  }

  /** @returns {void} Adds the controls, and shows the rows. */
  start() {
    const count = this.rows.size;
    const [names, weights] = ["name", "weight"].map((role) => this.headings.findIndex((th) => role in th.dataset));
    if (weights >= 0 && count > 0) new Treemap(this, names, weights);
    for (const heading of count > 1 && this.isWhole && this.isSortable ? this.headings : []) {
      heading.replaceChildren(element("button", { onclick: () => this.sort(heading) }, textOf(heading)));
    }
    if (count <= ROWS_LEFT_OPEN || !this.isSortable) for (const row of this.rows.values()) row.open = !row.load;
    // The first branch is the heaviest, and the one that the reader came for.
    for (let row = this.root; row && !row.load && row.depth < 3; row = row.children[0]) row.open = true;
    if (count > ROWS_WITHOUT_FILTER && this.isWhole) this.addFilter();
    this.addKeys();
    this.refresh();
  }

  /** @returns {HTMLElement[]} The lines to show, in order. */
  visibleLines() {
    const lines = [];
    /** @type {(Row | HTMLElement)[]} */
    const pending = [this.root];
    for (let row; lines.length <= this.mostShown && (row = pending.pop()); ) {
      if (row instanceof HTMLElement) {
        lines.push(row);
        continue;
      }
      if (row.parent) lines.push(this.lineOf(row));
      if (!row.open) continue;
      if (row.footer) pending.push(row.footer);
      const children = row.narrowed ? row.children.filter((child) => this.wanted.has(child)) : row.children;
      for (let i = children.length; i-- > 0; ) pending.push(children[i]);
    }
    return lines;
  }

  /**
   * @param {Row} row
   * @returns {HTMLElement} Its line, brought up to date.
   */
  lineOf(row) {
    if (!this.seen.has(row)) {
      this.seen.add(row);
      this.onShow(row);
      if (row.depth > 0) row.tr.style.setProperty("--d", String(Math.min(row.depth, DEEPEST_INDENT)));
    }
    if (!row.toggle && (row.load || row.children.length > 0)) {
      const cell = select(row.tr, ".branch");
      row.toggle = element("button", { className: "toggle", onclick: () => this.setOpen(row, !row.open) });
      row.toggle.setAttribute("aria-label", textOf(cell));
      cell.prepend(row.toggle);
    }
    row.toggle?.setAttribute("aria-expanded", String(row.open));
    return row.tr;
  }

  /** @returns {void} Moves no line that stays, so that the focus stays too. */
  refresh() {
    const lines = this.visibleLines();
    const kept = new Set(lines);
    for (const line of [...this.body.rows]) if (!kept.has(line)) line.remove();
    let next = this.body.firstElementChild;
    for (const line of lines) {
      if (line === next) next = line.nextElementSibling;
      else this.body.insertBefore(line, next);
    }
    this.end.disconnect();
    if (lines.length > this.mostShown) for (const line of lines.slice(-20)) this.end.observe(line);
  }

  /**
   * @param {Row} row
   * @param {boolean} open
   * @returns {Promise<void>} When its children are shown.
   */
  async setOpen(row, open) {
    Object.assign(row, { open, narrowed: false });
    this.refresh();
    if (open) await row.load?.();
  }

  /**
   * Sorts siblings, so that a tree stays a tree.
   * @param {HTMLTableCellElement} heading
   * @returns {void}
   */
  sort(heading) {
    const numeric = heading.classList.contains("number");
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : numeric;
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    for (const parent of [this.root, ...this.rows.values()]) {
      const keyed = parent.children.map((row) => {
        const cell = row.tr.cells[heading.cellIndex];
        return { row, key: numeric ? Number(cell.dataset.v ?? -Infinity) : textOf(cell).toLowerCase() };
      });
      keyed.sort((a, b) => (Number(a.key > b.key) - Number(a.key < b.key)) * (descending ? -1 : 1));
      parent.children = keyed.map(({ row }) => row);
    }
    this.refreshFromTop();
  }

  /** @returns {void} */
  refreshFromTop() {
    this.body.replaceChildren();
    this.frame.scrollTop = 0;
    this.refresh();
  }

  /** @returns {void} The filter shows the rows that hold every word, under their ancestors. */
  addFilter() {
    const rows = inPreorder(this.root);
    const opened = new Set(rows.filter((row) => row.open));
    const all = `${rows.length.toLocaleString("en")} rows`;
    const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows" });
    const status = element("output", {}, all);
    this.frame.before(element("div", { className: "tools" }, filter, status));
    filter.addEventListener("input", () => {
      const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
      const matching = rows.filter((row) => {
        row.text = row.text ?? [...row.tr.cells].map(textOf).join(" ").toLowerCase();
        return words.every((word) => row.text?.includes(word));
      });
      this.wanted = new Set(matching);
      for (const row of this.wanted) if (row.parent) this.wanted.add(row.parent);
      for (const row of rows) {
        row.narrowed = words.length > 0 && row.children.some((child) => this.wanted.has(child));
        row.open = words.length > 0 ? row.narrowed : opened.has(row);
      }
      this.root.narrowed = words.length > 0;
      status.value = words.length > 0 ? `${matching.length.toLocaleString("en")} of ${all}` : all;
      this.refreshFromTop();
    });
  }

  /** @returns {void} Up and down move between rows; left and right fold them. */
  addKeys() {
    /** @type {(line: Element | undefined) => HTMLElement | null | undefined} */
    const controlOf = (line) => line?.querySelector(".toggle") ?? line?.querySelector("a.subject, code a, button");
    /** @type {(step: number) => void} */
    const move = (step) => {
      const lines = [...this.body.rows].filter(controlOf);
      controlOf(lines[lines.findIndex((line) => line.contains(document.activeElement)) + step])?.focus();
    };
    /** @type {(open: boolean) => void} */
    const fold = (open) => {
      const row = this.rows.get(document.activeElement?.closest("tr") ?? this.body);
      if (row?.toggle && row.open !== open) this.setOpen(row, open);
      else if (open) move(1);
      else row?.parent?.toggle?.focus();
    };
    onKeys(this.body, {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      ArrowRight: () => fold(true),
      ArrowLeft: () => fold(false),
    });
  }
}
