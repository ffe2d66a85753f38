// The table's columns: what names a draw and what explains its cost come first, so that they fit any window.
import { columnIndex, summary, works } from "./data.js";
import { counterWords, flagWords, passWords, workWords } from "./words.js";

/**
 * @typedef {object} TableColumn
 * @property {string} id
 * @property {string} title
 * @property {string} [description]
 * @property {string} [unit]
 * @property {(row: number) => number | null} [figure]
 * @property {(row: number) => string} [text]
 */

const MAIN_COUNTERS = ["fs.invocations", "vs.invocations", "mesh.invocations", "cs.invocations"];
const isTimed = works.some((work) => work.time);
const hasTrends = works.some((work) => work.trend.length > 1);
const hasPasses = works.some((work) => work.pass || work.passName);

/**
 * Counters, with the time for each fragment and vertex after the main ones.
 * @type {(rows: import("./rows.js").Rows) => [TableColumn[], TableColumn[]]}
 */
export function counterColumns(rows) {
  const counters = summary.columns.flatMap(({ id, description, unit, shown }, index) => {
    /** @param {number} row */
    const figure = (row) => rows.value(row, index);
    return shown ? [{ id, title: counterWords(id), description, unit, figure }] : [];
  });
  const rates = [["fragment", "fs.invocations"], ["vertex", "vs.invocations"]].flatMap(([noun, id]) => {
    const index = columnIndex(id);
    /** @param {number} row */
    const figure = (row) => {
      const [time, runs] = [rows.time(row), rows.value(row, index)];
      return time && runs ? time / runs : null;
    };
    const description = `All of its time, divided by ${id}.`;
    const isShown = isTimed && summary.columns[index]?.shown;
    return isShown ? [{ id: `per-${noun}`, title: `time per ${noun}`, description, unit: "ns", figure }] : [];
  });
  const main = MAIN_COUNTERS.flatMap((id) => counters.filter((counter) => counter.id === id));
  return [[...main, ...rates], counters.filter(({ id }) => !MAIN_COUNTERS.includes(id))];
}

/** @type {(rows: import("./rows.js").Rows, areRecords: boolean) => TableColumn[]} */
export function tableColumns(rows, areRecords) {
  const [[first, ...main], others] = counterColumns(rows);
  /** @type {(TableColumn | false | undefined)[]} */
  const columns = [
    areRecords
      ? { id: "position", title: "#", description: "Its position in the frame.", figure: (row) => row }
      : { id: "count", title: "count", figure: rows.count },
    isTimed && { id: "gpu.time", title: "GPU time", unit: "ns", figure: rows.time },
    { id: "work", title: "draw or other work", text: (row) => workWords(rows.work(row)) },
    first,
    hasTrends && { id: "trend", title: "over time", description: "Its time across the analysed frames, from 0 to its most." },
    ...main,
    hasPasses && { id: "pass", title: "pass", text: (row) => passWords(rows.pass(row), rows.work(row).passName) },
    ...others,
    { id: "status", title: "flags", text: (row) => flagWords(rows.status(row)) },
  ];
  return columns.flatMap((column) => column || []);
}
