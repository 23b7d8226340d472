// Shows one question's answer, with the command line that gives the same.
"use strict";

/**
 * @param {string} commandLine
 * @returns {HTMLElement}
 */
function commandBox(commandLine) {
  const code = element("code", {}, commandLine);
  const copy = element("button", { className: "action", title: "Copy the command that gives the same answer" }, "Copy");
  copy.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code);
    copy.textContent = await navigator.clipboard.writeText(commandLine).then(() => "Copied", () => "Selected");
  });
  return element("div", { className: "command" }, code, copy);
}

/**
 * Appends the later pages of an answer's table, so that it can be sorted and filtered.
 * @param {Question} question
 * @param {HTMLTableElement | undefined} table
 * @param {(question: Question) => Promise<Answer | undefined>} askFor
 * @returns {Promise<void>}
 */
async function completeTable({ command, args }, table, askFor) {
  for (let page = table; table && page && restOf(page); ) {
    const answer = await askFor({ command, args: { ...args, skip: table.rows.length - 1 } });
    page = answer && findTable(answer.cards, "table");
    if (page) table.tBodies[0].append(...[...page.rows].slice(1));
    if (page && !restOf(page)) restOf(table)?.remove();
  }
}

/**
 * @param {HTMLElement} place It is in the page.
 * @param {Question} question
 * @param {URLSearchParams} parameters Of the view.
 * @returns {Promise<Answer | undefined>}
 */
async function showAnswer(place, question, parameters) {
  const status = element("div", { className: "status" });
  /** @type {(asked: Question) => Promise<Answer | undefined>} */
  const askFor = (asked) => ask(asked, status, () => showAnswer(place, question, parameters));
  place.prepend(status);
  selectAll(place, ":scope > .status").slice(1).forEach((older) => older.remove());
  const answer = await askFor(question);
  if (!answer) {
    const { ifSeveral } = question;
    return ifSeveral && textOf(status).startsWith("several") ? showAnswer(place, ifSeveral, parameters) : undefined;
  }
  if (question.command === "histogram") await completeTable(question, findTable(answer.cards, "table"), askFor);

  // What a collection holds says more than how it is built.
  const contents = answer.cards.querySelector(".card[data-key=entries], .card[data-key=elements]");
  if (contents && !parameters.has("field")) answer.cards.firstElementChild?.after(contents);
  if (question.command === "threads") answer.cards.querySelector("details")?.setAttribute("open", "");
  linkCards(answer.cards, question, parameters);
  const tables = [...answer.cards.querySelectorAll("table")].map((table) => new GrowingTable(table, question));
  for (const table of tables) table.start();
  // What has no pages is asked for again with more rows.
  for (const rest of selectAll(answer.cards, "p.rest")) {
    const top = Math.min(Math.max(5 * Number(question.args.top ?? 20), 50), MOST_ROWS);
    const more = () => showAnswer(place, { ...question, args: { ...question.args, top } }, parameters);
    if (top === question.args.top) continue;
    rest.replaceChildren(element("button", { className: "more", onclick: more }, textOf(rest)));
  }
  place.replaceChildren(commandBox(answer.commandLine), answer.cards);
  if (place.isConnected) setUpCharts(place);
  const marked = selectAll(place, "tr[data-field]").find((tr) => tr.dataset.field === parameters.get("field"));
  marked?.classList.add("marked");
  marked?.scrollIntoView({ block: "nearest" });
  return answer;
}
