// Which rows a filter's text, or a link of the report, leaves.
import { summary, works } from "./data.js";

/** @typedef {(work: import("./data.js").Work, pass: number) => boolean} Test */

/**
 * @param {string} name "SECTION.ROW", or "SECTION:LINE".
 * @returns {{link: import("./data.js").Link, text: string} | null}
 */
export function linkNamed(name) {
  const [, number, sign, place] = /^(\d+)([.:])(\d+)$/.exec(name) ?? [];
  const section = summary.sections[Number(number)];
  const link = (sign === "." ? section?.links : section?.line_links)?.[Number(place)];
  if (!link) return null;
  return { link, text: sign === "." ? section.rows[Number(place)].slice(-1)[0] : section.lines[Number(place)] };
}

/** @param {import("./data.js").Link} link */
export const leadsToDraws = (link) =>
  ["work", "works", "name", "label", "label_under", "pipeline", "shaders", "shader", "pass_name", "pass", "outside_passes"]
    .some((key) => key in link);

/** @type {(link: import("./data.js").Link) => Test} */
export function testOfLink(link) {
  const indices = link.works && new Set(link.works);
  /** @type {(wanted: unknown, found: unknown) => boolean} */
  const allows = (wanted, found) => wanted === undefined || wanted === found;
  return (work, pass) =>
    allows(link.work, work.index) && (!indices || indices.has(work.index)) &&
    allows(link.name, work.name) && allows(link.label, work.label) &&
    allows(link.pipeline, work.pipeline) && allows(link.shaders, work.shaders) &&
    allows(link.pass_name, work.passName) && allows(link.pass, pass) &&
    (link.label_under === undefined || `${work.label}/`.startsWith(`${link.label_under}/`)) &&
    (link.shader === undefined || work.shaders.split(" ").includes(link.shader)) &&
    (!link.outside_passes || !(pass || work.passName || work.kind === "pass"));
}

/** @param {string} text */
const squeeze = (text) => text.trim().replace(/\s+/g, " ").replace(/(\d) µs\b/g, "$1 us");

/**
 * The links of the report's rows that this text was copied from: whole, or else by their last cell.
 * @type {(text: string, lastCell: string) => import("./data.js").Link[]}
 */
function pastedLinks(text, lastCell) {
  const leading = summary.sections.flatMap(({ rows, links }) =>
    rows.flatMap((cells, row) => {
      const link = links?.[row];
      return link && leadsToDraws(link) ? [{ link, cells }] : [];
    }),
  );
  const whole = leading.filter(({ cells }) => squeeze(cells.join(" ")) === text);
  // One word is more likely typed than pasted.
  const named = text.includes(" ") ? leading.filter(({ cells }) => squeeze(cells[cells.length - 1]) === lastCell) : [];
  return (whole.length ? whole : named).map(({ link }) => link);
}

/** @type {(text: string) => Test} */
export function testOfText(text) {
  const isRow = /^[\d.]+(%| [num]?s) /.test(squeeze(text));
  const lastCell = squeeze(isRow ? text.trim().split(/\t| {2,}/).slice(-1)[0] : text);
  const pasted = pastedLinks(squeeze(text), lastCell).map(testOfLink);
  if (pasted.length) return (work, pass) => pasted.some((test) => test(work, pass));
  // A row of a longer ranking than the page's is still known by its words.
  const name = lastCell.replace(/( \[[a-z, ]+\]| \(show \d+:\d+\))+$/, "").toLowerCase();
  if (isRow && works.some(({ description }) => description.toLowerCase() === name)) {
    return ({ description }) => description.toLowerCase() === name;
  }
  const [phrase = "", number] = /\bpass (\d+)\b,?/.exec(name) ?? [];
  const words = name.replace(phrase, " ").split(" ");
  const texts = works.map((work) => [work.description, work.kind, work.shaders, work.passName].join(" ").toLowerCase());
  const hasWords = texts.map((all) => words.every((word) => all.includes(word)));
  // A label may be called "Blur pass 2" too.
  const inName = new RegExp(`\\bpass ${number}\\b`, "i");
  return (work, pass) =>
    hasWords[work.index] && (!phrase || pass === Number(number) || inName.test(`${work.label} ${work.passName}`));
}
