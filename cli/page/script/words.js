// Numbers, counters and state in plain words.

/** @type {Record<string, string>} */
const STAGES = {
  vs: "vertex", tcs: "tessellation control", tes: "tessellation evaluation", gs: "geometry", fs: "fragment",
  cs: "compute", task: "task", mesh: "mesh",
};

/** @type {Record<string, string>} */
const SHADER_WORK = {
  invocations: "runs",
  counted_invocations: "runs counted",
  alu_ops: "arithmetic operations",
  texture_ops: "texture operations",
  branches: "branches",
  atomics: "atomic operations",
  discards: "discards",
  buffer_bytes_read: "bytes read",
  buffer_bytes_written: "bytes written",
  alu_per_invocation: "arithmetic per run",
  texture_per_invocation: "texture operations per run",
  alu_texture_ratio: "arithmetic per texture operation",
  ops_share: "share of operations",
};

/** @type {Record<string, string>} */
const COUNTERS = {
  "gpu.time": "GPU time",
  "ia.vertices": "vertices read",
  "ia.primitives": "primitives",
  "vs.invocations": "vertices shaded",
  "fs.invocations": "fragments",
  "tcs.patches": "patches",
  "gs.primitives": "primitives from geometry shaders",
  "clip.primitives_in": "primitives before clipping",
  "clip.primitives_out": "primitives after clipping",
  "samples.passed": "samples passed",
  "cmd.draws": "draws",
  "cmd.dispatches": "dispatches",
  "cmd.render_passes": "render passes",
  "cmd.barriers": "barriers",
  "cmd.pipeline_binds": "pipeline binds",
  "vs.reuse": "uses of each vertex",
  "fs.overdraw": "fragments per pixel",
  "fs.per_primitive": "fragments per primitive",
  "clip.culled_estimate": "culled, estimated",
  "depth.rejected_estimate": "rejected by depth, estimated",
  "color.bytes_written_estimate": "colour written, estimated",
  "gpu.cycles": "GPU cycles",
  "gpu.busy": "GPU busy",
  "gpu.frequency": "GPU clock",
  "shader.busy": "shader cores busy",
  "memory.bytes_read": "memory read",
  "memory.bytes_written": "memory written",
};

const FLAGS = ["partial", "interpolated", "samples lost", "perturbed", "shared", "invalid"];
const SUFFIXES = new Map([["ns", [" ns", " µs", " ms", " s"]], ["bytes", [" B", " kB", " MB", " GB"]]]);
const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @type {(table: Record<string, string>, key: string) => string | undefined} */
const lookUp = (table, key) => (Object.keys(table).includes(key) ? table[key] : undefined);

/** @param {string} prefix Such as "fs", or "vs+gs" for merged stages. */
export const stageWords = (prefix) => `${prefix.split("+").map((each) => lookUp(STAGES, each) ?? each).join(" and ")} shader`;

/** @param {string} id One that has no plainer name stays as it is. */
export function counterWords(id) {
  const [prefix, rest] = id.split(".");
  const ofStage = lookUp(STAGES, prefix) && lookUp(SHADER_WORK, rest);
  return lookUp(COUNTERS, id) ?? lookUp(SHADER_WORK, id) ?? (ofStage ? `${stageWords(prefix)} ${ofStage}` : id);
}

/** @param {number} status */
export const flagWords = (status) => FLAGS.filter((_, bit) => status & (1 << bit)).join(", ");

/** @param {string} shaders */
export const shortHashes = (shaders) => shaders.replace(/(=[0-9a-f]{8})[0-9a-f]+/g, "$1");

/** @type {(value: number | null, unit?: string) => string} */
export function quantity(value, unit = "") {
  if (value === null || !Number.isFinite(value)) return "-";
  if (unit === "percent") return `${value.toFixed(1)}%`;
  const suffixes = SUFFIXES.get(unit);
  let step = 0;
  for (; suffixes && step < 3 && value >= 999.5; step++) value /= 1000;
  const isWhole = (Number.isInteger(value) && !step) || value >= 99.95;
  return (isWhole ? wholeNumbers.format(value) : value.toPrecision(3)) + (suffixes?.[step] ?? "");
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${quantity(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {import("./data.js").Work} work */
function sizeWords({ kind, name, elements, instances }) {
  const [one, many] = kind !== "draw" || /Mesh/.test(name) ? ["work group", "work groups"]
    : /Indexed|Elements/.test(name) ? ["index", "indices"] : ["vertex", "vertices"];
  return elements ? `${quantity(elements)} ${elements === 1 ? one : many}${instances > 1 ? ` × ${quantity(instances)}` : ""}` : "";
}

/** @param {import("./data.js").Stutter} stutter */
export const stutterWords = ({ cause, part, excess }) =>
  `A stutter, ${quantity(excess, "ns")} longer than its neighbours. The main cause: ${cause}, ${quantity(part, "ns")}.`;

/** @param {import("./data.js").Work} work What tells it from its neighbours, the most telling first. */
export function workWords(work) {
  const command = work.name === work.label.split("/").pop() ? "" : work.name;
  const parts = [work.label, work.pipeline, sizeWords(work) || command, work.pipeline ? "" : shortHashes(work.shaders)];
  return parts.filter(Boolean).join(" · ") || work.description;
}

/** @type {(number: number, name: string) => string} */
export const passWords = (number, name) => [number ? `pass ${number}` : "", name].filter(Boolean).join(", ");

/** @param {import("./data.js").Gap} gap */
export function gapWords({ count, reason, counters, subject }) {
  const what = [counters && `${counters} of`, shortHashes(subject) || "some work"].filter(Boolean).join(" ");
  return `Not measured: ${what}, because ${reason}${count > 1 ? ` (${counted(count, "time")})` : ""}.`;
}

/** @param {string} key Such as "index_count" or "image.0.1". */
export function stateWords(key) {
  const [kind, set, binding, item] = key.split(".");
  if (kind !== "image" || !set) return key.replace(/_/g, " ");
  return binding ? `image at set ${set}, binding ${binding}${item ? `[${item}]` : ""}` : `image at unit ${set}`;
}
