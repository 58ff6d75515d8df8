// Shows where each warp of the current block is: as a row of lanes, and beside its source line.
import { button, byId, keepInView, make } from "./dom.mjs";
import { countOf, hasBit, threadsInWarp, warpSize } from "./recording.mjs";
import { positionName, shapeName } from "./words.mjs";

/** @import {Frame, Launch, Place, Step} from "./recording.mjs" */
/** @import {Scene} from "./findings.mjs" */
/** @typedef {{state: "new" | "ready" | "waiting" | "done", lanes: number, place?: Place}} WarpState */

/** The block of the last step that was taken, or else of the first. @param {Frame} frame */
export const blockOf = ({ launch, done }) => launch?.steps[Math.max(0, done - 1)]?.block ?? 0;

/** @param {Frame} frame @returns {WarpState[]} */
export function warpStates(frame) {
  const { launch, done } = frame;
  if (!launch?.steps.length) return [];
  const block = blockOf(frame);
  /** @type {WarpState[]} */
  const warps = Array.from({ length: Math.ceil(countOf(launch.block) / warpSize) }, () => ({ state: "new", lanes: ~0 }));
  for (const step of launch.steps.slice(0, done)) {
    if (step.block !== block || step.kind === "gap") continue;
    if (step.kind === "open") {
      for (const [index, warp] of warps.entries()) if (hasBit(step.lanes, index)) warp.state = "ready";
    } else if (step.kind === "end") {
      warps[step.warp] = { state: "done", lanes: 0 };
    } else {
      const waits = step.kind === "wait";
      const earlier = waits && warps[step.warp].state === "waiting" ? warps[step.warp].lanes : 0;
      const lanes = step.issuer === undefined ? step.lanes : 1 << step.issuer;
      warps[step.warp] = { state: waits ? "waiting" : "ready", lanes: lanes | earlier, place: launch.sites[step.site] };
    }
  }
  return warps;
}

/** @type {Launch | undefined} */
let launchWithButtons;

/** @param {Launch} launch @param {number} current @param {(step: Step) => void} goToStep */
function showBlocks(launch, current, goToStep) {
  const box = byId("blocks");
  if (launchWithButtons !== launch) {
    launchWithButtons = launch;
    const firstSteps = new Map([...launch.steps].reverse().map((step) => [step.block, step]));
    const buttons = [...firstSteps].sort(([a], [b]) => a - b).map(([block, step]) => {
      const choice = button(`block ${positionName(block, launch.grid)}`, () => goToStep(step));
      choice.dataset.block = `${block}`;
      return choice;
    });
    box.replaceChildren(...buttons);
    box.hidden = countOf(launch.grid) === 1;
  }
  for (const choice of box.querySelectorAll("button")) choice.ariaCurrent = `${choice.dataset.block === `${current}`}`;
}

/**
 * @param {Frame} frame
 * @param {WarpState[]} warps
 * @param {Scene | undefined} scene
 * @param {(step: Step) => void} goToStep
 */
export function showThreads(frame, warps, scene, goToStep) {
  const { launch, step } = frame;
  byId("warps-panel").hidden = warps.length === 0;
  if (!launch || warps.length === 0) return;
  byId("shape").textContent = `launch ${launch.number}: ${shapeName(launch)}`;
  showBlocks(launch, blockOf(frame), goToStep);
  const culprits = (scene?.mistake?.sides ?? []).filter(({ block }) => block === blockOf(frame));
  const rows = warps.map(({ state, lanes, place }, warp) => {
    const runs = step?.warp === warp && state === "ready" && step.kind !== "open";
    const look = runs ? "now" : state === "waiting" ? "waiting" : "ready";
    const cells = Array.from({ length: threadsInWarp(launch, warp) }, (_, lane) => {
      const isCulprit = culprits.some(({ thread }) => thread === warp * warpSize + lane);
      const cell = make("i", `lane ${isCulprit ? "wrong" : hasBit(lanes, lane) ? look : ""}`);
      cell.title = `thread ${positionName(warp * warpSize + lane, launch.block)}`;
      return cell;
    });
    const words = { new: "not begun", ready: `line ${place?.[1]}`, waiting: "at barrier", done: "finished" }[state];
    return make("div", "warp", make("span", "", `warp ${warp}`), make("span", "lanes", ...cells), make("span", "", words));
  });
  byId("warps").replaceChildren(...rows);
  if (step) keepInView(byId("warps"), rows[step.warp]);
}
