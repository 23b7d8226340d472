// The parts of views that take input: searches, the SQL console and the fields left out of paths.
"use strict";

/**
 * Goes to a view, or shows it afresh if it is the one in sight.
 * @param {string} place
 * @returns {void}
 */
function go(place) {
  if (place === location.hash) showView(true);
  else location.hash = place;
}

/**
 * @param {string} label
 * @param {string | null} text
 * @param {(text: string | null) => string} placeFor
 * @returns {HTMLElement}
 */
function searchForm(label, text, placeFor) {
  const input = element("input", { type: "search", placeholder: label, ariaLabel: label, value: text ?? "" });
  const search = () => go(placeFor(input.value || null));
  onKeys(input, { Enter: search });
  const button = element("button", { className: "run", onclick: search }, "Search");
  return element("div", { className: "form" }, input, button);
}

/** @returns {Promise<{title: string, query: string}[]>} The recipes of the manual's page on SQL. */
async function readCookbook() {
  const manual = await (await fetch("sql.md")).text();
  const recipes = manual.matchAll(/^### \d+\. (.+)\n[^]*?^```sql\n([^]*?)\n```/gm);
  return [...recipes].map(([, title, query]) => ({ title, query }));
}

/**
 * @param {URLSearchParams} parameters
 * @returns {HTMLElement}
 */
function sqlForm(parameters) {
  const placeholder = "SELECT * FROM objects ORDER BY retained DESC";
  const editor = element("textarea", { rows: 5, placeholder, ariaLabel: "Query", spellcheck: false });
  const run = () => go(placeOf("sql", { query: editor.value.trim() || placeholder }));
  editor.value = parameters.get("query") ?? "";
  editor.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
  const cookbook = element("select", { ariaLabel: "Cookbook" }, new Option("Start from a recipe…", ""));
  cookbook.addEventListener("change", () => (editor.value = cookbook.value || editor.value));
  readCookbook().then((recipes) => cookbook.append(...recipes.map(({ title, query }) => new Option(title, query))));
  const tables = "objects(address, class, shallow, retained, dominator, reachability), refs(source, target, via), " +
    "classes, roots, threads, frames, locals, instances('PATTERN'), entries(address), retained_set(address), " +
    "root_path(address); field(address, 'a.b'), string(address), size(address)";
  return element("div", { className: "form" }, editor,
    element("button", { className: "run", title: "Ctrl+Enter", onclick: run }, "Run"), cookbook,
    element("p", { className: "omitted" }, `Ctrl+Enter runs it. There are ${tables}.`));
}

/**
 * @param {URLSearchParams} parameters
 * @returns {HTMLElement}
 */
function pathsForm(parameters) {
  const [address, all, exclude] = [parameters.get("address"), parameters.get("all"), parameters.getAll("exclude")];
  const here = { address, tab: "paths", all, exclude };
  const every = element("input", { type: "checkbox", checked: Boolean(all) });
  every.addEventListener("change", () => go(placeOf("object", { ...here, all: every.checked ? "yes" : null })));
  const excluded = exclude.map((field) => {
    const href = placeOf("object", { ...here, exclude: exclude.filter((other) => other !== field) });
    return element("a", { href, className: "excluded", title: "Put it back" }, `without ${field} ✕`);
  });
  return element("div", { className: "form" }, element("label", {}, every, " Every independent holder"), ...excluded);
}
