"use strict";
// The application's text reaches the page only through textContent, title and fillText, never as markup.

const PAGE_ROWS = 100;
const LANE_HEIGHT = 22;
const AXIS_HEIGHT = 18;
const GUTTER = 74;
// A record's numbers, as page.c writes them. One for each column follows.
const [WORK, QUEUE, PASS, STATUS, BEGIN, TIME, VALUES] = [0, 1, 2, 3, 4, 5, 6];
const FLAGS = ["partial", "interpolated", "samples lost", "perturbed", "shared", "invalid"];

const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const flags = (status) => FLAGS.filter((_, bit) => status & (1 << bit)).join(", ");

const summary = JSON.parse(byId("summary").textContent);
const stride = VALUES + summary.columns.length;
const works = [];
for (const [index, pass, status, kind, name, label, pipeline, shaders, passName, count, time, ...values] of summary.work) {
  const place = [pass ? `pass ${pass}` : "", passName].filter(Boolean).join(", ");
  works[index] = { status, kind, name, label, pipeline, shaders, place, count, time, values };
}
const chunks = new Map();
for (const chunk of document.querySelectorAll("script[data-frame]")) {
  const frame = Number(chunk.dataset.frame);
  if (!chunks.has(frame)) chunks.set(frame, []);
  chunks.get(frame).push(chunk);
}
const detailedFrames = [...chunks.keys()].sort((a, b) => a - b);

const state = { frame: 0, records: [], count: 0, lanes: [], span: [0, 1], view: [0, 1], chosen: -1 };
const table = { columns: [], order: [], sortBy: "gpu.time", descending: true, page: 0 };
const field = (record, offset) => state.records[record * stride + offset];
const workOf = (record) => works[field(record, WORK)];

function element(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function quantity(value, unit) {
  if (value === null) return "-";
  if (unit === "percent") return `${value.toFixed(1)}%`;
  const suffixes = { ns: [" ns", " µs", " ms", " s"], bytes: [" B", " kB", " MB", " GB"] }[unit];
  if (!suffixes) return Number.isInteger(value) || value >= 100 ? wholeNumbers.format(value) : value.toPrecision(3);
  let step = 0;
  for (; step < 3 && value >= 999.5; step++) value /= 1000;
  return (step ? value.toPrecision(3) : Math.round(value)) + suffixes[step];
}

function showShare(cell, percent) {
  cell.classList.add("share");
  cell.style.setProperty("--part", `${percent}%`);
}

function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

function showSections() {
  const [overview, ...sections] = summary.sections;
  document.title = `${overview.title} - Drawmeter`;
  element(byId("overview"), "h1", overview.title);
  if (sections[0]?.title === "Frame time") element(byId("overview"), "p", sections[0].lines[0], "verdict");
  for (const line of overview.lines) element(byId("overview"), "p", line);
  element(byId("overview"), "nav").id = "findings";
  for (const { title, lines, rows } of sections) {
    const section = element(byId("sections"), "section", "", title.startsWith("Finding:") ? "finding" : "");
    element(section, "h2", title);
    if (section.className) {
      section.id = `finding-${byId("findings").children.length}`;
      element(byId("findings"), "a", title.replace("Finding: ", "")).href = `#${section.id}`;
    }
    for (const line of lines) element(section, "p", line);
    const body = element(element(section, "div", "", "scroller"), "table");
    rows.forEach((cells, rowIndex) => {
      const row = element(body, "tr");
      cells.forEach((text, index) => {
        const cell = element(row, rowIndex ? "td" : "th", text, index === cells.length - 1 ? "text" : "");
        if (rowIndex && rows[0][index] === "share") showShare(cell, parseFloat(text));
      });
    });
  }
}

function prepareCanvas(canvas, height) {
  canvas.style.height = `${height}px`;
  const width = canvas.clientWidth;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  return [context, width - GUTTER];
}

// Round values from `low` to `high`, about `count` of them.
function ticks(low, high, count) {
  const rough = Math.max(1, (high - low) / count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const values = [];
  for (let value = Math.ceil(low / step) * step; value <= high; value += step) values.push(value);
  return values;
}

// One enormous frame would flatten the rest, so bars are cut a little above nearly all of them.
function chartCeiling() {
  const times = Float64Array.from(summary.frames, ([, time, gpu]) => Math.max(time, gpu)).sort();
  return Math.max(1, Math.min(times[times.length - 1], 3 * times[Math.floor(times.length * 0.9)]) * 1.08);
}
const ceiling = chartCeiling();

function drawChart() {
  const height = 112;
  const [context, width] = prepareCanvas(byId("chart"), height + AXIS_HEIGHT);
  const { frames } = summary;
  const y = (time) => height - Math.min(1, time / ceiling) * height;
  for (const tick of ticks(0, ceiling * 0.95, 4)) {
    context.fillStyle = colour("--line");
    context.fillRect(GUTTER, y(tick), width, 1);
    context.fillStyle = colour("--faint");
    context.fillText(tick ? quantity(tick, "ns") : "0", 0, y(tick));
  }
  const bars = Math.min(frames.length, Math.floor(width));
  const pitch = width / bars;
  const colours = [colour("--frame"), colour("--gpu"), colour("--chosen"), colour("--faint")];
  for (let bar = 0, labelled = -Infinity; bar < bars; bar++) {
    const group = frames.slice(Math.floor((bar * frames.length) / bars), Math.floor(((bar + 1) * frames.length) / bars));
    const isChosen = group.some(([frame]) => frame === state.frame);
    const x = GUTTER + bar * pitch;
    for (const part of [1, 2]) {
      const top = y(Math.max(...group.map((frame) => frame[part])));
      context.fillStyle = colours[isChosen ? 2 : part - 1];
      context.globalAlpha = isChosen && part === 1 ? 0.45 : 1;
      context.fillRect(x, top, pitch > 4 ? pitch - 1 : Math.ceil(pitch), height - top);
    }
    if (isChosen) context.fillRect(x - 2, height + 1, pitch + 4, 3);
    if (x - labelled >= 90 && x < GUTTER + width - 30) {
      context.fillStyle = colours[3];
      context.fillText(group[0][0], x, height + 11);
      labelled = x;
    }
  }
}

function frameUnder(event) {
  const part = (event.offsetX - GUTTER) / (byId("chart").clientWidth - GUTTER);
  return summary.frames[clamp(Math.floor(part * summary.frames.length), 0, summary.frames.length - 1)];
}

function hue(text) {
  let hash = 7;
  for (let i = 0; i < text.length; i++) hash = (hash * 131 + text.charCodeAt(i)) % 1000003;
  return `hsl(${(hash * 137) % 360} 55% 72%)`;
}

// A lane's slices are runs of records that have the same identity. The innermost has one for each record.
function buildLanes() {
  const kinds = [
    ["passes", (work, record) => field(record, PASS) || work.place, (work) => work.place || "pass"],
    ["labels", (work) => work.label.split("/")[0], (work) => work.label.split("/")[0]],
    ["", (work) => work.label.includes("/") && work.label, (work) => work.label.slice(work.label.indexOf("/") + 1)],
    ["work", (work, record) => record + 1, (work) => work.pipeline || work.name || work.kind],
  ];
  const queues = new Map();
  let [low, high] = [Infinity, -Infinity];
  for (let record = 0; record < state.count; record++) {
    if (field(record, BEGIN) === null) continue;
    const queue = field(record, QUEUE);
    if (!queues.has(queue)) queues.set(queue, []);
    queues.get(queue).push(record);
    low = Math.min(low, field(record, BEGIN));
    high = Math.max(high, field(record, BEGIN) + field(record, TIME));
  }
  state.span = queues.size ? [low, Math.max(high, low + 1)] : [0, 1];
  state.view = state.span;
  state.lanes = [];
  for (const [queue, records] of [...queues].sort(([a], [b]) => a - b)) {
    for (const [title, identify, name] of kinds) {
      const lane = { title: title && queues.size > 1 ? `q${queue} ${title}` : title, name, firsts: [], lasts: [] };
      let previous = "";
      for (const record of records) {
        const work = workOf(record);
        const identity = title === "labels" ? (work.outer ??= identify(work)) : identify(work, record);
        if (identity && identity !== previous) lane.firsts.push(record);
        if (identity) lane.lasts[lane.firsts.length - 1] = record;
        previous = identity;
      }
      lane.isWork = title === "work";
      if (lane.firsts.length) state.lanes.push(lane);
    }
  }
}

const sliceBegin = (lane, slice) => field(lane.firsts[slice], BEGIN);
const sliceEnd = (lane, slice) => field(lane.lasts[slice], BEGIN) + field(lane.lasts[slice], TIME);

// The first slice that ends after the time.
function sliceAt(lane, time) {
  let [low, high] = [0, lane.firsts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sliceEnd(lane, middle) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

// At most one slice is drawn for each pixel, so the cost follows the width and not the records.
function drawLane(context, lane, top, width) {
  const [from, to] = state.view;
  const scale = width / (to - from);
  for (let slice = sliceAt(lane, from); slice < lane.firsts.length && sliceBegin(lane, slice) < to; ) {
    const left = Math.max(0, (sliceBegin(lane, slice) - from) * scale);
    const size = Math.max(1, Math.min(width, (sliceEnd(lane, slice) - from) * scale) - left);
    const work = workOf(lane.firsts[slice]);
    const name = lane.name(work);
    context.fillStyle = hue(lane.isWork ? name + work.shaders : name);
    context.fillRect(GUTTER + left, top, size > 3 ? size - 1 : size, LANE_HEIGHT - 2);
    context.fillStyle = "#1b2030";
    if (size > 30) context.fillText(name.slice(0, (size - 8) / 6.5), GUTTER + left + 4, top + LANE_HEIGHT / 2, size - 8);
    slice = Math.max(slice + 1, sliceAt(lane, from + (left + size) / scale));
  }
}

function drawTimeline() {
  const height = Math.max(1, state.lanes.length) * LANE_HEIGHT;
  const [context, width] = prepareCanvas(byId("timeline"), AXIS_HEIGHT + height);
  const [from, to] = state.view;
  const x = (time) => GUTTER + ((time - from) / (to - from)) * width;
  context.fillStyle = colour("--faint");
  if (!state.lanes.length) return context.fillText("Nothing in this frame was timed.", 0, AXIS_HEIGHT);
  const marks = ticks(from - state.span[0], to - state.span[0], width / 130);
  for (const tick of marks) {
    context.fillRect(x(tick + state.span[0]), 2, 1, 12);
    context.fillText(`${tick / 1e6} ms`, x(tick + state.span[0]) + 4, 8);
  }
  state.lanes.forEach((lane, index) => {
    const top = AXIS_HEIGHT + index * LANE_HEIGHT;
    context.fillStyle = colour("--faint");
    context.fillText(lane.title, 0, top + LANE_HEIGHT / 2);
    drawLane(context, lane, top, width);
  });
  if (state.chosen < 0 || field(state.chosen, BEGIN) === null) return;
  const begin = field(state.chosen, BEGIN);
  context.strokeStyle = colour("--chosen");
  context.lineWidth = 2;
  context.strokeRect(x(begin), AXIS_HEIGHT - 1, x(begin + field(state.chosen, TIME)) - x(begin), height - 1);
}

function timeUnder(event) {
  const [from, to] = state.view;
  return from + ((event.offsetX - GUTTER) / (byId("timeline").clientWidth - GUTTER)) * (to - from);
}

function sliceUnder(event) {
  const lane = state.lanes[Math.floor((event.offsetY - AXIS_HEIGHT) / LANE_HEIGHT)];
  if (!lane) return [];
  const slice = sliceAt(lane, timeUnder(event));
  return slice < lane.firsts.length && sliceBegin(lane, slice) <= timeUnder(event) ? [lane, slice] : [];
}

function describeSlice(lane, slice) {
  const record = lane.firsts[slice];
  const work = workOf(record);
  const lines = [`${lane.name(work)}: ${quantity(sliceEnd(lane, slice) - sliceBegin(lane, slice), "ns")}`];
  if (!lane.isWork) return lines[0];
  lines.push(work.label, work.shaders, flags(field(record, STATUS)));
  summary.columns.forEach(({ id, unit, shown }, index) => {
    const value = field(record, VALUES + index);
    if (shown && value && lines.length < 16) lines.push(`${id} ${quantity(value, unit)}`);
  });
  return lines.filter(Boolean).join("\n");
}

function setView(from, length) {
  const [low, high] = state.span;
  length = Math.min(Math.max(length, 50), high - low);
  from = clamp(from, low, high - length);
  state.view = [from, from + length];
  drawTimeline();
}

// Rows are numbers: records of the chosen frame, or else indices of work.
function tableColumns(isFrame) {
  const work = isFrame ? workOf : (row) => works[row];
  const text = (id, key = id) => works.some((each) => each[key]) && { id, key, get: (row) => work(row)[key] };
  const status = isFrame ? (row) => field(row, STATUS) : (row) => works[row].status;
  const time = isFrame ? (row) => field(row, TIME) : (row) => works[row].time;
  const counters = summary.columns.map((column, index) => {
    const get = isFrame ? (row) => field(row, VALUES + index) : (row) => works[row].values[index];
    return column.shown && { ...column, get };
  });
  return [
    isFrame ? { id: "position", get: (row) => row } : { id: "count", get: (row) => works[row].count },
    works.some((each) => each.time) && { id: "gpu.time", unit: "ns", get: time },
    text("label"),
    text("name") || text("kind"),
    text("pipeline") || text("shaders"),
    text("pass", "place"),
    works.some((each) => each.status) && { id: "status", get: status, format: flags },
    ...counters,
    text("pipeline") && text("shaders"),
  ].filter(Boolean);
}

function sortKeys(column, rows, isFrame) {
  const keys = new Float64Array(isFrame ? state.count : works.length);
  const texts = column.key ? [...new Set(works.map((work) => work[column.key]))].sort() : [];
  const ranks = new Map(texts.map((text, rank) => [text, rank]));
  for (const row of rows) keys[row] = column.key ? ranks.get(column.get(row)) : (column.get(row) ?? -1);
  return keys;
}

function arrangeTable() {
  const isFrame = byId("scope").value === "frame";
  const words = byId("filter").value.toLowerCase().split(" ");
  const matches = works.map(({ kind, name, label, pipeline, shaders, place }) => {
    const text = [kind, name, label, pipeline, shaders, place].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  table.order = [];
  for (let row = 0; row < (isFrame ? state.count : works.length); row++) {
    if (matches[isFrame ? field(row, WORK) : row]) table.order.push(row);
  }
  table.columns = tableColumns(isFrame);
  const column = table.columns.find(({ id }) => id === table.sortBy);
  if (column) {
    const keys = sortKeys(column, table.order, isFrame);
    table.order.sort(table.descending ? (a, b) => keys[b] - keys[a] : (a, b) => keys[a] - keys[b]);
  }
  const time = table.columns.find(({ id }) => id === "gpu.time");
  table.time = time ? table.order.reduce((sum, row) => sum + time.get(row), 0) : 0;
  table.page = 0;
  drawTable();
}

function drawHeading() {
  const head = byId("rows").tHead;
  head.replaceChildren();
  const row = element(head, "tr");
  for (const column of table.columns) {
    const cell = element(row, "th", column.id, column.key ? "text" : "");
    cell.title = column.description ?? "";
    if (column.id === table.sortBy) cell.ariaSort = table.descending ? "descending" : "ascending";
    cell.onclick = () => {
      table.descending = column.id === table.sortBy ? !table.descending : !column.key && column.id !== "position";
      table.sortBy = column.id;
      arrangeTable();
    };
  }
}

function drawTable() {
  drawHeading();
  const isFrame = byId("scope").value === "frame";
  const body = byId("rows").tBodies[0];
  const first = table.page * PAGE_ROWS;
  const rows = table.order.slice(first, first + PAGE_ROWS);
  body.replaceChildren();
  for (const row of rows) {
    const line = element(body, "tr", "", isFrame && row === state.chosen ? "chosen" : "");
    if (isFrame) line.onclick = () => chooseRecord(row);
    for (const { id, key, unit, get, format = quantity } of table.columns) {
      const cell = element(line, "td", key ? get(row) : format(get(row), unit), key ? "text" : "");
      cell.title = get(row) ?? "not measured";
      if (id === "gpu.time") showShare(cell, (100 * get(row)) / table.time);
    }
  }
  const range = rows.length ? `${quantity(first + 1)}-${quantity(first + rows.length)}` : "0";
  const time = table.time ? `, ${quantity(table.time, "ns")} in all` : "";
  byId("row-count").textContent = `${range} of ${quantity(table.order.length)}${time}`;
  byId("previous-page").disabled = !first;
  byId("next-page").disabled = first + PAGE_ROWS >= table.order.length;
}

function chooseRecord(record) {
  state.chosen = record;
  if (byId("scope").value !== "frame" || !table.order.includes(record)) {
    byId("scope").value = "frame";
    byId("filter").value = "";
    arrangeTable();
  }
  table.page = Math.floor(table.order.indexOf(record) / PAGE_ROWS);
  drawTable();
  drawTimeline();
  document.querySelector("tr.chosen").scrollIntoView({ block: "nearest" });
}

function chooseFrame(wanted) {
  const nearer = (best, frame) => (Math.abs(frame - wanted) < Math.abs(best - wanted) ? frame : best);
  state.frame = detailedFrames.length ? detailedFrames.reduce(nearer) : wanted;
  const parts = (chunks.get(state.frame) ?? []).map((chunk) => JSON.parse(chunk.textContent));
  state.records = parts.length === 1 ? parts[0].values : parts.flatMap((part) => part.values);
  state.count = state.records.length / stride;
  state.chosen = -1;
  const times = summary.frames.find(([frame]) => frame === state.frame);
  const whole = parts.reduce((sum, part) => sum + part.count, 0);
  const cut = whole > state.count ? ` (the first ${quantity(state.count)} of its ${quantity(whole)} records)` : "";
  byId("frame-title").textContent = `Frame ${state.frame}${times ? `: ${quantity(times[1], "ns")}` : ""}${cut}`;
  buildLanes();
  drawChart();
  drawTimeline();
  arrangeTable();
}

function stepFrame(step) {
  const frame = detailedFrames[detailedFrames.indexOf(state.frame) + step];
  if (frame !== undefined) chooseFrame(frame);
}

function listenToTimeline() {
  const timeline = byId("timeline");
  let dragged = 0;
  timeline.onpointerdown = () => (dragged = 0);
  timeline.onpointermove = (event) => {
    const [from, to] = state.view;
    const [lane, slice] = event.buttons ? [] : sliceUnder(event);
    showTip(event, lane ? describeSlice(lane, slice) : "");
    if (!event.buttons) return;
    dragged += Math.abs(event.movementX);
    setView(from - (event.movementX / (timeline.clientWidth - GUTTER)) * (to - from), to - from);
  };
  timeline.onclick = (event) => {
    const [lane, slice] = sliceUnder(event);
    if (lane && dragged < 4) chooseRecord(lane.firsts[slice]);
  };
  timeline.ondblclick = () => setView(state.span[0], Infinity);
  timeline.onwheel = (event) => {
    event.preventDefault();
    const [from, to] = state.view;
    const factor = event.deltaY > 0 ? 1.3 : 1 / 1.3;
    setView(timeUnder(event) - (timeUnder(event) - from) * factor, (to - from) * factor);
  };
  timeline.onpointerleave = (event) => showTip(event, "");
}

function listen() {
  const chart = byId("chart");
  chart.onclick = (event) => chooseFrame(frameUnder(event)[0]);
  chart.onpointermove = (event) => {
    const [frame, time, gpu] = frameUnder(event);
    showTip(event, `Frame ${frame}: ${quantity(time, "ns")}\nGPU ${quantity(gpu || null, "ns")}`);
  };
  chart.onpointerleave = (event) => showTip(event, "");
  listenToTimeline();
  for (const [name, step] of [["previous", -1], ["next", 1]]) {
    byId(`${name}-frame`).onclick = () => stepFrame(step);
    byId(`${name}-page`).onclick = () => {
      table.page += step;
      drawTable();
    };
  }
  byId("scope").onchange = byId("filter").oninput = arrangeTable;
  document.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.target.matches("input, select")) stepFrame(step);
  };
  window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => {
    drawChart();
    drawTimeline();
  };
}

showSections();
byId("scope").options[1].text = `All frames, ${summary.basis}`;
byId("frames").hidden = !summary.frames.length;
if (summary.sampled && detailedFrames.length < summary.frames.length) {
  const held = `Holds the records of ${quantity(detailedFrames.length)} frames`;
  byId("frames-hint").textContent = `${held}; a click chooses the nearest. --frames gives others.`;
}
listen();
chooseFrame(summary.typical);
