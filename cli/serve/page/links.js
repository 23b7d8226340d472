// Turns the classes, objects, fields and threads in an answer into links. A link's target is always a view of
// this page, with the heap's text as an encoded parameter.
"use strict";

const ADDRESS = /^0x[0-9a-f]+$/i;
const CLASS = /(?:[a-z_][\w$]*\.)*[A-Z$][\w$]*(?:[/+]0x[0-9a-f]+|\/\d+)?(?:\[\])*|[a-z]+(?:\[\])+/.source;
const NAME = `(${CLASS})(?:\\.([\\w$<>]+))?`;
const WHOLE_NAME = new RegExp(`^${NAME}(?:\\(\\))?$`);
// Quotes hold a thread's name or a key, and parentheses a source file.
const WORDS = new RegExp(`"[^"]*"|\\([^)]*\\)|(?<![\\w$.-])(?:(0x[0-9a-f]+)|${NAME})`, "g");
const FIELD_STEP = new RegExp(`^(?:static )?((?:${CLASS})\\.[\\w$]+)`);
/** The columns that describe the object at a row's address. */
const SUBJECTS = ["Object", "Objects", "Value", "Text", "Loader", "Frame or local"];

/**
 * @param {string} view
 * @param {Record<string, string | string[] | null | undefined>} [parameters]
 * @returns {string}
 */
function placeOf(view, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]));
  return `#${view}${pairs.length > 0 ? "?" : ""}${new URLSearchParams(pairs)}`;
}

/** @type {(href: string, ...children: (Node | string)[]) => HTMLAnchorElement} */
const link = (href, ...children) => element("a", { href }, ...children);

/** @type {(parent: Element, href: string) => HTMLAnchorElement} */
const linkWhole = (parent, href) => parent.appendChild(link(href, ...parent.childNodes));

/**
 * @param {string} text
 * @returns {(Node | string)[]} With its package dimmed.
 */
function dimmed(text) {
  const [prefix] = text.match(/^(?:[a-z][a-z\d_]*\.)*/) ?? [""];
  return [element("i", {}, prefix), text.slice(prefix.length)];
}

/**
 * Links each class, member and address in the element's text.
 * @param {HTMLElement} parent
 * @returns {void}
 */
function linkWords(parent) {
  const text = parent.textContent ?? "";
  // Code has only the simple name of a class, where what is around it often has the whole.
  const around = /** @type {HTMLElement | null} */ (parent.closest("[data-owner], [data-class]"))?.dataset ?? {};
  const known = [around.owner, around.field].map((name) => name?.replace(/\.[^.]*$/, "")).concat(around.class);
  const parts = [];
  let end = 0;
  for (const { 0: word, 1: address, 2: simple, 3: field, index = 0 } of text.matchAll(WORDS)) {
    if (!address && !/[a-z]/.test(simple ?? "")) continue;
    // A lambda's class has a number after this, which reports leave out.
    const name = (known.find((whole) => whole?.endsWith(`.${simple}`)) ?? simple)?.replace(/\$\$Lambda$/, "$&*");
    const href = address ? placeOf("object", { address }) : placeOf("class", { name, field });
    parts.push(text.slice(end, index), link(href, ...dimmed(word)));
    end = index + word.length;
  }
  if (end > 0) parent.replaceChildren(...parts, text.slice(end));
}

/**
 * @param {HTMLTableRowElement} tr
 * @returns {string | undefined}
 */
function addressOf(tr) {
  return tr.querySelector(".hex")?.textContent ?? undefined;
}

/**
 * @param {HTMLTableRowElement} tr
 * @param {HTMLTableCellElement[]} headings
 * @returns {void}
 */
function linkRow(tr, headings) {
  const address = addressOf(tr);
  const labels = headings.map(textOf);
  const cells = [...tr.cells];
  const subject = address && cells.find((cell, i) => SUBJECTS.includes(labels[i]) && !cell.dataset.v);
  for (const [i, cell] of cells.entries()) {
    const text = textOf(cell);
    const code = cell.querySelector("code");
    if (cell === subject) {
      linkWhole(cell, placeOf("object", { address })).className = "subject";
    } else if (ADDRESS.test(text) && !cell.matches(".branch")) {
      const made = linkWhole(cell, placeOf("object", { address: text }));
      if (subject) made.tabIndex = -1;
      else made.className = "subject";
    } else if (i === 0 && cell.matches(".branch")) {
      // A field's name leads to its value, and a map's key to itself.
      const { key_address: key } = tr.dataset;
      if (key || address) linkWhole(cell, placeOf("object", { address: key ?? address })).tabIndex = key ? 0 : -1;
    } else if (labels[i] === "Package") {
      if (!text.includes(" ")) linkWhole(cell, placeOf("histogram", { class: `${text}.*` })).className = "subject";
    } else if (headings[i].dataset.key === "class" && !text.includes(" ") && text !== "-") {
      linkWhole(cell, placeOf("class", { name: text })).className = "subject";
    } else if (code) {
      linkWords(code);
    }
  }
}

/**
 * Each step leads to its object, its field to the object that has it, and a button asks what holds the chain's
 * end without that field.
 * @param {HTMLElement} chain
 * @param {URLSearchParams} parameters Of the view.
 * @returns {void}
 */
function linkChain(chain, parameters) {
  const steps = selectAll(chain, "li");
  const addresses = steps.map((step) => textOf(step.querySelector(".hex")));
  const end = parameters.get("address") ?? addresses[addresses.length - 1];
  for (const [i, step] of steps.entries()) {
    const [via, type, hex] = [".via code", ".type code", ".hex"].map((part) => selectAll(step, part).pop());
    const field = textOf(via).match(FIELD_STEP)?.[1];
    const object = placeOf("object", { address: addresses[i] });
    if (hex) linkWhole(hex, object).tabIndex = -1;
    if (type) linkWhole(type, hex ? object : placeOf("class", { name: textOf(type) })).className = "subject";
    if (!via) continue;
    if (textOf(via).startsWith('thread "')) linkWhole(via, placeOf("threads", { thread: addresses[i] }));
    else if (field && addresses[i - 1]) {
      linkWhole(via, placeOf("object", { address: addresses[i - 1], field: field.split(".").pop() }));
    } else linkWords(via);
    if (!field || !end) continue;
    const exclude = [...parameters.getAll("exclude"), field];
    const cut = link(placeOf("object", { address: end, tab: "paths", all: parameters.get("all"), exclude }), "exclude");
    via.after(Object.assign(cut, { className: "exclude", title: `What would still hold it without ${field}?` }));
  }
}

/**
 * @param {HTMLElement} part A card or item about one object or thread.
 * @param {boolean} isThread
 * @returns {void}
 */
function addShortcuts(part, isThread) {
  const { address } = part.dataset;
  const links = isThread
    ? [link(placeOf("threads", { thread: address }), "Every frame and local"),
       link(placeOf("object", { address }), "The Thread object")]
    : [link(placeOf("object", { address }), "Look inside"),
       link(placeOf("object", { address, tab: "paths", all: "yes" }), "Every holder"),
       link(placeOf("object", { address, tab: "tree" }), "What it retains")];
  part.querySelector("summary, h2, .name")?.after(element("p", { className: "shortcuts" }, ...links));
}

/**
 * Links all but tables, whose rows are linked as they are shown.
 * @param {DocumentFragment} cards
 * @param {Question} question
 * @param {URLSearchParams} parameters Of the view.
 * @returns {void}
 */
function linkCards(cards, question, parameters) {
  for (const chain of selectAll(cards, ".chain")) linkChain(chain, parameters);
  for (const code of selectAll(cards, "dd code")) linkWords(code);
  for (const chip of selectAll(cards, ".chip")) {
    if (WHOLE_NAME.test(textOf(chip)) || ADDRESS.test(textOf(chip))) linkWords(chip);
  }
  for (const stack of selectAll(cards, "pre")) if (textOf(stack).startsWith("at ")) linkWords(stack);
  for (const part of selectAll(cards, ".card[data-address], .item[data-address]")) {
    addShortcuts(part, question.command === "threads" || part.dataset.key === "oom_thread");
  }
}
