// A draw's shaders: what the compiler says of each, and its source with the work that each line executed.
import { inspectedFrames, readParts, summary } from "./data.js";
import { button, element, showShare } from "./dom.js";
import { linkNamed } from "./filter.js";
import { change, view } from "./view.js";
import { quantity, shortHashes, stageWords } from "./words.js";

/** @typedef {[cost: number, arithmetic: number, texture: number, bytes: number]} Executed */
/** @typedef {[name: string, file: string, line: number]} Place As the report's hot spots name it. */

/**
 * @typedef {object} Source
 * @property {"own" | "decompiled" | "none"} origin
 * @property {string} absence
 * @property {boolean} hasWorkByLine
 * @property {Executed} total
 * @property {{name: string, work: Executed}[]} functions
 * @property {{name: string, lines: [number, string, Executed?, Place?][]}[]} files
 */

const WORK_HEADINGS = ["share", "arithmetic operations", "texture operations", "buffer bytes"];

/** @type {Map<string, Source | undefined>} */
const sources = new Map();

/** @param {string} id */
function sourceOf(id) {
  if (!sources.has(id)) sources.set(id, readParts("shader", id)[0]);
  return sources.get(id);
}

/** @type {(box: HTMLElement, work: import("./data.js").Work, stage: string) => void} */
function showStatistics(box, work, stage) {
  /** @type {import("./data.js").Statistic[]} */
  const statistics = readParts("statistics", work.shaders).flat();
  const ofStage = statistics.filter((each) => each.stage.split("+").includes(stage));
  const ofPipeline = ofStage.filter(({ pipeline }) => pipeline === work.pipeline);
  const all = ofPipeline.length ? ofPipeline : ofStage;
  if (!all.length) return;
  /** @type {(parent: HTMLElement, some: import("./data.js").Statistic[]) => void} */
  const list = (parent, some) => {
    // Pipelines that share their shaders and their name may still compile differently.
    for (const name of new Set(some.map((each) => each.name))) {
      const named = some.filter((each) => each.name === name);
      const chip = element(parent, "span", `${named[0].commonName.replace(/_/g, " ") || name} `, "statistic");
      element(chip, "strong", [...new Set(named.map(({ value }) => quantity(value)))].join(" or "));
      chip.title = `${name}: ${named[0].description}`;
    }
  };
  const [common, others] = [true, false].map((wanted) => all.filter(({ commonName }) => Boolean(commonName) === wanted));
  const merged = all[0].stage === stage ? "" : ` of the merged ${stageWords(all[0].stage)}`;
  list(element(box, "p", `The compiler says${merged}: `, "statistics"), common.length ? common : others);
  if (!common.length || !others.length) return;
  const more = element(box, "details", "", "statistics");
  element(more, "summary", "More from the compiler");
  list(more, others);
}

/** @type {(box: HTMLElement, source: Source, headings: string[]) => [HTMLElement, (work?: Executed) => HTMLElement]} */
function startListing(box, { total }, headings) {
  const scroller = element(box, "div", "", "scroller listing");
  const listing = element(scroller, "table");
  const kinds = [0, 1, 2, 3].filter((kind) => total[kind]);
  const heading = element(element(listing, "thead"), "tr");
  for (const kind of kinds) element(heading, "th", WORK_HEADINGS[kind]);
  headings.forEach((text, at) => element(heading, "th", text, at === headings.length - 1 ? "text" : ""));
  const body = element(listing, "tbody");
  scroller.tabIndex = 0;
  /** @param {Executed} [work] */
  const addLine = (work) => {
    const line = element(body, "tr");
    for (const kind of kinds) {
      const figure = !work?.[kind] ? "" : kind ? quantity(work[kind]) : quantity((100 * work[0]) / total[0], "percent");
      const cell = element(line, "td", figure);
      if (work && !kind) showShare(cell, work[0] / total[0]);
    }
    return line;
  };
  return [scroller, addLine];
}

/** @type {(id: string, place?: Place) => boolean} Whether the report's row that was followed is about this place. */
function isAskedFor(id, place) {
  const link = linkNamed(view.only)?.link;
  if (!place || link?.shader !== id) return false;
  return link.line ? link.file === place[1] && link.line === place[2] : link.function === place[0];
}

/** @type {(box: HTMLElement, source: Source, id: string) => void} */
function showText(box, source, id) {
  const [scroller, addLine] = startListing(box, source, ["line", "source"]);
  const lines = source.files.flatMap(({ name, lines: ofFile }) => {
    if (name) Object.assign(element(addLine(), "td", name, "text file"), { colSpan: 2 });
    return ofFile.map(([number, text, work, place]) => {
      const line = addLine(work);
      element(line, "td", String(number), "number");
      element(line, "td", text, "text code");
      return { line, cost: work?.[0] ?? 0, isMain: /\bmain\s*\(/.test(text), isAsked: isAskedFor(id, place) };
    });
  });
  const asked = lines.filter(({ isAsked }) => isAsked);
  const among = asked.length ? asked : lines;
  const costliest = among.reduce((best, each) => (each.cost > best.cost ? each : best), among.find(({ isMain }) => isMain) ?? among[0]);
  if (!costliest) return;
  if (costliest.cost) costliest.line.className = "chosen";
  scroller.scrollTop = costliest.line.offsetTop - scroller.clientHeight / (costliest.cost ? 2 : 6);
}

/** @type {(box: HTMLElement, source: Source, id: string) => void} */
function showSource(box, source, id) {
  const place = source.hasWorkByLine ? "line" : "function";
  const notes = [
    source.origin === "none" && `No source: ${source.absence}.`,
    source.origin === "decompiled" && "Decompiled, since the module does not carry its source.",
    source.total[0] && `Work is of all draws over the whole capture, by ${place}.`,
    !source.total[0] && !summary.isOpenGL && "drawmeter run --shaders adds the work that it executed.",
  ];
  element(box, "p", notes.filter(Boolean).join(" "));
  if (source.origin !== "none") showText(box, source, id);
  if (!source.functions.length || (source.origin !== "none" && source.functions.length === 1)) return;
  const [, addLine] = startListing(box, source, ["function"]);
  for (const { name, work } of source.functions) element(addLine(work), "td", name || "(unnamed)", "text code");
}

/** @type {(box: HTMLElement, work: import("./data.js").Work) => void} */
export function showShaders(box, work) {
  const ids = work.shaders.split(" ").filter((id) => id.includes("="));
  if (!ids.length) return;
  const id = ids.includes(view.shader) ? view.shader : ids[ids.length - 1];
  const tabs = element(box, "div", "", "bar");
  for (const each of ids) {
    const [stage, hash] = shortHashes(each).split("=");
    const tab = button(tabs, `${stageWords(stage)} `, () => change({ shader: each }));
    element(tab, "small", hash);
    tab.ariaPressed = String(each === id);
  }
  showStatistics(box, work, id.split("=")[0]);
  const source = sourceOf(id);
  if (source) showSource(box, source, id);
  else element(box, "p", `No source: ${inspectedFrames.length ? "no inspected frame used this shader" : "no frame was inspected"}.`);
}
