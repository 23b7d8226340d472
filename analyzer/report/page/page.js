// The theme and the navigation. The scripts put text from a dump into the page only through textContent and
// attributes, never as markup.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/** @returns {void} */
function setUpTheme() {
  const root = document.documentElement.dataset;
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (root.theme = preference.matches ? "dark" : "light");
  follow();
  preference.addEventListener("change", follow);
  const button = document.getElementById("theme");
  button.hidden = false;
  button.addEventListener("click", () => (root.theme = root.theme === "dark" ? "light" : "dark"));
}

/** @returns {void} */
function setUpNavigation() {
  const entries = [];
  for (const [index, card] of document.querySelectorAll(".card").entries()) {
    const name = card.querySelector(":scope > h2")?.textContent ?? (index === 0 ? "Summary" : "");
    card.id = `part-${index + 1}`;
    if (name) entries.push({ card, link: element("a", { href: `#${card.id}`, textContent: name, title: name }) });
  }
  if (entries.length < 3) return;
  document.querySelector("nav").append(...entries.map((entry) => entry.link));
  const markCurrent = () => {
    const current = entries.filter(({ card }) => card.getBoundingClientRect().top < 120).pop() ?? entries[0];
    for (const entry of entries) entry.link.setAttribute("aria-current", String(entry === current));
  };
  markCurrent();
  addEventListener("scroll", markCurrent, { passive: true });
}

setUpTheme();
setUpNavigation();
addEventListener("DOMContentLoaded", () => document.querySelectorAll("table").forEach(setUpTable));
