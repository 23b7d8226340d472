// Questions to the server (routes.h), with their progress and a way to cancel them.
/// <reference path="../../../analyzer/report/page/page.js" />
/// <reference path="../../../analyzer/report/page/table.js" />
/// <reference path="../../../analyzer/report/page/treemap.js" />
/// <reference path="../../../analyzer/report/page/chart.js" />
/// <reference path="../../../analyzer/report/page/dygraphs.d.ts" />
"use strict";

/**
 * @typedef {Record<string, string | number | boolean | string[] | undefined>} Arguments
 * @typedef {{command: string, args: Arguments, ifSeveral?: Question}} Question With one to ask in its place, if it
 *   needs one class and several match.
 * @typedef {{commandLine: string, title: HTMLElement, cards: DocumentFragment}} Answer
 * @typedef {{dump: string, has_values: boolean, show_values: boolean, commands: string[]}} Session
 */

const PROGRESS_MILLISECONDS = 250;
/** The most that the server gives at once. */
const MOST_ROWS = 10000;

/** @type {Session} */
const session = { dump: "", has_values: false, show_values: false, commands: [] };
/** @type {Set<AbortController>} */
const running = new Set();

/** @returns {void} */
function cancelAll() {
  for (const controller of running) controller.abort();
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
async function fetchJson(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw options?.signal?.aborted ? error : new Error("heapsift explore is no longer running.");
  });
  if (!response.ok) throw new Error((await response.text()).trim() || response.statusText);
  return response.json();
}

/**
 * @param {HTMLElement} status
 * @param {number} id
 * @param {AbortController} controller
 * @returns {number} The timer.
 */
function showProgress(status, id, controller) {
  const [phase, bar] = [element("span", {}, "Working"), element("progress")];
  const cancel = element("button", { className: "action", title: "Esc", onclick: () => controller.abort() }, "Cancel");
  status.replaceChildren(element("div", { className: "progress" }, bar, phase, cancel));
  return setInterval(async () => {
    const now = await fetchJson(`api/progress?id=${id}`).catch(() => ({}));
    phase.textContent = now.phase ?? "Working";
    if (now.total > 0) bar.value = now.done / now.total;
    else bar.removeAttribute("value");
  }, PROGRESS_MILLISECONDS);
}

/**
 * @param {Question} question
 * @param {HTMLElement} status Shows the progress, and is then emptied, unless there is a failure to show.
 * @param {() => void} again What its button does after a failure.
 * @returns {Promise<Answer | undefined>} Nothing if it failed or was cancelled.
 */
async function ask({ command, args }, status, again) {
  const id = 1 + Math.floor(Math.random() * 1e9);
  const controller = new AbortController();
  const timer = showProgress(status, id, controller);
  running.add(controller);
  try {
    const options = { method: "POST", body: JSON.stringify(args), signal: controller.signal };
    const reply = await fetchJson(`api/${command}?id=${id}`, options);
    // The renderer has escaped all text from the heap, and the page's policy would run no script in it.
    const cards = element("template", { innerHTML: reply.html }).content;
    status.replaceChildren();
    return { commandLine: reply.command, title: cards.removeChild(select(cards, "h1")), cards };
  } catch (error) {
    const { aborted } = controller.signal;
    const message = element("span", {}, aborted ? "Cancelled." : /** @type {Error} */ (error).message);
    const button = element("button", { className: "action", onclick: again }, "Ask again");
    status.replaceChildren(element("div", { className: aborted ? "cancelled" : "failure" }, message, button));
    message.setAttribute("role", "alert");
    return undefined;
  } finally {
    clearInterval(timer);
    running.delete(controller);
  }
}
