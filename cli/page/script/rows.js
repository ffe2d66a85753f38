// What a table lists: the records of a frame, or work that is added up over frames.
import { framesByNumber, heldFrames, inspectedFrames, readParts, summary, works } from "./data.js";
import { inspectedFrame } from "./inspected.js";

/**
 * Rows are numbers, since a frame may have half a million: positions, or else indices of work.
 * @typedef {object} Rows
 * @property {number} length
 * @property {(row: number) => import("./data.js").Work} work
 * @property {(row: number) => number} pass
 * @property {(row: number) => number} status
 * @property {(row: number) => number} count 0 for work that did not run.
 * @property {(row: number) => number | null} time
 * @property {(row: number, column: number) => number | null} value
 */

/**
 * @typedef {object} RecordsOnly
 * @property {number} whole How many the frame had, which may be more than the page holds.
 * @property {boolean} hasCleanTimes It was inspected, and `time` is from the frames around.
 * @property {(row: number) => number} queue
 * @property {(row: number) => number | null} begin
 * @property {(row: number) => number} duration As it ran, even when inspection slowed it.
 */

/** @typedef {Rows & RecordsOnly} Records */

// A record's numbers, as records.c writes them. One for each column follows.
const [WORK, QUEUE, PASS, STATUS, BEGIN, TIME, VALUES] = [0, 1, 2, 3, 4, 5, 6];
const STRIDE = VALUES + summary.columns.length;

/** @type {(frame: number) => Records} */
function readRecords(frame) {
  const chunks = readParts("records", frame);
  /** @type {number[]} */
  const numbers = chunks.length === 1 ? chunks[0].values : chunks.flatMap((chunk) => chunk.values);
  /** @type {(offset: number) => (row: number) => number} */
  const field = (offset) => (row) => numbers[row * STRIDE + offset];
  const inspected = inspectedFrame(frame);
  // When no clean frame has any of its work, its own times are all that is known.
  const hasCleanTimes = Boolean(inspected?.draws.some(({ time }) => time !== null));
  return {
    length: numbers.length / STRIDE,
    whole: chunks.reduce((sum, chunk) => sum + chunk.count, 0),
    hasCleanTimes,
    work: (row) => works[numbers[row * STRIDE + WORK]],
    queue: field(QUEUE),
    pass: field(PASS),
    status: field(STATUS),
    begin: field(BEGIN),
    duration: field(TIME),
    count: () => 1,
    time: hasCleanTimes ? (row) => inspected?.draws[row]?.time ?? null : field(TIME),
    value: (row, column) => numbers[row * STRIDE + VALUES + column],
  };
}

let latestRecords = { frame: NaN, records: readRecords(NaN) };

/** @param {number} frame */
export function recordsOf(frame) {
  if (latestRecords.frame !== frame) latestRecords = { frame, records: readRecords(frame) };
  return latestRecords.records;
}

/** @type {Rows} */
export const analysedWork = {
  length: works.length,
  work: (row) => works[row],
  pass: (row) => works[row].pass,
  status: (row) => works[row].status,
  count: (row) => works[row].count,
  time: (row) => works[row].time,
  value: (row, column) => works[row].values[column],
};

/** @param {[number, number]} range The frames that can be added up: whole, held and not slowed by inspection. */
export const framesWithin = ([first, last]) =>
  heldFrames.filter((frame) => {
    const isWhole = !framesByNumber.size || framesByNumber.has(frame);
    return frame >= first && frame <= last && isWhole && !inspectedFrames.includes(frame);
  });

/**
 * Adds up as the command does for the analysed frames.
 * @type {(range: [number, number]) => Rows}
 */
export function workWithin(range) {
  const { columns } = summary;
  const numbers = framesWithin(range);
  const divisor = summary.givesTotals ? 1 : numbers.length || 1;
  const [counts, times, statuses] = [0, 0, 0].map(() => new Float64Array(works.length));
  const [sums, weights] = [0, 0].map(() => new Float64Array(works.length * columns.length));
  for (const records of numbers.map(readRecords)) {
    for (let row = 0; row < records.length; row++) {
      const { index } = records.work(row);
      counts[index]++;
      times[index] += records.duration(row);
      statuses[index] |= records.status(row);
      for (let column = 0; column < columns.length; column++) {
        const value = records.value(row, column);
        if (value === null) continue;
        const { combination, numerator, denominator } = columns[column];
        let weight = (combination === "time-weighted" && records.duration(row)) || 1;
        if (combination === "quotient" && numerator === column) weight = records.value(row, denominator) ?? 0;
        sums[index * columns.length + column] += value * weight;
        weights[index * columns.length + column] += weight;
      }
    }
  }
  /** @type {(row: number, column: number) => number} */
  const mean = (row, column) => sums[row * columns.length + column] / weights[row * columns.length + column];
  /** @type {Rows["value"]} */
  const value = (row, column) => {
    const { combination, numerator, denominator } = columns[column];
    let result = mean(row, column);
    if (combination === "sum") result *= counts[row] / divisor;
    if (combination === "quotient" && numerator !== column) result = mean(row, numerator) / mean(row, denominator);
    return Number.isFinite(result) ? result : null;
  };
  return {
    ...analysedWork,
    status: (row) => statuses[row],
    count: (row) => counts[row] / divisor,
    time: (row) => times[row] / divisor,
    value,
  };
}
