// Moves through the frames by button, slider and key, and has each panel show the current one.
import { showCost } from "./cost.mjs";
import { byId, make } from "./dom.mjs";
import { listFindings } from "./findings.mjs";
import { showMemory } from "./memory.mjs";
import { framesOf } from "./recording.mjs";
import { showSource } from "./source.mjs";
import { showThreads, warpStates } from "./threads.mjs";
import { drawTimeline } from "./timeline.mjs";
import { storyOf } from "./words.mjs";

/** @param {import("./recording.mjs").Recording} recording @param {import("./recording.mjs").Frame[]} frames */
function startPlayer(recording, frames) {
  const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
  const last = frames.length - 1;
  let position = 0;
  /** @type {number | undefined} */
  let timer;

  const scenes = listFindings(recording, frames, goTo);
  const wrong = new Set(scenes.map((scene) => frames[scene.frame].operation));
  const markOperation = drawTimeline(recording.operations, wrong, (operation) =>
    goTo(frames.findIndex((frame) => frame.operation === operation)),
  );

  /** @param {number} wanted */
  function show(wanted) {
    position = Math.max(0, Math.min(last, wanted));
    const frame = frames[position];
    const scene = scenes.find((each) => each.frame === position);
    const warps = warpStates(frame);
    scrubber.value = `${position}`;
    byId("position").textContent = `${position + 1} of ${last + 1}`;
    byId("story").replaceChildren(scene ? make("strong", "", `${scene.finding.kind}: `) : "", scene?.story ?? storyOf(frame));
    for (const each of scenes) each.button.ariaCurrent = `${each.frame === position}`;
    showSource(recording.files, frame, warps, scene?.finding.places ?? []);
    showThreads(frame, warps, scene, (step) => goTo(frames.findIndex((each) => each.step === step)));
    showMemory(frame, scene);
    showCost(frame);
    markOperation(frame.operation);
  }

  function pause() {
    clearTimeout(timer);
    timer = undefined;
    byId("play").textContent = "Play";
  }

  /** @param {number} wanted */
  function goTo(wanted) {
    pause();
    show(wanted);
  }

  /** Plays until the end, or until a finding. @param {number} from */
  function play(from) {
    show(from);
    if (position === last || scenes.some((scene) => scene.frame === position)) return pause();
    byId("play").textContent = "Pause";
    timer = window.setTimeout(() => play(position + 1), Number(speed.value));
  }

  const playOrPause = () => (timer === undefined ? play(position === last ? 0 : position + 1) : pause());

  /** @type {Record<string, () => void>} */
  const keys = {
    " ": playOrPause,
    ArrowLeft: () => goTo(position - 1),
    ArrowRight: () => goTo(position + 1),
    PageUp: () => goTo(position - 10),
    PageDown: () => goTo(position + 10),
    Home: () => goTo(0),
    End: () => goTo(last),
  };
  document.addEventListener("keydown", (event) => {
    const hasOwnUse = /** @type {Element} */ (event.target).matches(event.key === " " ? "button, summary, select" : "select");
    if (!(event.key in keys) || hasOwnUse || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  byId("play").addEventListener("click", playOrPause);
  byId("back").addEventListener("click", keys.ArrowLeft);
  byId("next").addEventListener("click", keys.ArrowRight);
  scrubber.max = `${last}`;
  scrubber.addEventListener("input", () => goTo(Number(scrubber.value)));
  show(scenes[0]?.frame ?? 0);
}

/** @type {import("./recording.mjs").Recording} */
const wholeRecording = JSON.parse(byId("recording").textContent);
const allFrames = framesOf(wholeRecording.operations);
document.title = byId("title").textContent = `Replay of ${wholeRecording.title}`;
byId("remarks").textContent = wholeRecording.remarks.join(" ");
byId("remarks").hidden = wholeRecording.remarks.length === 0;
if (allFrames.length > 0) {
  startPlayer(wholeRecording, allFrames);
} else {
  listFindings(wholeRecording, [], () => {});
  for (const part of document.querySelectorAll("#player, main, footer")) part.remove();
}

// A page that shows this one in a frame makes that frame high enough.
const tellHeight = () => parent.postMessage({ replayHeight: document.body.offsetHeight + 1 }, "*");
if (parent !== window) {
  new ResizeObserver(tellHeight).observe(document.body);
  addEventListener("message", tellHeight);
}
