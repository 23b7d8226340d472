// What the report and the explorer both start from. No script puts text from a dump into the page as markup: it
// goes through textContent and attributes, or comes escaped from the C renderer.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function selectAll(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {ParentNode} parent
 * @param {string} selector It must match.
 * @returns {HTMLElement}
 */
function select(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/** @type {(node: Node | null | undefined) => string} */
const textOf = (node) => node?.textContent?.trim() ?? "";

/**
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions By the name of the key.
 * @returns {void}
 */
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!(event.key in actions) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

/** @returns {void} */
function setUpTheme() {
  const root = document.documentElement.dataset;
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (root.theme = preference.matches ? "dark" : "light");
  follow();
  preference.addEventListener("change", follow);
  const button = select(document, "#theme");
  button.hidden = false;
  button.addEventListener("click", () => (root.theme = root.theme === "dark" ? "light" : "dark"));
}

/**
 * Marks one link of a navigation, which on a narrow screen is a strip that scrolls.
 * @param {HTMLElement} navigation
 * @param {HTMLElement | undefined} current
 * @returns {void}
 */
function markCurrent(navigation, current) {
  if (current?.getAttribute("aria-current") === "true") return;
  for (const link of navigation.children) link.setAttribute("aria-current", String(link === current));
  if (current) navigation.scrollLeft = current.offsetLeft - (navigation.clientWidth - current.offsetWidth) / 2;
}
