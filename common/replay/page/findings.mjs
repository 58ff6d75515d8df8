// Lists the findings, and finds the frames in which each one happens.
import { button, byId, make } from "./dom.mjs";
import { hasBit, lanesOf, numberBytes, samePlace, warpSize } from "./recording.mjs";
import { elementName, threadName } from "./words.mjs";

/** @import {Finding, Frame, Mistake, Recording, Side} from "./recording.mjs" */

/**
 * @typedef {object} Scene A frame that shows a finding, or one side of a race.
 * @property {number} frame
 * @property {Finding} finding
 * @property {string} caption
 * @property {string} [story] What to say in place of the step.
 * @property {Mistake} [mistake]
 */

/** @param {Frame} frame @param {Mistake} mistake @param {Side} side */
function shows({ launch, step }, { array, offset }, { block, thread, place }) {
  if (!launch || !step || step.kind === "open" || step.kind === "gap") return false;
  const lane = thread % warpSize;
  if (step.block !== block || step.warp !== (thread - lane) / warpSize || !hasBit(step.lanes, lane)) return false;
  if (!samePlace(launch.sites[step.site], place)) return false;
  if (offset === undefined) return true;
  const start = step.offsets?.[lanesOf(step.lanes).indexOf(lane)] ?? NaN;
  return step.array === array && start <= offset && offset < start + (step.bytes ?? 0);
}

/** @param {Frame[]} frames @param {Finding} finding @param {Mistake} mistake @returns {Scene[]} */
function scenesOfMistake(frames, finding, mistake) {
  const own = [...frames.keys()].filter((at) => frames[at].launch?.mistakes.includes(mistake));
  const [culprit, other = []] = mistake.sides.map((side) => own.filter((at) => shows(frames[at], mistake, side)));
  const verb = (/** @type {number} */ at) => (frames[at].step?.kind === "load" ? "reads" : "writes");
  if (mistake.sides.length === 1 || culprit.length === 0 || other.length === 0) {
    const frame = culprit.find((at) => frames[at].step?.bad || frames[at].step?.kind === "wait") ?? culprit[0];
    return frame === undefined ? [] : [{ frame, finding, mistake, caption: "Show me" }];
  }
  // One of the two sides writes. The closest such pair is the one to show.
  const pairs = culprit.slice(0, 100).flatMap((a) => other.slice(0, 100).map((b) => [a, b]));
  const distance = (/** @type {number[]} */ pair) =>
    Math.abs(pair[0] - pair[1]) + (pair.every((at) => verb(at) === "reads") ? frames.length : 0);
  const closest = pairs.reduce((best, pair) => (distance(pair) < distance(best) ? pair : best));
  const launch = /** @type {import("./recording.mjs").Launch} */ (frames[closest[0]].launch);
  const array = launch.arrays[mistake.array ?? 0];
  const element = elementName(array, Math.floor((mistake.offset ?? 0) / numberBytes(array)));
  const deeds = mistake.sides.map(({ block, thread }, nth) => `${threadName(launch, block, thread)} ${verb(closest[nth])}`);
  const scenes = closest.map((frame, nth) => {
    const other = `${deeds[1 - nth]} it on line ${mistake.sides[1 - nth].place[1]}`;
    const story = `Here ${deeds[nth]} ${element}, and ${other}. Nothing makes one wait for the other.`;
    return { frame, finding, mistake, story, caption: deeds[nth] };
  });
  scenes.sort((a, b) => a.frame - b.frame);
  return scenes.map((scene, nth) => ({ ...scene, caption: `Side ${nth + 1}: ${scene.caption}` }));
}

/** @param {Recording} recording @param {Frame[]} frames @param {Finding} finding @returns {Scene[]} */
function scenesOf({ operations }, frames, finding) {
  const isAt = (/** @type {import("./recording.mjs").Place} */ place) =>
    finding.places.some((own) => samePlace(own, place));
  const mistakes = operations
    .flatMap(({ launch }) => launch?.mistakes ?? [])
    .filter(({ kind, sides }) => kind === finding.kind && sides.every(({ place }) => isAt(place)));
  for (const mistake of mistakes) {
    const scenes = scenesOfMistake(frames, finding, mistake);
    if (scenes.length > 0) return scenes;
  }
  // What the host got wrong is shown at the work that its lines queued.
  return finding.places.flatMap((place) => {
    const frame = frames.findIndex(({ operation, step }) => !step && samePlace(operation.place, place));
    return frame < 0 ? [] : [{ frame, finding, caption: `Show line ${place[1]}` }];
  });
}

/**
 * @param {Recording} recording
 * @param {Frame[]} frames
 * @param {(frame: number) => void} goTo
 */
export function listFindings(recording, frames, goTo) {
  return recording.findings.flatMap((finding) => {
    const scenes = scenesOf(recording, frames, finding).map((scene) => ({
      ...scene,
      button: button(scene.caption, () => goTo(scene.frame)),
    }));
    const summary = make("summary", "", make("b", "", `${finding.kind}: `), finding.message);
    const details = make("details", "", summary, make("p", "", finding.detail), make("p", "", finding.cure));
    byId("findings").append(make("div", "finding", details, ...scenes.map((scene) => scene.button)));
    return scenes;
  });
}
