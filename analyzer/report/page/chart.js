// Charts that zoom, drawn by dygraphs in place of the still pictures that html_chart.c writes. Those with the same
// kind of x move together. The library is given numbers only, since it writes its labels as markup.
"use strict";

/**
 * @typedef {{size: number, name: string}} Unit
 * @typedef {{legend: HTMLElement, readout: HTMLElement, points: [number, number][]}} Series
 * @typedef {[number, number]} Extent
 */

const DAY = 86400;
/** More points than this get smaller marks. */
const CROWD = 300;
/** @type {Record<string, Unit[]>} From the smallest up. */
const UNITS = {
  bytes: [" B", " KB", " MB", " GB", " TB"].map((name, power) => ({ size: 1024 ** power, name })),
  seconds: [{ size: 0.001, name: " ms" }, { size: 1, name: " s" }, { size: 60, name: " min" }],
  number: [{ size: 1, name: "" }],
};
const CLOCK_STEPS = [0.001, 0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800,
                     21600, 43200, DAY, 2 * DAY, 7 * DAY, 28 * DAY, 364 * DAY];

/** @type {(kind: string, size: number) => Unit} */
const unitFor = (kind, size) => UNITS[kind].filter((unit) => 2 * unit.size <= size).pop() ?? UNITS[kind][0];

/** @type {(value: number, unit: Unit, digits: number) => string} */
const inUnit = (value, unit, digits) =>
  (value / unit.size).toLocaleString("en", { maximumFractionDigits: digits }) + unit.name;

/**
 * @param {number} seconds Since the JVM's start.
 * @param {number} step What the reader must be able to tell apart.
 * @returns {string} Such as "2 d 3 h 5 min".
 */
function uptimeText(seconds, step) {
  const whole = Math.round(seconds * 1000) / 1000;
  const parts = [[Math.floor(whole / DAY), "d"], [Math.floor((whole % DAY) / 3600), "h"],
                 [Math.floor((whole % 3600) / 60), "min"], [Number((whole % 60).toFixed(step < 1 ? 3 : 0)), "s"]];
  return parts.filter(([count]) => count).map((part) => part.join(" ")).join(" ") || "0";
}

/**
 * @param {Extent} extent
 * @param {number} step
 * @param {number} origin A value on which a tick would stand.
 * @param {(value: number) => string} label
 * @returns {{v: number, label: string}[]}
 */
function ticksOf([low, high], step, origin, label) {
  const first = Math.ceil((low - origin) / step);
  const values = Array.from({ length: Math.floor((high - origin) / step) - first + 1 }, (_, i) => first + i);
  return values.map((count) => origin + count * step).map((v) => ({ v, label: label(v) }));
}

/**
 * @param {string} kind
 * @param {Extent} extent
 * @param {number} most
 * @returns {{v: number, label: string}[]} Round numbers in one unit.
 */
function roundTicks(kind, extent, most) {
  const unit = unitFor(kind, extent[1]);
  const least = (extent[1] - extent[0]) / unit.size / most;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = unit.size * power * ([1, 2, 5].find((leading) => leading * power >= least) ?? 10);
  return ticksOf(extent, step, 0, (value) => inUnit(value, unit, 6));
}

/**
 * @param {(width: number, aboveZero: number) => number} height Of a point's mark.
 * @returns {(plot: DygraphPlot) => void} Rectangles, since tens of thousands of circles are slow.
 */
function plotter(height) {
  return ({ drawingContext, dygraph, color, points }) => {
    const bottom = dygraph.toDomYCoord(0);
    drawingContext.fillStyle = color;
    const size = points.length > CROWD ? 2 : 4;
    for (const { canvasx, canvasy, yval } of points) {
      if (yval !== null) drawingContext.fillRect(canvasx - size / 2, canvasy - 1, size, height(size, bottom - canvasy));
    }
  };
}

/** @type {Record<string, object>} By the class of a series' legend. */
const SERIES_STYLES = {
  line: { strokeWidth: 2 },
  dashed: { strokeWidth: 1.6, strokePattern: [6, 5] },
  dots: { plotter: plotter((width) => width) },
  bars: { plotter: plotter((_, aboveZero) => aboveZero + 1) },
};

/**
 * @param {HTMLElement} legend
 * @returns {Series}
 */
function readSeries(legend) {
  let x = 0;
  /** @type {[number, number][]} */
  const points = (legend.dataset.points ?? "").trim().split(" ").map((pair) => {
    const [step, y] = pair.split(",").map(Number);
    return [(x += step) / 1000, y];
  });
  return { legend, readout: legend.appendChild(element("b")), points };
}

class Chart {
  /**
   * @param {HTMLElement} figure
   * @param {Chart[]} peers The charts that move together, this one among them.
   */
  constructor(figure, peers) {
    this.figure = figure;
    this.peers = peers;
    this.kinds = { x: figure.dataset.x ?? "number", y: figure.dataset.y ?? "number" };
    /** The log's own clock at x = 0, in seconds since 1970; NaN if it has no dates. */
    this.clock = Number(figure.dataset.clock);
    this.series = selectAll(figure, "[data-points]").map(readSeries);
    /** @type {Map<number, (number | null)[]>} */
    const rows = new Map();
    for (const [index, { points }] of this.series.entries()) {
      for (const [x, y] of points) {
        const row = rows.get(x) ?? [x, ...this.series.map(() => null)];
        row[index + 1] = Math.max(y, row[index + 1] ?? y);
        rows.set(x, row);
      }
    }
    this.rows = [...rows.values()].sort((a, b) => Number(a[0]) - Number(b[0]));
    this.place = element("output");
    this.plot = element("div", { className: "plot", tabIndex: 0, ariaLabel: "Plus and minus zoom; arrows pan" });
    /** @type {Dygraph | undefined} */
    this.graph = undefined;
  }

  /** @returns {Extent} Of all the peers' points. */
  whole() {
    const ends = this.peers.flatMap(({ rows }) => [Number(rows[0][0]), Number(rows[rows.length - 1][0])]);
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    const margin = (high - low) / 200 || 1;
    return [Math.max(low - margin, Math.min(low, 0)), high + margin];
  }

  /**
   * @param {number} x
   * @param {number} step
   * @returns {string}
   */
  xText(x, step) {
    if (this.kinds.x !== "seconds") return inUnit(x, unitFor(this.kinds.x, x), this.kinds.x === "number" ? 0 : 1);
    if (isNaN(this.clock)) return uptimeText(x, step);
    return this.dateText(x).slice(0, step < 1 ? 23 : 19);
  }

  /** @param {number} x @returns {string} Such as "2026-03-16 16:44:04.148". */
  dateText(x) {
    return new Date(Math.round((this.clock + x) * 1000)).toISOString().replace("T", " ").slice(0, 23);
  }

  /**
   * @param {Extent} extent
   * @param {number} pixels
   * @returns {{v: number, label: string}[]}
   */
  xTicks(extent, pixels) {
    const most = Math.max(pixels / 80, 3);
    if (this.kinds.x !== "seconds") return roundTicks(this.kinds.x, extent, most);
    const least = (extent[1] - extent[0]) / most;
    const step = CLOCK_STEPS.find((size) => size >= least) ?? least;
    if (isNaN(this.clock)) return ticksOf(extent, step, 0, (x) => uptimeText(x, step));
    return ticksOf(extent, step, -this.clock, (x) => {
      const [day, time] = this.dateText(x).split(" ");
      return time === "00:00:00.000" ? day : time.slice(0, step < 1 ? 12 : step < 60 ? 8 : 5);
    });
  }

  /**
   * Shows the values at x, or else what the chart spans.
   * @param {(number | null)[]} [row]
   * @returns {void}
   */
  read(row) {
    const [low, high] = this.graph?.xAxisRange() ?? this.whole();
    const zone = isNaN(this.clock) ? "" : ` ${this.figure.dataset.zone}`;
    const since = row && zone ? `, after ${uptimeText(Number(row[0]), 1)}` : "";
    const step = (high - low) / 100;
    const place = row ? this.xText(Number(row[0]), step) : `${this.xText(low, step)} to ${this.xText(high, step)}`;
    this.place.value = place + zone + since;
    for (const [index, { readout }] of this.series.entries()) {
      const y = row?.[index + 1];
      readout.textContent = y == null ? "" : ` ${inUnit(y, unitFor(this.kinds.y, y), 1)}`;
    }
  }

  /**
   * @param {Extent} extent It is moved to lie within the data.
   * @returns {void}
   */
  show([low, high]) {
    const [first, last] = this.whole();
    const length = Math.min(Math.max(high - low, 0.01), last - first);
    const start = Math.min(Math.max(low, first), last - length);
    for (const peer of this.peers) peer.graph?.updateOptions({ dateWindow: [start, start + length] });
  }

  /**
   * @param {number} scale Of the length shown.
   * @param {number} shift As a share of that length.
   * @returns {void}
   */
  move(scale, shift) {
    const [low, high] = this.graph?.xAxisRange() ?? this.whole();
    const middle = (low + high) / 2 + (high - low) * shift;
    this.show([middle - ((high - low) * scale) / 2, middle + ((high - low) * scale) / 2]);
  }

  /** @returns {void} */
  addControls() {
    /** @type {[string, string, string, () => void][]} */
    const controls = [
      ["ArrowLeft", "←", "Earlier", () => this.move(1, -0.25)],
      ["ArrowRight", "→", "Later", () => this.move(1, 0.25)],
      ["+", "+", "Zoom in", () => this.move(0.5, 0)],
      ["-", "−", "Zoom out", () => this.move(2, 0)],
      ["Escape", "All", "Show all", () => this.show(this.whole())],
    ];
    const buttons = controls.map(([, text, title, onclick]) =>
      element("button", { title, ariaLabel: title, onclick }, text));
    const hint = element("span", {}, "Drag to zoom");
    const tools = element("div", { className: "tools" }, this.place, hint, ...buttons);
    select(this.figure, "svg").replaceWith(tools, this.plot);
    onKeys(this.figure, Object.fromEntries(controls.map(([key, , , action]) => [key, action])));
    this.plot.addEventListener("dblclick", () => this.show(this.whole()));
  }

  /** @returns {void} */
  draw() {
    const labels = this.series.map((_, index) => `series ${index}`);
    const styles = this.series.map(({ legend }) => SERIES_STYLES[legend.classList[0]]);
    const grey = "rgba(128, 138, 156, 0.25)";
    const { mousedown, willDestroyContextMyself } = Dygraph.defaultInteractionModel;
    this.graph = new Dygraph(this.plot, this.rows, {
      labels: ["x", ...labels],
      colors: this.series.map(({ legend }) => getComputedStyle(legend).getPropertyValue("--colour").trim()),
      series: Object.fromEntries(labels.map((label, index) => [label, styles[index]])),
      dateWindow: this.whole(),
      connectSeparatedPoints: true,
      includeZero: true,
      axisLabelFontSize: 11,
      axisLineColor: grey,
      gridLineColor: grey,
      gridLineWidth: 1,
      // A finger scrolls the page, and has the buttons for the rest.
      interactionModel: { mousedown, willDestroyContextMyself },
      axes: {
        x: { drawGrid: false, axisLabelWidth: 90,
             ticker: (/** @type {number[]} */ ...[low, high, pixels]) => this.xTicks([low, high], pixels) },
        y: { axisLabelWidth: 52,
             ticker: (/** @type {number[]} */ ...[low, high]) => roundTicks(this.kinds.y, [low, high], 6) },
      },
      zoomCallback: (/** @type {number[]} */ ...[low, high]) => this.show([low, high]),
      drawCallback: () => this.read(),
      highlightCallback: (/** @type {number[]} */ ...[, , , index]) => this.read(this.rows[index]),
      unhighlightCallback: () => this.read(),
    });
    new ResizeObserver(() => this.plot.clientWidth > 0 && this.graph?.resize()).observe(this.plot);
  }
}

/**
 * @param {HTMLElement} parent It must be in the page.
 * @returns {void}
 */
function setUpCharts(parent) {
  // A page without charts has no library, and neither has a build on a system that lacks it.
  if (typeof Dygraph === "undefined") return;
  Dygraph.PLUGINS = [Dygraph.Plugins.Axes, Dygraph.Plugins.Grid];
  /** @type {Record<string, Chart[]>} */
  const groups = {};
  for (const figure of selectAll(parent, ".chart")) {
    const peers = (groups[figure.dataset.x ?? ""] = groups[figure.dataset.x ?? ""] ?? []);
    peers.push(new Chart(figure, peers));
  }
  for (const chart of Object.values(groups).flat()) {
    chart.addControls();
    chart.draw();
  }
}
