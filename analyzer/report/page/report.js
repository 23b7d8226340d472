// Starts the report's page.
"use strict";

/** @returns {void} */
function setUpNavigation() {
  const navigation = select(document, "nav");
  const entries = selectAll(document, ".card").flatMap((card, index) => {
    const name = textOf(card.querySelector(":scope > h2")) || (index === 0 ? "Summary" : "");
    card.id = `part-${index + 1}`;
    return name ? [{ card, link: element("a", { href: `#${card.id}`, title: name }, name) }] : [];
  });
  if (entries.length < 3) return;
  navigation.append(...entries.map((entry) => entry.link));
  const follow = () => {
    const current = entries.filter(({ card }) => card.getBoundingClientRect().top < 140).pop() ?? entries[0];
    markCurrent(navigation, current.link);
  };
  follow();
  addEventListener("scroll", follow, { passive: true });
}

setUpTheme();
setUpNavigation();
for (const table of document.querySelectorAll("table")) new Table(table).start();
setUpCharts(document.body);
