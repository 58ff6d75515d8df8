// Shows each array as a grid of cells, which light up as they are read and written.
import { byId, keepInView, make } from "./dom.mjs";
import { numberBytes, shareCluster, touchesOf, warpSize } from "./recording.mjs";
import { blockOf } from "./threads.mjs";
import { counted, elementName, threadName, valueText } from "./words.mjs";

/** @import {Frame, Launch, MemoryArray, Step} from "./recording.mjs" */
/** @import {Scene} from "./findings.mjs" */
/** @typedef {{at: number, step: Step, lane: number, hex: string}} Touch */

/** Shared memory is shown whole up to a tile of 32 by 33, and global memory up to fewer rows. */
const wholeRows = { shared: 33, global: 8 };
const mostArrays = 8;

/** @type {{launch?: Launch, cells: Map<number, Touch[]>[]}} */
let touchIndex = { cells: [] };

/** For each array of a launch, the touches of each of its cells in order. @param {Launch} launch */
function cellsOf(launch) {
  if (touchIndex.launch === launch) return touchIndex.cells;
  /** @type {Map<number, Touch[]>[]} */
  const cells = launch.arrays.map(() => new Map());
  for (const [at, step] of launch.steps.entries()) {
    for (const { index, lane, hex } of touchesOf(launch, step)) {
      const touched = cells[step.array ?? 0];
      if (!touched.has(index)) touched.set(index, []);
      touched.get(index)?.push({ at, step, lane: step.issuer ?? lane, hex });
    }
  }
  touchIndex = { launch, cells };
  return cells;
}

/**
 * A small array is shown whole. Of a large one, the rows that this block uses nearest in time are:
 * enough of them for its most scattered access.
 * @param {Frame} frame
 * @param {MemoryArray} array
 * @param {Map<number, Touch[]>} cells
 * @param {number} columns
 */
function rowsToShow(frame, array, cells, columns) {
  const rows = Math.ceil(array.bytes / numberBytes(array) / columns);
  const isSmall = rows <= (array.shared ? wholeRows.shared : wholeRows.global);
  const block = blockOf(frame);
  const distances = new Map(Array.from({ length: isSmall ? rows : 0 }, (_, row) => [row, 0]));
  /** @type {Map<number, Set<number>>} */
  const rowsOfSteps = new Map();
  for (const [index, touches] of cells) {
    const row = Math.floor(index / columns);
    for (const { at, step } of touches) {
      if (step.block !== block) continue;
      distances.set(row, Math.min(distances.get(row) ?? Infinity, Math.abs(at - frame.done + 1)));
      rowsOfSteps.set(at, (rowsOfSteps.get(at) ?? new Set()).add(row));
    }
  }
  const widest = Math.max(wholeRows.global, ...Array.from(rowsOfSteps.values(), ({ size }) => size));
  const nearest = [...distances].sort((a, b) => a[1] - b[1]).slice(0, widest + (isSmall ? rows : 0));
  return nearest.length === 0 ? [0] : nearest.map(([row]) => row).sort((a, b) => a - b);
}

/**
 * @param {Frame & {launch: Launch}} frame
 * @param {MemoryArray} array
 * @param {number} index
 * @param {Touch[]} all
 */
function cellOf(frame, array, index, all) {
  // Each cluster has shared arrays of its own.
  const touches = array.shared ? all.filter(({ step }) => shareCluster(frame.launch, step.block, blockOf(frame))) : all;
  const past = touches.filter(({ at }) => at < frame.done);
  const last = past.at(-1);
  const write = past.filter(({ step }) => step.kind !== "load").at(-1);
  // Global memory held from the start what its first reader found.
  const known = last ?? (!array.shared && touches[0]?.step.kind === "load" ? touches[0] : undefined);
  const isNow = last !== undefined && last.step === frame.step;
  const cell = make("span", `cell ${isNow ? `now ${last.step.kind}` : ((write ?? last)?.step.kind ?? "")}`);
  cell.classList.toggle("wrong", last?.step.bad === true);
  cell.classList.toggle("outside", index < 0 || index * numberBytes(array) >= array.bytes);
  const value = valueText(known?.hex ?? "", array.type, 7);
  const writer = write && threadName(frame.launch, write.step.block, write.step.warp * warpSize + write.lane);
  cell.title =
    elementName(array, index) +
    array.owner +
    (value === "" ? "" : ` = ${value}`) +
    (write && !write.step.bad ? `, written by ${writer} on line ${frame.launch.sites[write.step.site][1]}` : "");
  return { cell, text: valueText(known?.hex ?? "", array.type, 3) };
}

/**
 * @param {Frame & {launch: Launch}} frame
 * @param {number} number Of the array.
 * @param {Scene | undefined} scene
 */
function gridOf(frame, number, scene) {
  const array = frame.launch.arrays[number];
  const cells = cellsOf(frame.launch)[number];
  const size = numberBytes(array);
  const length = Math.floor(array.bytes / size);
  // Few cells have room for their values. Many are laid out a warp wide, which is also one row of banks.
  const columns = length <= 32 ? 8 : length <= 64 ? 16 : warpSize;
  const mistake = scene?.mistake?.array === number ? scene.mistake : undefined;
  const grid = make("div", columns === warpSize ? "grid dense" : "grid");
  grid.style.setProperty("--columns", `${columns}`);
  let next = 0;
  for (const row of rowsToShow(frame, array, cells, columns)) {
    if (row > next) grid.append(make("span", "skipped"));
    next = row + 1;
    grid.append(make("span", "index", `${Math.floor((row * columns) / array.components)}`));
    for (let index = row * columns; index < next * columns; ++index) {
      const { cell, text } = cellOf(frame, array, index, cells.get(index) ?? []);
      if (columns < warpSize) cell.textContent = text;
      if (mistake && Math.floor((mistake.offset ?? NaN) / size) === index) cell.classList.add("wrong");
      grid.append(cell);
    }
  }
  if (next * columns < length) grid.append(make("span", "skipped"));
  const about = `${array.shared ? "shared" : "global"} memory, ${counted(Math.floor(length / array.components), "element")}`;
  return make("div", "array", make("h3", "", `${array.name}${array.owner} `, make("small", "", about)), grid);
}

/** @param {Frame} frame @param {Scene | undefined} scene */
export function showMemory(frame, scene) {
  const { launch, step } = frame;
  byId("memory-panel").hidden = !launch?.steps.length || launch.arrays.length === 0;
  if (!launch?.steps.length) return;
  const numbers = [...launch.arrays.keys()].filter((number) => number < mostArrays || number === step?.array);
  const grids = numbers.map((number) => gridOf({ ...frame, launch }, number, scene));
  byId("memory").replaceChildren(...grids);
  if (step?.array !== undefined) keepInView(byId("memory"), grids[numbers.indexOf(step.array)]);
}

byId("memory").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.title) byId("cell").textContent = target.title;
});
