// The table of draws: filtered, sorted and shown a page at a time.
import { CHOICE_KEYS, chosenRow, listedRows, listsRecords } from "./choice.js";
import { tableColumns } from "./columns.js";
import { PARTIAL, summary } from "./data.js";
import { button, byId, clamp, controlById, element, onKeys, refill, showShare } from "./dom.js";
import { linkNamed, testOfLink, testOfText } from "./filter.js";
import { framesWithin } from "./rows.js";
import { ROW_KEYS, change, chosenFrames, view, watch } from "./view.js";
import { counted, quantity } from "./words.js";

const PAGE_ROWS = 100;
const grid = /** @type {HTMLTableElement} */ (byId("rows"));
const scroller = byId("rows-scroller");
/** @type {{columns: import("./columns.js").TableColumn[], order: number[], time: number, longest: number}} */
const arranged = { columns: [], order: [], time: 0, longest: 0 };

const firstShown = () => clamp(view.page, 0, Math.ceil(arranged.order.length / PAGE_ROWS) - 1) * PAGE_ROWS;

/** @type {(column: import("./columns.js").TableColumn, length: number) => Float64Array} */
function sortKeys({ figure, text }, length) {
  const keys = new Float64Array(length);
  const texts = text ? arranged.order.map(text) : [];
  const sorted = [...new Set(texts)].sort(new Intl.Collator("en", { numeric: true }).compare);
  const ranks = new Map(sorted.map((each, rank) => [each, rank]));
  arranged.order.forEach((row, at) => (keys[row] = (figure ? figure(row) : ranks.get(texts[at])) ?? -1));
  return keys;
}

function arrange() {
  const rows = listedRows();
  const tests = [testOfText(view.filter), testOfLink(linkNamed(view.only)?.link ?? {})];
  Object.assign(arranged, { columns: tableColumns(rows, listsRecords()), order: [], time: 0, longest: 0 });
  for (let row = 0; row < rows.length; row++) {
    if (!rows.count(row) || !tests.every((test) => test(rows.work(row), rows.pass(row)))) continue;
    arranged.order.push(row);
    arranged.time += rows.time(row) ?? 0;
    arranged.longest = Math.max(arranged.longest, rows.time(row) ?? 0);
  }
  const column = arranged.columns.find(({ id }) => id === view.sort);
  if (!column) return;
  const keys = sortKeys(column, rows.length);
  arranged.order.sort(view.order === "ascending" ? (a, b) => keys[a] - keys[b] : (a, b) => keys[b] - keys[a]);
}

function drawHeading() {
  const line = element(grid.createTHead(), "tr");
  for (const { id, title, description, figure, text } of arranged.columns) {
    const cell = element(line, "th", figure || text ? "" : title, figure ? "" : "text");
    cell.dataset.id = id;
    cell.title = description ?? "";
    if (!figure && !text) continue;
    const order = view.order === "ascending" ? "ascending" : "descending";
    const isAscending = id === view.sort ? order === "descending" : Boolean(text) || id === "position";
    if (id === view.sort) cell.ariaSort = order;
    const control = button(cell, "", () => change({ sort: id, order: isAscending ? "ascending" : "descending" }));
    // Wide enough for two lines.
    control.style.minWidth = `${title.length / 2 + (id === "gpu.time" ? 6 : 1)}ch`;
    element(control, "span", title);
    if (id.includes(".") && id !== title) element(control, "small", id);
  }
}

/** @type {(cell: HTMLElement, trend: number[]) => void} */
function drawTrend(cell, trend) {
  const template = /** @type {HTMLTemplateElement} */ (byId("sparkline"));
  cell.append(template.content.cloneNode(true));
  const most = Math.max(...trend) || 1;
  const points = trend.map((time, at) => `${(64 * at) / (trend.length - 1)},${15 - (14 * time) / most}`);
  cell.querySelector("polyline")?.setAttribute("points", points.join(" "));
  cell.querySelector("polygon")?.setAttribute("points", ["0,15", ...points, "64,15"].join(" "));
  cell.title = `At most ${quantity(most, "ns")}`;
}

/** @param {number} row */
function drawRow(row) {
  const rows = listedRows();
  const work = rows.work(row);
  const line = element(grid.tBodies[0], "tr", "", rows.status(row) & PARTIAL ? "partial" : "");
  line.onclick = () => chooseRow(row, "step");
  for (const { id, unit, figure, text } of arranged.columns) {
    const cell = element(line, "td", figure ? quantity(figure(row), unit) : text?.(row), figure ? "" : `text ${id}`);
    if (figure?.(row) === null) cell.title = "not measured";
    if (id === "position") cell.textContent = String(row);
    if (id === "work") cell.title = work.description;
    if (id === "trend" && work.trend.length > 1) drawTrend(cell, work.trend);
    if (id === "gpu.time") showShare(cell, (rows.time(row) ?? 0) / arranged.longest);
  }
}

function drawControls() {
  const [first, count] = [firstShown(), arranged.order.length];
  const shown = count > PAGE_ROWS ? `${quantity(first + 1)}-${quantity(Math.min(count, first + PAGE_ROWS))} of ` : "";
  const only = linkNamed(view.only);
  // Unfiltered, the sum would be a second GPU time of the frame, without what lies between its records.
  const time = arranged.time && (view.filter || only) ? `, ${quantity(arranged.time, "ns")} together` : "";
  const range = chosenFrames();
  const basis = range && !listsRecords() ? `, from ${counted(framesWithin(range).length, "frame")}` : "";
  byId("row-count").textContent = `${shown}${counted(count, "row")}${time}${basis}`;
  byId("pages").hidden = count <= PAGE_ROWS;
  controlById("previous-page").disabled = !first;
  controlById("next-page").disabled = first + PAGE_ROWS >= count;
  byId("scope-frame").textContent = `Frame ${view.frame}`;
  byId("scope-all").textContent = `Frames ${(range ?? summary.analysed).join("-")}, ${summary.givesTotals ? "in all" : "per frame"}`;
  controlById("scope").value = listsRecords() ? "frame" : "all";
  if (controlById("filter").value !== view.filter) controlById("filter").value = view.filter;
  byId("only").hidden = !only;
  byId("only").textContent = byId("only").title = `Only ${only?.text}`;
}

/** Only one row takes the keyboard's focus; the arrow keys reach the others. */
function markChosen() {
  const lines = [...grid.tBodies[0].rows];
  const chosen = lines[arranged.order.indexOf(chosenRow()) - firstShown()];
  for (const line of lines) {
    line.classList.toggle("chosen", line === chosen);
    line.tabIndex = line === (chosen ?? lines[0]) ? 0 : -1;
  }
  return chosen;
}

function drawTable() {
  refill(grid.createTHead(), drawHeading);
  grid.tBodies[0].replaceChildren();
  arranged.order.slice(firstShown(), firstShown() + PAGE_ROWS).forEach(drawRow);
  scroller.scrollTop = 0;
  drawControls();
}

/**
 * Chooses a draw from anywhere, and brings its row into the table's view. Returns that row.
 * @param {Partial<import("./view.js").View>} patch
 * @param {"step" | "amend"} how
 */
export function chooseDraw(patch, how = "step") {
  change({ pass: -1, shader: "", ...patch }, how);
  if (!arranged.order.includes(chosenRow())) change({ filter: "", only: "" }, "amend");
  if (!arranged.order.includes(chosenRow())) change({ scope: "frame" }, "amend");
  change({ page: Math.max(0, Math.floor(arranged.order.indexOf(chosenRow()) / PAGE_ROWS)) }, "amend");
  const line = markChosen();
  if (!line) return undefined;
  const underHeading = line.offsetTop - grid.createTHead().offsetHeight;
  const atBottom = line.offsetTop + line.offsetHeight - scroller.clientHeight + 1;
  scroller.scrollTop = clamp(scroller.scrollTop, atBottom, underHeading);
  return line;
}

/** @type {(row: number, how: "step" | "amend") => HTMLElement | undefined} */
const chooseRow = (row, how) => chooseDraw({ work: listedRows().work(row).index, position: listsRecords() ? row : -1 }, how);

export function chooseFirstRow() {
  if (arranged.order.length) chooseRow(arranged.order[0], "amend");
}

/** @param {number} step */
function moveFocus(step) {
  const focused = [...grid.tBodies[0].rows].findIndex((line) => line === document.activeElement);
  const at = clamp(firstShown() + focused + step, 0, arranged.order.length - 1);
  chooseRow(arranged.order[at], "amend")?.focus({ preventScroll: true });
}

export function startTable() {
  watch(ROW_KEYS, arrange);
  watch([...ROW_KEYS, "page"], drawTable);
  watch([...ROW_KEYS, ...CHOICE_KEYS, "page"], markChosen);
  byId("scope").onchange = () => change({ scope: controlById("scope").value });
  byId("filter").oninput = () => change({ filter: controlById("filter").value }, view.filter ? "amend" : "step");
  byId("only").onclick = () => change({ only: "" });
  byId("previous-page").onclick = () => change({ page: firstShown() / PAGE_ROWS - 1 });
  byId("next-page").onclick = () => change({ page: firstShown() / PAGE_ROWS + 1 });
  const steps = { "ArrowDown": 1, "ArrowUp": -1, "PageDown": 10, "PageUp": -10, "Home": -Infinity, "End": Infinity, "Enter": 0, " ": 0 };
  onKeys(grid.tBodies[0], Object.fromEntries(Object.entries(steps).map(([key, step]) => [key, () => moveFocus(step)])));
}
