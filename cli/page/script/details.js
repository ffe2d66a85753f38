// All that is known of the chosen draw: its counters, its state and its shaders.
import { CHOICE_KEYS, chosenPosition, chosenWork, listedRows, listsRecords, pictured } from "./choice.js";
import { counterColumns } from "./columns.js";
import { columnIndex, gaps, inspectedFrames, summary } from "./data.js";
import { byId, element, refill } from "./dom.js";
import { TOUCHED, coverage } from "./inspected.js";
import { analysedWork } from "./rows.js";
import { showShaders } from "./shaders.js";
import { view, watch } from "./view.js";
import { counted, flagWords, gapWords, quantity, stateWords } from "./words.js";

/** @type {(box: HTMLElement, title: string, facts: string[][]) => void} Each is a name, a value and a hint. */
function showFacts(box, title, facts) {
  element(box, "h3", title);
  const list = element(box, "dl");
  for (const [name, value, hint] of facts) {
    const pair = element(list, "div");
    element(pair, "dt", name).title = hint ?? "";
    element(pair, "dd", value);
  }
}

/** @param {import("./data.js").Work} work */
function showCounters(work) {
  const isRecord = listsRecords() && chosenPosition() >= 0;
  const rows = listsRecords() && !isRecord ? analysedWork : listedRows();
  const row = isRecord ? chosenPosition() : work.index;
  const title = isRecord ? `Counters in frame ${view.frame}, at position ${row}` : `Counters, ${summary.givesTotals ? "in all" : "per frame"}`;
  const counters = counterColumns(rows).flat().filter(({ figure }) => figure?.(row) !== 0);
  const usual = new Map(counterColumns(analysedWork).flat().map(({ id, figure }) => [id, figure?.(work.index) ?? null]));
  const facts = counters.map(({ id, title: name, description, unit, figure }) => {
    const [own, other] = [figure?.(row) ?? null, usual.get(id) ?? null];
    // Counters that rotate have their values in other frames. A sum is of all of the work's executions.
    const column = summary.columns[columnIndex(id)];
    const isBorrowed = isRecord && own === null && other !== null && column?.rotates;
    const mean = (other ?? 0) / (column?.combination === "sum" ? work.count : 1);
    return [name, isBorrowed ? `${quantity(mean, unit)} in other frames` : quantity(own, unit), `${id}: ${description}`];
  });
  if (rows.time(row)) facts.unshift(["GPU time", quantity(rows.time(row), "ns"), "gpu.time"]);
  if (rows.status(row)) facts.push(["flags", flagWords(rows.status(row)), "status"]);
  showFacts(byId("counters"), title, facts);
}

function showState() {
  const { frame, lit: [draw, ...others] } = pictured();
  if (!frame || !draw) {
    element(byId("state"), "h3", "State");
    const advice = `drawmeter run --inspect ${view.frame} adds pictures, state and source.`;
    element(byId("state"), "p", inspectedFrames.length ? "It ran in no inspected frame." : advice);
    return;
  }
  const facts = draw.state.map(([key, value]) => [stateWords(key), value, key]);
  if (draw.box) {
    const [[x, y, width, height], { pixels, fragments }] = [draw.box, coverage(draw)];
    const estimate = draw.scale > 1 ? "about " : "";
    const shaded = `${estimate}${counted(pixels, "pixel")}${fragments >= 1.005 * pixels ? `, ${quantity(fragments / pixels)} times each` : ""}`;
    facts.unshift([TOUCHED, pixels ? shaded : "nothing"], ...(pixels ? [["within", `${width}x${height} at ${x}, ${y}`]] : []));
  }
  if (draw.note) facts.unshift([draw.box ? "footprint" : "no footprint", draw.note]);
  const which = others.length ? `, of the first of ${others.length + 1}` : "";
  if (facts.length) showFacts(byId("state"), `State in frame ${frame.number}${which}`, facts);
}

function showDetails() {
  const work = chosenWork();
  byId("details").hidden = !work;
  if (!work) return;
  byId("details-title").textContent = work.description;
  const ofWork = gaps.filter(({ subject }) => subject && (subject === work.shaders || subject === work.name));
  const once = new Map(ofWork.map((gap) => [gap.reason + gap.counters, gapWords({ ...gap, count: 1, subject: "this work" })]));
  refill(byId("details-notes"), () => once.forEach((text) => element(byId("details-notes"), "p", text, "warning")));
  refill(byId("counters"), () => showCounters(work));
  refill(byId("state"), showState);
  refill(byId("shaders"), () => showShaders(byId("shaders"), work));
}

export const startDetails = () => watch([...CHOICE_KEYS, "scope", "frames", "shader", "only"], showDetails);
