// What follows from the view: the table's rows, the chosen draw, and where that draw is pictured.
import { inspectedFrames, nearestFirst, works } from "./data.js";
import { inspectedFrame } from "./inspected.js";
import { analysedWork, recordsOf, workWithin } from "./rows.js";
import { chosenFrames, view } from "./view.js";

/** @type {import("./view.js").Key[]} */
export const CHOICE_KEYS = ["frame", "work", "position"];

let latestRange = { frames: "", rows: analysedWork };

export const listsRecords = () => view.scope !== "all";

/** @returns {import("./rows.js").Rows} */
export function listedRows() {
  if (listsRecords()) return recordsOf(view.frame);
  const range = chosenFrames();
  if (latestRange.frames !== view.frames) latestRange = { frames: view.frames, rows: range ? workWithin(range) : analysedWork };
  return latestRange.rows;
}

/** The chosen draw's position in the chosen frame, or -1. Until the user chooses, it is the costliest. */
export function chosenPosition() {
  const records = recordsOf(view.frame);
  if (view.position >= 0 && view.position < records.length) return view.position;
  let costliest = -1;
  for (let row = 0; row < records.length; row++) {
    if (works[view.work] && records.work(row).index !== view.work) continue;
    if (costliest < 0 || (records.time(row) ?? 0) > (records.time(costliest) ?? 0)) costliest = row;
  }
  return costliest;
}

/** @returns {import("./data.js").Work | undefined} */
export function chosenWork() {
  const position = chosenPosition();
  return position < 0 ? works[view.work] : recordsOf(view.frame).work(position);
}

/** The chosen draw's row among the listed ones, or -1. */
export const chosenRow = () => (listsRecords() ? chosenPosition() : (chosenWork()?.index ?? -1));

/** The nearest inspected frame that has the chosen draw, with its executions there; else the nearest of all. */
export function pictured() {
  const exact = inspectedFrame(view.frame)?.draws[chosenPosition()];
  if (exact && (listsRecords() || view.position >= 0)) return { frame: inspectedFrame(view.frame), lit: [exact] };
  const index = chosenWork()?.index;
  const numbers = nearestFirst(inspectedFrames, view.frame);
  for (const number of numbers) {
    const frame = inspectedFrame(number);
    const lit = frame?.draws.filter((draw) => draw.work === index) ?? [];
    if (lit.length) return { frame, lit };
  }
  return { frame: inspectedFrame(numbers[0]), lit: [] };
}
