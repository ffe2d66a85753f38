// What the command wrote into the page. Large parts are parsed only when they are looked at.

/**
 * Where a line or a row of the report leads. Texts and `pass` must all match a draw.
 * @typedef {object} Link
 * @property {number} [work]
 * @property {number[]} [works]
 * @property {string} [name]
 * @property {string} [label]
 * @property {string} [label_under]
 * @property {string} [pipeline]
 * @property {string} [shaders]
 * @property {string} [pass_name]
 * @property {number} [pass]
 * @property {boolean} [outside_passes]
 * @property {number} [frame]
 * @property {number} [position]
 * @property {[number, number]} [frames]
 * @property {string} [section]
 * @property {string} [shader]
 * @property {string} [function] In that shader, as are the file and the line.
 * @property {string} [file]
 * @property {number} [line]
 */

/**
 * @typedef {object} Section
 * @property {string} [id]
 * @property {string} title
 * @property {string[]} lines
 * @property {string[][]} rows The first is the heading.
 * @property {(Link | null)[]} [links] One for each row.
 * @property {(Link | null)[]} [line_links]
 */

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} description
 * @property {string} unit
 * @property {boolean} shown
 * @property {boolean} rotates Only some frames measure it.
 * @property {"sum" | "quotient" | "mean" | "time-weighted" | "not"} combination
 * @property {number} numerator
 * @property {number} denominator
 */

/**
 * One draw or other piece of work, followed across frames. Figures are over the analysed frames.
 * @typedef {object} Work
 * @property {number} index
 * @property {string} description As in the rankings.
 * @property {string} kind
 * @property {string} name
 * @property {string} label
 * @property {string} pipeline
 * @property {string} shaders
 * @property {string} passName
 * @property {number} pass Where it last ran.
 * @property {number} elements Its vertices, indices or work groups; 0 when they do not tell it apart.
 * @property {number} instances
 * @property {number} status
 * @property {number} count
 * @property {number | null} time
 * @property {(number | null)[]} values
 * @property {number[]} trend Its time in equal stretches of those frames.
 */

/** @typedef {{number: number, begin: number, duration: number, gpu: number, status: number}} Frame */
/** @typedef {{frame: number, cause: string, part: number, excess: number}} Stutter */
/** @typedef {{first: number, last: number, name: string}} Phase */
/** @typedef {{frame: number | null, count: number, reason: string, counters: string, subject: string}} Gap */

/**
 * @typedef {object} Statistic
 * @property {string} pipeline
 * @property {string} stage
 * @property {string} name
 * @property {string} commonName
 * @property {string} description
 * @property {number | null} value
 */

/**
 * @typedef {object} CpuEvent
 * @property {string} kind
 * @property {string} name
 * @property {string} shaders
 * @property {number} thread
 * @property {number} calls
 * @property {number} bytes
 * @property {number} begin
 * @property {number} end
 */

/**
 * @typedef {object} Summary
 * @property {Section[]} sections
 * @property {number} typical
 * @property {[number, number]} analysed
 * @property {boolean} givesTotals
 * @property {boolean} hasHostClock
 * @property {boolean} isOpenGL
 * @property {boolean} lacksEvents
 * @property {[number, number, number, number, number][]} frames
 * @property {Phase[]} phases
 * @property {Stutter[]} stutters
 * @property {Column[]} columns
 * @property {Work[]} work
 */

/** A bit of a status. */
export const PARTIAL = 1;

/** @type {Map<string, Map<string, Element[]>>} */
const parts = new Map();
for (const script of document.querySelectorAll("script[data-part]")) {
  const [kind, key] = [script.getAttribute("data-part") ?? "", script.getAttribute("data-key") ?? ""];
  const ofKind = parts.get(kind) ?? new Map();
  parts.set(kind, ofKind);
  if (!ofKind.has(key)) ofKind.set(key, []);
  ofKind.get(key).push(script);
}

/** @type {(kind: string, key?: string | number) => any[]} */
export const readParts = (kind, key = "") =>
  (parts.get(kind)?.get(String(key)) ?? []).map((script) => JSON.parse(script.textContent ?? ""));

/** @type {(kind: string) => number[]} */
export const keysOfParts = (kind) => [...(parts.get(kind)?.keys() ?? [])].map(Number).sort((a, b) => a - b);

/** @type {Summary} */
export const summary = readParts("summary")[0];
/** @type {Gap[]} */
export const gaps = readParts("gaps").flat();

/** @type {Work[]} */
export const works = [];
for (const work of summary.work) works[work.index] = work;

/** @type {Frame[]} */
export const frames = summary.frames.map(([number, begin, duration, gpu, status]) => ({ number, begin, duration, gpu, status }));
export const framesByNumber = new Map(frames.map((frame) => [frame.number, frame]));
/** Those whose records the page holds. */
export const heldFrames = keysOfParts("records");
export const inspectedFrames = keysOfParts("inspected");

/** @type {(id: string) => number} */
export const columnIndex = (id) => summary.columns.findIndex((column) => column.id === id);

/** @type {(numbers: number[], wanted: number) => number[]} */
export const nearestFirst = (numbers, wanted) => [...numbers].sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
