// Draws the sectors of an access to global memory, or the banks of one to shared memory.
import { byId, make } from "./dom.mjs";
import { counted } from "./words.mjs";

/** @import {Frame} from "./recording.mjs" */

const sectorBytes = 32;
const bankCount = 32;
const bankBytes = 4;

/** @param {Set<number>} addresses Of each byte. @param {number} count */
function drawSectors(addresses, count) {
  const sectors = [...new Set([...addresses].map((address) => Math.floor(address / sectorBytes)))];
  const boxes = sectors.sort((a, b) => a - b).map((sector) => {
    const bytes = Array.from({ length: sectorBytes }, (_, byte) => addresses.has(sector * sectorBytes + byte));
    return make("span", "sector", ...bytes.map((isUsed) => make("i", isUsed ? "used" : "")));
  });
  const share = `The threads use ${addresses.size} of those ${count * sectorBytes} bytes.`;
  const words = ` Global memory moves whole sectors of ${sectorBytes} bytes. ${share}`;
  return [make("p", "", make("b", "", `${counted(count, "sector")}.`), words), make("div", "sectors", ...boxes)];
}

/** @param {Set<number>} addresses Of each byte. @param {number} passes */
function drawBanks(addresses, passes) {
  const words = [...new Set([...addresses].map((address) => Math.floor(address / bankBytes)))];
  const columns = Array.from({ length: bankCount }, (_, bank) =>
    make("span", "bank", ...words.filter((word) => word % bankCount === bank).map(() => make("i", ""))),
  );
  const banks = make("div", "banks", ...columns);
  const tallest = Math.max(...columns.map((column) => column.childElementCount));
  banks.style.setProperty("--word-height", `${Math.max(2, Math.min(14, Math.floor(56 / tallest)))}px`);
  const verdict = `${passes} ${passes === 1 ? "pass" : "passes"}.`;
  const reason = ` Shared memory has ${bankCount} banks, and each serves one word in a pass.`;
  const scale = make("div", "banks-scale quiet", make("span", "", "bank 0"), make("span", "", `bank ${bankCount - 1}`));
  return [make("p", "", make("b", "", verdict), reason), banks, scale];
}

/** @param {Frame} frame */
export function showCost({ launch, step }) {
  const box = byId("cost");
  byId("cost-panel").hidden = byId("memory-panel").hidden;
  if (!launch || step?.array === undefined || !step.cost) {
    box.replaceChildren(make("p", "quiet", "No sector or bank is used in this step."));
    return;
  }
  const { start, shared } = launch.arrays[step.array];
  const bytesAt = (/** @type {number} */ offset) => Array.from({ length: step.bytes ?? 0 }, (_, byte) => start + offset + byte);
  const addresses = new Set(step.offsets?.flatMap(bytesAt));
  box.className = step.kind === "load" ? "" : "writes";
  box.replaceChildren(...(shared ? drawBanks : drawSectors)(addresses, step.cost));
}
