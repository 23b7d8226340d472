// The part of dygraphs 2 that chart.js uses.

interface DygraphPlot {
  drawingContext: CanvasRenderingContext2D;
  dygraph: Dygraph;
  color: string;
  points: { canvasx: number; canvasy: number; yval: number | null }[];
}

declare class Dygraph {
  constructor(container: HTMLElement, rows: (number | null)[][], options: object);
  updateOptions(options: object): void;
  xAxisRange(): [number, number];
  toDomYCoord(y: number): number;
  resize(): void;
  static PLUGINS: unknown[];
  static Plugins: Record<string, unknown>;
  static defaultInteractionModel: Record<string, unknown>;
}
