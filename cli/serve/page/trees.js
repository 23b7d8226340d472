// Tables whose rows come a page at a time, and trees whose branches load as they are opened.
"use strict";

/**
 * @typedef {object} Branches How a tree grows.
 * @property {(tr: HTMLTableRowElement) => boolean} opens Whether the row may have children.
 * @property {(address: string) => Question} question The one that has them.
 * @property {(cards: DocumentFragment) => HTMLTableElement | undefined} table Which table of its answer does.
 */

const PAGE_ROWS = 100;
const BRANCH_ROWS = 25;
const MOST_WRAPPERS = 8;
const OBJECT_COLUMNS = ["Name", "Address", "Retained", "Value"];
/** @type {Record<string, string>} Fields, elements, entries and references fit in the same columns. */
const SAME_COLUMN = { Index: "Name", Key: "Name", Through: "Name", "Value's address": "Address", Object: "Value" };
/** @type {Record<string, string>} By a table's key, how to ask `object` for that table alone. */
const OBJECT_LISTS = { entries: "contents", elements: "contents", references_in: "incoming" };
const OWN_FIELDS = ["Fields", "Statics"];
const ADDRESS_COLUMN = /^(\w*address|dominator|source|target|super|loader|thread)$/i;
const PAGED_COMMANDS = ["histogram", "dominators", "instances", "strings", "sql"];

/** @type {(cards: ParentNode, selector: string) => HTMLTableElement | undefined} */
const findTable = (cards, selector) => /** @type {HTMLTableElement | undefined} */ (selectAll(cards, selector)[0]);

/** @type {(table: HTMLTableElement) => string} */
const headingOf = (table) => textOf(table.parentElement?.previousElementSibling);

/** @type {(tr: HTMLTableRowElement, column: string) => number} */
const bytesIn = (tr, column) => Number(tr.dataset[column]);

/** @type {Record<string, Branches>} */
const BRANCHES = {
  dominated: {
    opens: (tr) => bytesIn(tr, "retained") > bytesIn(tr, "shallow"),
    question: (address) => ({ command: "dominators", args: { address, top: BRANCH_ROWS } }),
    table: (cards) => findTable(cards, "table"),
  },
  outgoing: {
    // A string or a box is not set as code, and has nothing more to show.
    opens: (tr) => Boolean(tr.cells[3].querySelector("code")),
    question: (address) => ({ command: "object", args: { address, top: BRANCH_ROWS } }),
    table: (cards) => findTable(cards, "table[data-key=entries], table[data-key=elements]") ??
      [...cards.querySelectorAll("table")].find((table) => OWN_FIELDS.includes(headingOf(table))),
  },
  incoming: {
    opens: () => true,
    question: (address) => ({ command: "object", args: { address, top: BRANCH_ROWS, only: "incoming" } }),
    table: (cards) => findTable(cards, "table[data-key=references_in]"),
  },
};

/**
 * Gives the table the columns of OBJECT_COLUMNS, with the first one as its tree.
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function reshapeObjects(table) {
  const labels = [...table.rows[0].cells].map(textOf).map((label) => SAME_COLUMN[label] ?? label);
  for (const [index, tr] of [...table.rows].entries()) {
    const cells = OBJECT_COLUMNS.map((label) => tr.cells[labels.indexOf(label)] ?? element(index ? "td" : "th"));
    const [name, address, retained] = cells;
    tr.replaceChildren(...cells);
    address.className = retained.className = "number";
    name.className = index ? "branch" : "";
    if (index === 0) [address.textContent, retained.textContent] = OBJECT_COLUMNS.slice(1);
    if (name.dataset.v) name.textContent = `[${name.dataset.v}]`;
    else if (!textOf(name)) name.append(element("i", {}, simpleName(tr.dataset.class ?? "")));
    delete name.dataset.v;
  }
}

/**
 * SQL has addresses as plain integers, so they are known by the names of their columns.
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function reshapeResults(table) {
  const columns = [...table.rows[0].cells].filter((th) => ADDRESS_COLUMN.test(textOf(th)));
  for (const cell of [...table.rows].flatMap((tr) => columns.map((th) => tr.cells[th.cellIndex]))) {
    if (!/^-?\d+$/.test(cell.dataset.v ?? "")) continue;
    const digits = BigInt.asUintN(64, BigInt(textOf(cell))).toString(16);
    cell.replaceChildren(element("code", { className: "hex" }, `0x${digits}`));
  }
}

/**
 * Puts each object's field before its class, and keeps its sizes where `opens` finds them.
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function reshapeDominators(table) {
  const keys = [...table.rows[0].cells].map((th) => th.dataset.key);
  for (const tr of table.rows) {
    for (const key of ["shallow", "retained"]) tr.dataset[key] = tr.cells[keys.indexOf(key)].dataset.v ?? "";
    tr.cells[keys.indexOf("via")]?.remove();
    const field = element("code", { className: "by" }, `${tr.dataset.via} → `);
    if (tr.dataset.via) tr.querySelector(".branch")?.prepend(field);
  }
}

/** @type {(table: HTMLTableElement) => Element | undefined} What says that it is cut. */
const restOf = (table) => [table.parentElement?.nextElementSibling].find((next) => next?.matches(".rest")) ?? undefined;

/**
 * @param {Question} question
 * @param {HTMLTableElement} table One of its answer's.
 * @returns {Question | undefined} The question for more of that table, but for where to start.
 */
function pageQuestion({ command, args }, table) {
  const only = OBJECT_LISTS[table.dataset.key ?? ""];
  if (command === "object") return only ? { command, args: { ...args, only } } : undefined;
  return PAGED_COMMANDS.includes(command) && table.dataset.key === "rows" && !args.of ? { command, args } : undefined;
}

/**
 * @param {Question} question
 * @param {HTMLTableElement} table One of its answer's.
 * @returns {{kind: string, reshape?: (table: HTMLTableElement) => void, branches?: Branches}}
 */
function kindOf({ command, args }, table) {
  if (command === "sql") return { kind: "results", reshape: reshapeResults };
  if (command === "dominators" && !args.by && !args.of) {
    return { kind: "dominated", reshape: reshapeDominators, branches: BRANCHES.dominated };
  }
  if (command !== "object" && command !== "instances") return { kind: "figures" };
  const branches = table.dataset.key === "references_in" ? BRANCHES.incoming : BRANCHES.outgoing;
  return { kind: "objects", reshape: reshapeObjects, branches };
}

class GrowingTable extends Table {
  /**
   * @param {HTMLTableElement} table
   * @param {Question} question The one that it answers.
   */
  constructor(table, question) {
    const { kind, reshape, branches } = kindOf(question, table);
    reshape?.(table);
    super(table);
    this.reshape = reshape;
    this.branches = branches;
    this.onShow = (/** @type {Row} */ row) => linkRow(row.tr, this.headings);
    this.linkOf = (/** @type {Row} */ row) => link(placeOf("object", { address: addressOf(row.tr) }), "Inspect");
    this.isWhole = !this.branches && !restOf(table);
    if (this.isWhole) this.mostShown = PAGE_ROWS;
    this.frame.classList.toggle("growing", !this.isWhole);
    this.frame.classList.add(kind);
    this.prepare(this.root, [...this.rows.values()], table, question);
  }

  /**
   * In a dominator tree it goes on through the objects that only wrap another, to where the memory divides.
   * @param {Row} row
   * @param {boolean} open
   * @returns {Promise<void>}
   */
  async setOpen(row, open) {
    await super.setOpen(row, open);
    for (let left = MOST_WRAPPERS; left > 0 && row.open && this.branches === BRANCHES.dominated; left--) {
      const [first] = row.children;
      if (!first?.toggle || bytesIn(first.tr, "retained") < 0.9 * bytesIn(row.tr, "retained")) return;
      await super.setOpen((row = first), true);
    }
  }

  /**
   * Readies new rows to be opened, and offers the page after them.
   * @param {Row} parent
   * @param {Row[]} rows
   * @param {HTMLTableElement} source The table that they came in.
   * @param {Question} question
   * @returns {void}
   */
  prepare(parent, rows, source, question) {
    const { branches } = this;
    for (const row of rows) {
      const address = addressOf(row.tr);
      if (!address || !branches?.opens(row.tr)) continue;
      row.load = () => this.load(row, branches.question(address), branches.table);
    }
    const [rest, next] = [restOf(source), pageQuestion(question, source)];
    parent.footer = undefined;
    if (!rest || !next) return;
    const args = { ...next.args, skip: parent.children.length, top: PAGE_ROWS };
    const pick = (/** @type {DocumentFragment} */ cards) => findTable(cards, `table[data-key=${source.dataset.key}]`);
    const more = async () => {
      const before = parent.children.length;
      await this.load(parent, { command: next.command, args }, pick);
      parent.children[before]?.tr.querySelector("a")?.focus({ preventScroll: true });
    };
    this.setFooter(parent).append(element("button", { className: "more", onclick: more }, textOf(rest)));
    rest.remove();
  }

  /**
   * @param {Row} parent
   * @returns {HTMLElement} An empty cell after its children.
   */
  setFooter(parent) {
    const cell = element("td", { colSpan: this.headings.length });
    parent.footer = element("tr", { className: "footer" }, cell);
    // A tree's names come first or last, and its footer lines up with them.
    const before = this.headings.findIndex((_, i) => parent.tr.cells[i]?.matches(".branch"));
    if (before > 0) parent.footer.prepend(element("td", { colSpan: before }));
    cell.colSpan -= Math.max(before, 0);
    cell.className = this.branches ? "branch" : "";
    parent.footer.style.setProperty("--d", String(Math.min(parent.depth + 1, DEEPEST_INDENT)));
    return cell;
  }

  /**
   * @param {Row} parent
   * @param {Question} question
   * @param {(cards: DocumentFragment) => HTMLTableElement | undefined} pick
   * @returns {Promise<void>}
   */
  async load(parent, question, pick) {
    // The arrow stays while the children come, and nothing asks for them twice.
    if (parent.parent) this.lineOf(parent);
    parent.load = undefined;
    const status = this.setFooter(parent);
    const coming = ask(question, status, () => this.load(parent, question, pick));
    this.refresh();
    const answer = await coming;
    if (!answer) {
      // The treemap asked, so nobody sees the failure, and opening the row should ask again.
      if (!parent.open) parent.load = () => this.load(parent, question, pick);
      return;
    }
    const source = pick(answer.cards);
    if (source) {
      this.reshape?.(source);
      this.prepare(parent, this.add(parent, [...source.rows].slice(1)), source, question);
    } else {
      status.append(element("span", { className: "omitted" }, "nothing"));
    }
    this.refresh();
  }
}
