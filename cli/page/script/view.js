// All that the user chose. It lives in the address, so that reloading, Back and a copied link give the same view.
import { inspectedFrames, nearestFirst, summary } from "./data.js";

const DEFAULTS = {
  frame: nearestFirst(inspectedFrames, summary.typical)[0] ?? summary.typical,
  /** "FIRST-LAST", dragged over the chart. */
  frames: "",
  /** What the table lists: the records of the "frame", or "all" work. */
  scope: "frame",
  filter: "",
  /** The line or row of the report whose draws the table is narrowed to. */
  only: "",
  sort: "gpu.time",
  order: "descending",
  page: 0,
  /** "FROM,TO" in nanoseconds from the timeline's start. */
  zoom: "",
  work: -1,
  position: -1,
  /** Among the pictured frame's passes; -1 follows the chosen draw. */
  pass: -1,
  map: "picture",
  /** "FRAME,PASS,X,Y". */
  pixel: "",
  shader: "",
};

/** @typedef {typeof DEFAULTS} View */
/** @typedef {keyof View} Key */

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));
/** @type {Key[]} */
export const ROW_KEYS = ["frame", "frames", "scope", "filter", "only", "sort", "order"];
// Browsers limit how often the address may change, and a wheel or a drag would exceed that.
const ADDRESS_DELAY = 120;

export const view = { ...DEFAULTS };
/** @type {{keys: Key[], update: () => void}[]} */
const watchers = [];
let addressTimer = 0;

/** @type {(keys: Key[], update: () => void) => void} */
export const watch = (keys, update) => void watchers.push({ keys, update });

/** @param {Partial<View>} patch */
const changedKeys = (patch) => KEYS.filter((key) => key in patch && patch[key] !== view[key]);

/** @param {Key[]} changed */
function notify(changed) {
  for (const { keys, update } of watchers) if (keys.some((key) => changed.includes(key))) update();
}

/** @param {"pushState" | "replaceState"} method */
function writeAddress(method) {
  clearTimeout(addressTimer);
  addressTimer = 0;
  const chosen = KEYS.filter((key) => view[key] !== DEFAULTS[key]).map((key) => [key, String(view[key])]);
  try {
    history[method](null, "", `${location.href.split("#")[0]}#${new URLSearchParams(chosen)}`);
  } catch {
    // A sandboxed frame has no history. The page works without.
  }
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = KEYS.map((key) => {
    const text = given.get(key);
    if (typeof DEFAULTS[key] === "string") return [key, text ?? DEFAULTS[key]];
    return [key, /^\d+$/.test(text ?? "") ? Number(text) : DEFAULTS[key]];
  });
  return /** @type {View} */ (Object.fromEntries(entries));
}

/**
 * @param {Partial<View>} patch
 * @param {"step" | "amend" | "glide"} how A step is one for Back to undo. Gliding amends many times a second.
 */
export function change(patch, how = "step") {
  const asked = changedKeys(patch);
  if (!asked.length) return;
  if (asked.includes("frame")) patch = { zoom: "", position: -1, ...patch };
  if (asked.some((key) => ROW_KEYS.includes(key))) patch = { page: 0, ...patch };
  const changed = changedKeys(patch);
  if (addressTimer && how !== "glide") writeAddress("replaceState");
  Object.assign(view, patch);
  if (how === "glide") addressTimer = addressTimer || setTimeout(() => writeAddress("replaceState"), ADDRESS_DELAY);
  else writeAddress(how === "step" ? "pushState" : "replaceState");
  notify(changed);
}

/** @returns {[number, number] | null} */
export function chosenFrames() {
  const match = /^(\d+)-(\d+)$/.exec(view.frames);
  return match && [Number(match[1]), Number(match[2])];
}

/** After every watcher was added. */
export function followAddress() {
  Object.assign(view, readAddress());
  notify(KEYS);
  addEventListener("popstate", () => {
    clearTimeout(addressTimer);
    addressTimer = 0;
    const next = readAddress();
    const changed = changedKeys(next);
    Object.assign(view, next);
    notify(changed);
  });
}
