// Starts the explorer, and shows the view that the URL names.
"use strict";

/** @typedef {{page: HTMLElement, scrolls: [Element, number][], focus: Element | null}} Visit */

const VISITS_KEPT = 30;
/** @type {Map<string, Visit>} Views that were left, so that Back finds the branches open and the place kept. */
const visits = new Map();
let shownPlace = "";

/** @returns {void} */
function leaveView() {
  const page = document.querySelector("main > div");
  visits.delete(shownPlace);
  if (page instanceof HTMLElement && !page.querySelector(".status")) {
    /** @type {[Element, number][]} */
    const scrolls = [document.documentElement, ...selectAll(page, ".table")].map((part) => [part, part.scrollTop]);
    visits.set(shownPlace, { page, scrolls, focus: page.querySelector(":focus") });
  }
  if (visits.size > VISITS_KEPT) visits.delete([...visits.keys()][0]);
  cancelAll();
}

/**
 * @param {string} name Of the view.
 * @param {URLSearchParams} parameters
 * @param {string} current
 * @returns {HTMLElement}
 */
function makeTabs(name, parameters, current) {
  const subject = Object.fromEntries(["address", "name", "class"].map((key) => [key, parameters.get(key)]));
  const links = Object.entries(VIEWS[name].tabs ?? {}).map(([tab, { label }], index) => {
    const made = link(placeOf(name, { ...subject, tab: index ? tab : null }), label);
    made.setAttribute("aria-current", String(tab === current));
    return made;
  });
  return element("div", { className: "tabs" }, ...links);
}

/**
 * An object's page is named by the first answer about it.
 * @param {HTMLElement} title
 * @param {Answer | undefined} answer
 * @returns {void}
 */
function nameObject(title, answer) {
  const name = textOf(answer?.title).match(/^(?:What holds |Retained by )?(.* at 0x[0-9a-f]+)$/)?.[1];
  if (!name) return;
  title.textContent = name;
  linkWords(title);
  if (title.isConnected) document.title = `${name} · heapsift`;
}

/**
 * @param {HTMLElement} page
 * @param {string} name Of the view.
 * @param {URLSearchParams} parameters
 * @returns {void}
 */
function fillView(page, name, parameters) {
  const view = VIEWS[name];
  const title = element("h1", { tabIndex: -1 }, view.title?.(parameters) ?? view.label ?? "");
  const tabs = Object.entries(view.tabs ?? {});
  const [tab, content] = tabs.find(([key]) => key === parameters.get("tab")) ?? tabs[0] ?? ["", view];
  title.classList.toggle("code", name === "object" || name === "class");
  page.append(title, tab && makeTabs(name, parameters, tab));
  for (const part of content.parts(parameters)) {
    if (part instanceof HTMLElement) page.append(part);
    else if (part) {
      const shown = showAnswer(page.appendChild(element("div", { className: "answer" })), part, parameters);
      if (name === "object") shown.then((answer) => nameObject(title, answer));
    }
  }
  (selectAll(page, "textarea, .form:last-child [type=search]")[0] ?? title).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/**
 * @param {boolean} afresh
 * @returns {void}
 */
function showView(afresh) {
  leaveView();
  if (afresh) visits.clear();
  shownPlace = location.hash;
  const [, asked, search] = shownPlace.match(/^#?([^?]*)(.*)/) ?? [];
  const name = Object.keys(VIEWS).includes(asked) ? asked : "diagnosis";
  const visit = visits.get(shownPlace);
  const page = visit?.page ?? element("div");
  select(document, "main").replaceChildren(page);
  if (visit) {
    (visit.focus instanceof HTMLElement ? visit.focus : select(page, "h1")).focus({ preventScroll: true });
    for (const [part, top] of visit.scrolls) part.scrollTop = top;
  } else {
    fillView(page, name, new URLSearchParams(search));
  }
  document.title = `${textOf(select(page, "h1"))} · heapsift`;
  markCurrent(select(document, "nav"), selectAll(document, `nav a[href="#${name}"]`)[0]);
}

/** @returns {void} */
function setUpHeader() {
  Object.assign(select(document, "#dump"), { textContent: session.dump.split("/").pop(), title: session.dump });
  const find = /** @type {HTMLInputElement} */ (select(document, "#find"));
  onKeys(find, {
    Enter: () => {
      const text = find.value.trim();
      if (text) go(ADDRESS.test(text) ? placeOf("object", { address: text }) : placeOf("find", { text }));
    },
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) cancelAll();
    if (event.key !== "/" || document.activeElement?.matches("textarea, input[type=search]")) return;
    event.preventDefault();
    find.select();
  });

  const values = /** @type {HTMLInputElement} */ (select(document, "#values input"));
  select(document, "#values").hidden = session.show_values || !session.has_values;
  values.checked = sessionStorage.getItem(location.pathname) === "values";
  session.show_values = session.show_values || values.checked;
  values.addEventListener("change", () => {
    session.show_values = values.checked;
    sessionStorage.setItem(location.pathname, values.checked ? "values" : "");
    showView(true);
  });
}

/** @returns {Promise<void>} */
async function start() {
  setUpTheme();
  Object.assign(session, await fetchJson("api/session"));
  setUpHeader();
  for (const [name, { label, needs }] of Object.entries(VIEWS)) {
    if (label && (!needs || session.commands.includes(needs))) select(document, "nav").append(link(`#${name}`, label));
  }
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => showView(false));
  showView(false);
}

start();
