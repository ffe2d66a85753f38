// An inspected frame's passes: thumbnails, the picture with the chosen draw lit, its maps, and a pixel's draws.
import { colour, keepDrawn } from "./canvas.js";
import { CHOICE_KEYS, pictured } from "./choice.js";
import { inspectedFrames, summary, works } from "./data.js";
import { button, byId, canvasById, clamp, element, onKeys, refill, showShare, showTip } from "./dom.js";
import { TOUCHED, coverage, eachStretch, timesShaded } from "./inspected.js";
import { chooseDraw } from "./table.js";
import { change, view, watch } from "./view.js";
import { counted, passWords, quantity, workWords } from "./words.js";

/** @typedef {import("./inspected.js").Draw} Draw */
/** @typedef {import("./inspected.js").Pass} Pass */

const overlay = canvasById("overlay");
const LONGEST_OVERLAY = 2048;
const TALLEST_PICTURE = 440;
const LEGEND_TITLES = summary.isOpenGL
  ? { overdraw: "Draws that changed a pixel", cost: "GPU time for a changed pixel" }
  : { overdraw: "Times that a pixel was shaded", cost: "GPU time for a pixel" };

/** The frame and pass on show, and the chosen draws in it. */
function onShow() {
  const { frame, lit } = pictured();
  const passes = frame?.passes ?? [];
  const lastPictured = passes.map(({ layers }) => Boolean(layers.picture.png)).lastIndexOf(true);
  const index = [view.pass, ...lit.map((draw) => draw.pass), lastPictured, 0].find((each) => passes[each]) ?? -1;
  const [inFrame, inPass, x, y] = view.pixel.split(",").map(Number);
  return {
    number: frame?.number ?? -1,
    passes,
    index,
    pass: /** @type {Pass | undefined} */ (passes[index]),
    draws: frame?.draws.filter((draw) => draw.pass === index && draw.isDraw) ?? [],
    allDraws: frame?.draws ?? [],
    lit: lit.filter((draw) => draw.pass === index),
    pixel: inFrame === frame?.number && inPass === index && x >= 0 && y >= 0 ? [x, y] : null,
  };
}

/** @typedef {ReturnType<typeof onShow>} Shown */

/** @param {import("./inspected.js").Layer} layer */
const addressOf = ({ png }) => `data:image/png;base64,${png}`;
const mapName = () => (view.map === "overdraw" || view.map === "cost" ? view.map : "picture");
let thumbnailsOf = NaN;

/** @param {Shown} shown */
function showThumbnails({ number, passes, index, allDraws }) {
  const strip = byId("passes");
  if (thumbnailsOf !== number) {
    thumbnailsOf = number;
    strip.replaceChildren();
    const hasQueues = passes.some(({ queue }) => queue !== passes[0].queue);
    passes.forEach((pass, at) => {
      const control = button(strip, "", () => change({ pass: at }), "thumbnail");
      const draws = allDraws.filter((draw) => draw.pass === at);
      const time = draws.reduce((sum, draw) => sum + (draw.time ?? 0), 0);
      const { picture } = pass.layers;
      if (picture.png) Object.assign(element(control, "img"), { src: addressOf(picture), alt: "" });
      control.title = `${hasQueues ? `q${pass.queue} ` : ""}${passWords(pass.number, pass.name)}`;
      const caption = element(control, "span", control.title);
      element(caption, "small", `${counted(draws.filter(({ isDraw }) => isDraw).length, "draw")}${time ? `, ${quantity(time, "ns")}` : ""}`);
    });
  }
  [...strip.children].forEach((control, at) => (control.ariaPressed = String(at === index)));
  const chosen = strip.querySelectorAll("button")[index];
  if (chosen) strip.scrollLeft = clamp(strip.scrollLeft, chosen.offsetLeft + chosen.offsetWidth - strip.clientWidth, chosen.offsetLeft);
}

/**
 * Dims all but the pixels that the chosen draw shaded. A map keeps its colours, so that its legend holds.
 * @param {Shown} shown
 */
function drawOverlay({ pass, lit, pixel }) {
  if (!pass) return;
  const [left, top, width, height] = pass.box;
  const scale = Math.min(Math.ceil((overlay.clientWidth * devicePixelRatio) / width) || 1, LONGEST_OVERLAY / Math.max(width, height));
  [overlay.width, overlay.height] = [width * scale, height * scale];
  const context = /** @type {CanvasRenderingContext2D} */ (overlay.getContext("2d"));
  context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
  const onScreen = width / (overlay.clientWidth || width);
  const shaded = lit.filter(({ box }) => box?.[2]);
  if (shaded.length && mapName() === "picture" && byId("light").ariaPressed === "true") {
    context.fillStyle = "#080a14a8";
    context.fillRect(left, top, width, height);
    // What is left of these larger rectangles outlines the footprint.
    context.fillStyle = colour("--lit");
    const edge = 1.5 * onScreen;
    for (const draw of shaded) {
      eachStretch(draw, (x, y, across, down) => context.fillRect(x - edge, y - edge, across + 2 * edge, down + 2 * edge));
    }
    context.fillStyle = "#ff9d2e24";
    for (const draw of shaded) {
      eachStretch(draw, (x, y, across, down) => {
        context.clearRect(x, y, across, down);
        context.fillRect(x, y, across, down);
      });
    }
  }
  context.strokeStyle = colour("--lit");
  context.lineWidth = onScreen;
  for (const { box } of shaded) if (box) context.strokeRect(...box);
  if (!pixel) return;
  for (const [style, thickness] of /** @type {const} */ ([["#000", 4], ["#fff", 2]])) {
    context.strokeStyle = style;
    context.lineWidth = thickness * onScreen;
    context.strokeRect(pixel[0] - 4 * onScreen, pixel[1] - 4 * onScreen, 1 + 8 * onScreen, 1 + 8 * onScreen);
  }
}

/** @param {import("./inspected.js").Layer} layer */
function showLegend({ legend, mean = 0, maximum = 0 }) {
  const map = mapName();
  if (!legend || map === "picture") return;
  const unit = map === "cost" ? "ns" : "";
  element(byId("legend"), "p", `${LEGEND_TITLES[map]}: ${quantity(mean, unit)} on average, ${quantity(maximum, unit)} at most`);
  element(byId("legend"), "div", "", "ramp").style.background = `linear-gradient(to right, ${legend.map(([, shade]) => shade)})`;
  const stops = element(byId("legend"), "div", "", "stops");
  legend.forEach(([value], at) => element(stops, "span", `${quantity(value, unit)}${at === legend.length - 1 ? "+" : ""}`));
}

/** @param {Shown} shown */
function showPixel({ number, draws, lit, pixel, index }) {
  const box = byId("pixel");
  if (!pixel) return;
  const [x, y] = pixel;
  const hits = draws.map((draw) => ({ draw, times: timesShaded(draw, x, y) })).filter(({ times }) => times);
  const unknown = draws.filter((draw) => !draw.box).length;
  const caveat = unknown ? ` ${counted(unknown, "draw")} without a footprint may have too.` : "";
  element(box, "p", `${counted(hits.length, "draw")} ${TOUCHED} pixel ${x}, ${y}${hits.length > 1 ? ", in this order" : ""}.${caveat}`);
  const costs = hits.map(({ draw, times }) => (draw.time === null ? null : (draw.time * times) / coverage(draw).fragments));
  const total = costs.reduce((sum, cost) => (sum ?? 0) + (cost ?? 0), 0) ?? 0;
  const list = element(element(box, "div", "", "scroller"), "table", "", "report");
  const heading = element(list, "tr");
  for (const text of hits.length ? ["#", "times", "cost", "draw"] : []) element(heading, "th", text, text === "draw" ? "text" : "");
  hits.forEach(({ draw, times }, at) => {
    const line = element(list, "tr", "", lit.includes(draw) ? "leads chosen" : "leads");
    line.onclick = () => chooseDraw({ frame: number, position: draw.position, work: draw.work, pass: index });
    element(line, "td", String(draw.position));
    element(line, "td", quantity(times));
    showShare(element(line, "td", quantity(costs[at], "ns")), (costs[at] ?? 0) / total);
    element(element(line, "td", "", "text"), "button", workWords(works[draw.work]), "link");
  });
}

function showPicture() {
  const shown = onShow();
  const { pass, number } = shown;
  const layer = pass?.layers[mapName()] ?? { note: "no render pass ran in it" };
  const [, , width, height] = pass?.box ?? [0, 0, 0, 0];
  byId("picture-title").textContent = `Picture of frame ${number}`;
  showThumbnails(shown);
  for (const control of byId("maps").querySelectorAll("button")) control.ariaPressed = String(control.value === mapName());
  const [stage, image] = [byId("stage"), /** @type {HTMLImageElement} */ (byId("image"))];
  stage.hidden = !width || !height;
  stage.style.aspectRatio = `${width} / ${height}`;
  stage.style.maxWidth = `${(TALLEST_PICTURE * width) / height}px`;
  image.hidden = !layer.png;
  image.classList.toggle("coarse", width < TALLEST_PICTURE / 2);
  if (layer.png && image.getAttribute("src") !== addressOf(layer)) image.src = addressOf(layer);
  const notes = [
    width && `${width}x${height} ${pass?.format}`,
    layer.note && (layer.png ? layer.note : `Left out: ${layer.note}`),
    width && !shown.lit.some(({ box }) => box) && "the chosen work has no footprint here",
    layer.isShrunk && "smaller here than in drawmeter export",
    layer.missingDraws && `without ${counted(layer.missingDraws, "draw")}, for want of a footprint or a time`,
  ];
  byId("picture-note").textContent = notes.filter(Boolean).join(" · ");
  byId("light").hidden = mapName() !== "picture";
  if (!stage.hidden) drawOverlay(shown);
  refill(byId("legend"), () => showLegend(layer));
  refill(byId("pixel"), () => showPixel(shown));
}

/** @type {(x: number, y: number, how: "step" | "glide") => void} */
function choosePixel(x, y, how) {
  const { number, index, pass } = onShow();
  const [left, top, width, height] = pass?.box ?? [0, 0, 1, 1];
  change({ pixel: [number, index, clamp(x, left, left + width - 1), clamp(y, top, top + height - 1)].join(",") }, how);
}

/** @type {(event: MouseEvent, pass?: Pass) => [number, number]} */
function pixelUnder({ offsetX, offsetY }, pass) {
  const [left, top, width, height] = pass?.box ?? [0, 0, 0, 0];
  const size = overlay.getBoundingClientRect();
  return [left + Math.floor((offsetX * width) / size.width), top + Math.floor((offsetY * height) / size.height)];
}

/** @type {(across: number, down: number) => (event: KeyboardEvent) => void} */
const movePixel = (across, down) => (event) => {
  const { pass, pixel } = onShow();
  const [left, top, width, height] = pass?.box ?? [0, 0, 0, 0];
  const [x, y] = pixel ?? [left + (width >> 1), top + (height >> 1)];
  const step = event.shiftKey ? 16 : 1;
  choosePixel(x + across * step, y + down * step, "glide");
};

export function startPicture() {
  byId("picture").hidden = !inspectedFrames.length;
  if (!inspectedFrames.length) return;
  byId("pixel").dataset.hint = `Click a pixel to list the draws that ${TOUCHED} it.`;
  byId("workspace").classList.add("pictured");
  watch([...CHOICE_KEYS, "scope", "pass", "map", "pixel"], showPicture);
  keepDrawn(overlay, showPicture);
  for (const control of byId("maps").querySelectorAll("button")) control.onclick = () => change({ map: control.value });
  byId("light").onclick = () => {
    byId("light").ariaPressed = String(byId("light").ariaPressed !== "true");
    showPicture();
  };
  overlay.onclick = (event) => choosePixel(...pixelUnder(event, onShow().pass), "step");
  overlay.onpointermove = (event) => showTip(event, pixelUnder(event, onShow().pass).join(", "));
  overlay.onpointerleave = (event) => showTip(event, "");
  onKeys(overlay, {
    ArrowLeft: movePixel(-1, 0),
    ArrowRight: movePixel(1, 0),
    ArrowUp: movePixel(0, -1),
    ArrowDown: movePixel(0, 1),
    Enter: movePixel(0, 0),
    Escape: () => change({ pixel: "" }),
  });
}
