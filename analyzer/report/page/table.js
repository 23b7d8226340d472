// Sorting, filtering and folding. A plain table is a tree whose rows are all at the top.

/**
 * @typedef {object} Row
 * @property {HTMLTableRowElement} [tr] The root has none.
 * @property {Row} [parent]
 * @property {Row[]} children
 * @property {boolean} open
 * @property {string} [text] In lower case, for the filter.
 * @property {HTMLButtonElement} [toggle]
 */

const ROWS_WITHOUT_FILTER = 12;
const ROWS_LEFT_OPEN = 30;

/**
 * @param {HTMLTableElement} table
 * @returns {Row} The root.
 */
function readRows(table) {
  /** @type {Row[]} */
  const ancestors = [{ children: [], open: true }];
  const rows = [...(table.tBodies[0]?.rows ?? [])];
  for (const tr of rows) {
    const depth = Number(tr.dataset.d ?? 0);
    const text = [...tr.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    const row = { tr, text, parent: ancestors[depth], children: [], open: rows.length <= ROWS_LEFT_OPEN };
    row.parent.children.push(row);
    ancestors[depth + 1] = row;
  }
  return ancestors[0];
}

/**
 * A chain of objects may be thousands deep, so this does not recurse.
 * @param {Row} root
 * @returns {Row[]} Every row below it, parents first.
 */
function inPreorder(root) {
  const rows = [];
  for (const pending = [root]; pending.length > 0; ) {
    const row = pending.pop();
    rows.push(row);
    pending.push(...[...row.children].reverse());
  }
  return rows.slice(1);
}

/**
 * Shows the rows that hold every word, under their ancestors; with no words, those under open ancestors.
 * @param {Row} root
 * @param {string[]} words
 * @returns {number} The rows that match.
 */
function showRows(root, words) {
  const rows = inPreorder(root);
  const matching = rows.filter((row) => words.every((word) => row.text.includes(word)));
  const wanted = new Set();
  for (let row of matching) for (; row && !wanted.has(row); row = row.parent) wanted.add(row);
  for (const row of rows) {
    row.tr.hidden = !wanted.has(row) || !row.parent.open || Boolean(row.parent.tr?.hidden);
    row.toggle?.setAttribute("aria-expanded", String(row.open));
  }
  return matching.length;
}

/**
 * Sorts siblings, so that a tree stays a tree.
 * @param {Row} root
 * @param {HTMLTableCellElement} heading
 * @returns {void}
 */
function sortRows(root, heading) {
  const numeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  /** @type {(row: Row) => number | string} */
  const key = ({ tr }) => {
    const cell = tr.cells[heading.cellIndex];
    return numeric ? Number(cell.dataset.v ?? -Infinity) : cell.textContent.toLowerCase();
  };
  const keys = new Map(inPreorder(root).map((row) => [row, key(row)]));
  /** @type {(a: Row, b: Row) => number} */
  const ascending = (a, b) => Number(keys.get(a) > keys.get(b)) - Number(keys.get(a) < keys.get(b));
  for (const row of [root, ...keys.keys()]) row.children.sort(descending ? (a, b) => ascending(b, a) : ascending);
  heading.closest("table").tBodies[0].append(...inPreorder(root).map((row) => row.tr));
}

/**
 * Gives each parent a button. Left and right fold it; up and down move between the buttons.
 * @param {Row} root
 * @param {() => void} refresh
 * @returns {void}
 */
function addToggles(root, refresh) {
  for (const row of inPreorder(root).filter((row) => row.children.length > 0)) {
    const cell = row.tr.querySelector(".branch");
    /** @type {(open: boolean) => void} */
    const setOpen = (open) => {
      row.open = open;
      refresh();
    };
    /** @type {(step: number) => void} */
    const move = (step) => {
      const visible = inPreorder(root).filter((other) => other.toggle && !other.tr.hidden);
      visible[visible.indexOf(row) + step]?.toggle.focus();
    };
    const actions = {
      ArrowRight: () => setOpen(true),
      ArrowLeft: () => (row.open ? setOpen(false) : row.parent.toggle?.focus()),
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
    };
    row.toggle = element("button", { className: "toggle", onclick: () => setOpen(!row.open) });
    row.toggle.setAttribute("aria-label", cell.textContent);
    row.toggle.addEventListener("keydown", (event) => {
      if (!(event.key in actions)) return;
      event.preventDefault();
      actions[event.key]();
    });
    cell.prepend(row.toggle);
  }
}

/**
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function setUpTable(table) {
  const root = readRows(table);
  const rows = inPreorder(root);
  const headings = [...table.tHead.rows[0].cells];
  const filter = element("input", { type: "search", placeholder: "Filter" });
  const status = element("output");
  const refresh = () => {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = showRows(root, words).toLocaleString("en");
    status.value = `${words.length > 0 ? `${matching} of ` : ""}${rows.length.toLocaleString("en")} rows`;
  };

  const [names, weights] = ["name", "weight"].map((role) => headings.findIndex((cell) => role in cell.dataset));
  if (weights >= 0 && rows.length > 0) addTreemap(table.parentElement, root, names, weights);
  for (const heading of rows.length > 1 ? headings : []) {
    const sort = () => sortRows(root, heading);
    heading.replaceChildren(element("button", { textContent: heading.textContent.trim(), onclick: sort }));
  }
  if (rows.length > ROWS_WITHOUT_FILTER) {
    const tools = element("div", { className: "tools" });
    tools.append(filter, status);
    table.parentElement.before(tools);
    filter.setAttribute("aria-label", "Filter the rows");
    // The first branch is the heaviest, and the one that the reader came for.
    for (let row = root, depth = 0; row && depth <= 3; row = row.children[0], depth++) row.open = true;
    const opened = new Set(rows.filter((row) => row.open));
    filter.addEventListener("input", () => {
      for (const row of rows) row.open = filter.value.trim() !== "" || opened.has(row);
      refresh();
    });
  }
  addToggles(root, refresh);
  refresh();
}
