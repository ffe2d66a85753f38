// The report's own sections, whose lines and rows lead to their evidence.
import { summary, works } from "./data.js";
import { button, byId, element, showShare } from "./dom.js";
import { leadsToDraws, linkNamed, testOfLink } from "./filter.js";
import { chooseDraw, chooseFirstRow } from "./table.js";
import { change } from "./view.js";
import { counterWords } from "./words.js";

/** @param {string} name Its ID, or how its title starts. */
const sectionNumber = (name) => summary.sections.findIndex(({ id, title }, number) => number && (id === name || title.startsWith(name)));

/** @param {string} id */
function goTo(id) {
  byId(id).scrollIntoView();
  byId(id).focus({ preventScroll: true });
}

/** @param {string} name */
function follow(name) {
  const link = linkNamed(name)?.link ?? {};
  const test = testOfLink(link);
  if (link.frame !== undefined && link.position !== undefined) {
    chooseDraw({ frame: link.frame, position: link.position, work: -1, scope: "frame" });
    goTo("workspace");
  } else if (link.frame !== undefined) {
    change({ frame: link.frame, scope: "frame", only: "", filter: "", work: -1 });
    goTo("frame");
  } else if (link.frames) {
    change({ frames: link.frames.join("-"), scope: "all", only: "", filter: "" });
    goTo("frames");
  } else if (leadsToDraws(link) && (!link.section || works.some((work) => test(work, work.pass)))) {
    change({ only: name, scope: "all", frames: "", filter: "" });
    // Hot spots cover the whole capture, so their shader may have run only outside the analysed frames.
    change({ work: works.find((work) => test(work, work.pass))?.index ?? -1, position: -1 }, "amend");
    chooseFirstRow();
    change({ shader: link.shader ?? "" }, "amend");
    goTo(link.shader ? "details" : "workspace");
  } else if (link.section && sectionNumber(link.section) > 0) {
    goTo(`section-${sectionNumber(link.section)}`);
  }
}

/** @type {(box: HTMLElement, number: number) => void} */
function showLines(box, number) {
  summary.sections[number].lines.forEach((text, line) => {
    const name = `${number}:${line}`;
    // Where the text can only say what to see, the page has a button.
    const shown = linkNamed(name) ? `${text.replace(/ See ("[^"]*"|drawmeter show FILE [\d:]+)\.$/, "")} ` : text;
    const paragraph = element(box, "p", shown, text.endsWith(":") ? "opens" : "");
    if (linkNamed(name)) button(paragraph, "Show", () => follow(name), "link");
  });
}

/** @type {(box: HTMLElement, number: number) => void} */
function showRows(box, number) {
  const { rows } = summary.sections[number];
  if (!rows.length) return;
  const body = element(element(box, "div", "", "scroller"), "table", "", "report");
  rows.forEach((cells, row) => {
    const name = `${number}.${row}`;
    const line = element(body, "tr", "", linkNamed(name) ? "leads" : "");
    // The button is for the keyboard; its click rises to the row. Selecting text to copy it is no click.
    if (linkNamed(name)) line.onclick = (event) => (event.detail && String(getSelection()) ? undefined : follow(name));
    cells.forEach((text, column) => {
      const isLast = column === cells.length - 1;
      const cell = element(line, row ? "td" : "th", row ? text.replace(/ us$/, " µs") : counterWords(text), isLast ? "text" : "");
      if (!row) cell.title = text;
      if (row && rows[0][column] === "share") showShare(cell, parseFloat(text) / 100);
      if (!isLast || !row) return;
      cell.textContent = linkNamed(name) ? "" : text;
      if (linkNamed(name)) element(cell, "button", text, "link");
    });
  });
}

export function showSections() {
  const { title: program } = summary.sections[0];
  document.title = `${program} - Drawmeter`;
  byId("program").textContent = program;
  showLines(byId("about"), 0);
  summary.sections.forEach(({ id, title }, number) => {
    if (!number) return;
    const isSummary = id === "summary";
    const isNotable = title.startsWith("Finding:") || id === "missing" || id === "stutters";
    const section = element(byId(isSummary ? "summary" : "sections"), "section", "", isNotable ? "notable" : "");
    section.id = `section-${number}`;
    section.tabIndex = -1;
    if (!isSummary) element(section, "h2", title);
    if (isNotable) button(byId("notable"), title.replace(/^Finding: |, the worst first.*/, "").toLowerCase(), () => goTo(section.id), "chip");
    showLines(section, number);
    showRows(section, number);
  });
}
