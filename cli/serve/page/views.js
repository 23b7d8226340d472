// The views: which questions each one asks, given the parameters in its URL.
"use strict";

/**
 * @typedef {(Question | HTMLElement | "" | null | undefined)[]} Parts
 * @typedef {(parameters: URLSearchParams) => Parts} MakeParts
 * @typedef {object} View
 * @property {string} [label] In the navigation, and its title unless it has one.
 * @property {string} [needs] A command without which it is not offered.
 * @property {(parameters: URLSearchParams) => string} [title]
 * @property {MakeParts} [parts]
 * @property {Record<string, {label: string, parts: MakeParts}>} [tabs] The first is the default.
 */

/** These show the heap's contents only if they are asked to. */
const DISCREET_COMMANDS = ["analyze", "overview", "paths", "threads", "loaders", "waste", "diff", "instances"];

/**
 * @param {string} command
 * @param {Record<string, Arguments[string] | null>} [given] Those that are null are left out.
 * @returns {Question}
 */
function question(command, given = {}) {
  const args = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, value ?? undefined]));
  if (session.show_values && DISCREET_COMMANDS.includes(command)) args["show-values"] = true;
  return { command, args };
}

/** @type {(by: string) => MakeParts} */
const histogramBy = (by) => (parameters) =>
  [question("histogram", { by: by === "class" ? null : by, class: parameters.get("class"), top: MOST_ROWS })];

/** @type {(text: string | null) => string} */
const inSql = (text) => `'${(text ?? "").replaceAll("'", "''")}'`;

/** @type {(columns: string, condition: string) => Question} */
const classesWhere = (columns, condition) => question("sql", {
  query: `SELECT ${columns}, name AS class FROM classes WHERE ${condition} ORDER BY retained DESC, name`,
  top: PAGE_ROWS,
});

/** @type {(name: string | null) => Question} Where several loaders define the class, each copy has its own. */
const staticsOf = (name) => ({
  ...question("object", { address: name }),
  ifSeveral: classesWhere("address, loader, instances", `'.' || name GLOB ${inSql(`*.${name}`)}`),
});

/** @type {Record<string, View>} */
const VIEWS = {
  diagnosis: { label: "Diagnosis", parts: () => [question("analyze")] },
  overview: { label: "Overview", needs: "overview", parts: () => [question("overview")] },
  dominators: {
    label: "Dominator tree",
    tabs: {
      objects: { label: "Objects", parts: () => [question("dominators", { top: 50 })] },
      classes: { label: "By class", parts: () => [question("dominators", { by: "class", top: 50 })] },
    },
  },
  histogram: {
    label: "Histogram",
    title: (p) => (p.has("class") ? `Histogram of ${p.get("class")}` : "Histogram"),
    tabs: {
      classes: { label: "Classes", parts: histogramBy("class") },
      packages: { label: "Packages", parts: histogramBy("package") },
      loaders: { label: "Loaders", parts: histogramBy("loader") },
    },
  },
  threads: {
    label: "Threads",
    parts: (p) => [
      searchForm("A name, in which * matches anything", p.get("thread"), (thread) => placeOf("threads", { thread })),
      question("threads", { thread: p.get("thread"), top: 30 }),
    ],
  },
  loaders: { label: "Class loaders", parts: () => [question("loaders", { top: 50 })] },
  waste: { label: "Waste", parts: () => [question("waste")] },
  strings: {
    label: "Strings",
    needs: "strings",
    parts: (p) => [
      searchForm("Text to find in strings", p.get("text"), (text) => placeOf("strings", { text })),
      p.get("text") && question("strings", { text: p.get("text"), top: PAGE_ROWS }),
    ],
  },
  sql: {
    label: "SQL",
    parts: (p) => [sqlForm(p), p.get("query") && question("sql", { query: p.get("query"), top: PAGE_ROWS })],
  },
  growth: { label: "Growth", needs: "diff", parts: () => [question("diff")] },
  gc: { label: "GC log", needs: "gc", parts: () => [question("gc")] },
  find: {
    title: (p) => `Classes with “${p.get("text")}” in their names`,
    parts: (p) => [
      element("p", { className: "shortcuts" }, link(placeOf("strings", { text: p.get("text") }), "Search strings")),
      classesWhere("instances, shallow, retained", `instr(lower(name), lower(${inSql(p.get("text"))}))`),
    ],
  },
  class: {
    title: (p) => p.get("name") ?? "",
    tabs: {
      instances: {
        label: "Instances",
        parts: (p) => {
          const instances = question("instances", { pattern: p.get("name"), top: p.has("field") ? 10 : BRANCH_ROWS });
          // A link to a field does not say whether it is static.
          return [instances, p.has("field") ? staticsOf(p.get("name")) : null];
        },
      },
      statics: { label: "Statics", parts: (p) => [staticsOf(p.get("name"))] },
      paths: { label: "Paths from GC roots", parts: (p) => [question("paths", { class: p.get("name"), top: 10 })] },
      dominators: { label: "Dominated by", parts: (p) => [question("dominators", { of: p.get("name") })] },
      retained: { label: "Retained set", parts: (p) => [question("retained", { class: p.get("name"), top: 50 })] },
    },
  },
  object: {
    title: (p) => p.get("address") ?? "",
    tabs: {
      contents: {
        label: "Inspector",
        parts: (p) => [question("object", { address: p.get("address"), top: BRANCH_ROWS })],
      },
      incoming: {
        label: "Pointed to by",
        parts: (p) => [question("object", { address: p.get("address"), only: "incoming", top: PAGE_ROWS })],
      },
      paths: {
        label: "Paths from GC roots",
        parts: (p) => [
          pathsForm(p),
          question("paths", { address: p.get("address"), all: p.has("all") || null, exclude: p.getAll("exclude") }),
        ],
      },
      tree: { label: "Dominator tree", parts: (p) => [question("dominators", { address: p.get("address"), top: 50 })] },
      retained: { label: "Retained set", parts: (p) => [question("retained", { address: p.get("address"), top: 50 })] },
    },
  },
};
