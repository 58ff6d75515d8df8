// Puts numbers, threads and steps into words.
import { countOf, lanesOf, threadsInWarp, touchesOf, warpSize } from "./recording.mjs";

/** @import {Frame, Launch, MemoryArray, Operation, Step} from "./recording.mjs" */

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * "5", or "(1, 2)" in a shape of several dimensions.
 * @param {number} index
 * @param {number[]} shape
 */
export function positionName(index, [x, y, z]) {
  if (y === 1 && z === 1) return `${index}`;
  const position = [index % x, Math.floor(index / x) % y, Math.floor(index / x / y)];
  return `(${position.slice(0, z === 1 ? 2 : 3).join(", ")})`;
}

/** @param {Launch} launch @param {number} block @param {number} thread */
export const threadName = (launch, block, thread) =>
  `thread ${positionName(thread, launch.block)} of block ${positionName(block, launch.grid)}`;

/** @param {Launch} launch */
export const shapeName = (launch) =>
  `${counted(countOf(launch.grid), "block")} of ${counted(countOf(launch.block), "thread")}`;

/** @param {MemoryArray} array @param {number} index Counted in numbers, and not in vectors. */
export function elementName({ name, components }, index) {
  const element = `${name}[${Math.floor(index / components)}]`;
  return components === 1 ? element : `${element}.${"xyzw"[((index % components) + components) % components]}`;
}

/** @param {number} bits */
function halfValue(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

/**
 * @param {string} hex The bytes, lowest first.
 * @param {string} type
 * @param {number} digits The most that a float is given.
 */
export function valueText(hex, type, digits) {
  if (hex === "") return "";
  const bits = BigInt(`0x${(hex.match(/../g) ?? []).reverse().join("")}`);
  if (type[0] === "u") return `${bits}`;
  if (!type.includes("f")) return `${BigInt.asIntN(hex.length * 4, bits)}`;
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, bits << BigInt(64 - hex.length * 4));
  const value = type === "f16" ? halfValue(Number(bits)) : type === "f64" ? view.getFloat64(0) : view.getFloat32(0);
  return `${Number.isInteger(value) && Math.abs(value) < 1e7 ? value : Number(value.toPrecision(digits))}`;
}

/** @param {Launch} launch @param {Step} step */
function elementsName(launch, step) {
  if (step.array === undefined) return "an address that is in no buffer";
  const array = launch.arrays[step.array];
  const indices = [...new Set(touchesOf(launch, step).map(({ index }) => index))].sort((a, b) => a - b);
  const [first, last] = [indices[0], indices[indices.length - 1]];
  const name = (/** @type {number} */ index) => elementName(array, index);
  const where = array.owner + (step.bad ? "" : ` in ${array.shared ? "shared" : "global"} memory`);
  if (first === last) return name(first) + where;
  const range = `${name(first)} to ${name(last)}`;
  return (last - first + 1 === indices.length ? range : `${indices.length} elements from ${range}`) + where;
}

/** @param {Launch} launch @param {Step} step */
function stepStory(launch, step) {
  const block = `block ${positionName(step.block, launch.grid)}`;
  const lanes = lanesOf(step.lanes);
  const threads = threadsInWarp(launch, step.warp);
  const warp = `warp ${step.warp} of ${block}`;
  const who =
    lanes.length === 1
      ? `T${threadName(launch, step.block, step.warp * warpSize + lanes[0]).slice(1)}`
      : `In ${warp}, ${lanes.length === threads ? `all ${threads}` : `${lanes.length} of ${threads}`} threads`;
  const does = (/** @type {string} */ verb) => `${who} ${verb}${lanes.length === 1 ? "s" : ""}`;
  const line = `line ${launch.sites[step.site][1]}`;
  switch (step.kind) {
    case "line":
      return `${does("run")} ${line}.`;
    case "shuffle":
      return `${does("exchange")} values within the warp, with no memory involved.`;
    case "wait":
      return `${does("arrive")} at the barrier on ${line}.`;
    case "open":
      return `The barrier opens, and ${counted(lanes.length, "warp")} of ${block} can go on.`;
    case "end":
      return `W${warp.slice(1)} has finished.`;
    case "gap":
      return `Steps of ${block} are left out here, to keep the page small.`;
    default: {
      const verb = { load: "read", store: "write", atomic: "atomically update" }[step.kind];
      if (step.issuer !== undefined) {
        const issuer = threadName(launch, step.block, step.warp * warpSize + step.issuer);
        return `${step.multiplies ? "A wgmma" : "A bulk copy"} that ${issuer} began ${verb}s ${elementsName(launch, step)}.`;
      }
      return `${does(verb)} ${elementsName(launch, step)}${step.bad ? ", which is not allowed" : ""}.`;
    }
  }
}

/** @param {Operation} operation */
function operationStory({ kind, name, stream, bytes = 0, launch }) {
  const where = stream === "graph" ? "In a graph" : `In ${stream === "default" ? "the default stream" : stream}`;
  if (launch) {
    const leftOut = launch.steps.length === 0 ? " Its steps are not on this page." : "";
    return `${where}, launch ${launch.number} starts the kernel ${name} with ${shapeName(launch)}.${leftOut}`;
  }
  if (kind === "copy") return `${where}, a copy moves ${counted(bytes, "byte")} ${name}.`;
  if (kind === "memset") return `${where}, a memset fills ${counted(bytes, "byte")}.`;
  if (kind === "record") return `${where}, an event is recorded.`;
  return kind === "wait" ? `${where}, the work that follows waits for an event.` : `${where}, a host function runs.`;
}

/** @param {Frame} frame */
export const storyOf = ({ operation, launch, step }) =>
  launch && step ? stepStory(launch, step) : operationStory(operation);
