// Shows the source, with the current line lit and each warp beside its line.
import { byId, keepInView, make } from "./dom.mjs";

/** @import {Frame, Place, SourceFile} from "./recording.mjs" */
/** @import {WarpState} from "./threads.mjs" */

/** @type {SourceFile | undefined} */
let fileOnShow;
/** @type {Map<number, HTMLElement>} */
let sourceRows = new Map();

/** @param {SourceFile} file */
function openFile(file) {
  fileOnShow = file;
  byId("file").textContent = file.name;
  sourceRows = new Map(
    file.lines.map(([number, text]) => [
      number,
      make("div", "source-line", make("span", "number", `${number}`), make("code", "", text), make("span", "here")),
    ]),
  );
  for (const [number, row] of sourceRows) row.classList.toggle("after-gap", number > 1 && !sourceRows.has(number - 1));
  byId("source").replaceChildren(...sourceRows.values());
}

/** @param {number[]} warps */
const warpsLabel = (warps) =>
  warps.length > 3 ? `${warps.length} warps` : `warp${warps.length === 1 ? "" : "s"} ${warps.join(", ")}`;

/**
 * @param {SourceFile[]} files
 * @param {Frame} frame
 * @param {WarpState[]} warps
 * @param {Place[]} wrong The lines of the finding on show.
 */
export function showSource(files, { operation, launch, step }, warps, wrong) {
  const [file, line] = launch && step ? launch.sites[step.site] : operation.place;
  const wanted = files[file] ?? fileOnShow ?? files[0];
  byId("source-panel").hidden = !wanted;
  if (!wanted) return;
  if (wanted !== fileOnShow) openFile(wanted);
  for (const [number, row] of sourceRows) {
    const isHere = (/** @type {Place | undefined} */ place) => place?.[1] === number && files[place[0]] === wanted;
    const here = step ? [...warps.keys()].filter((warp) => isHere(warps[warp].place)) : [];
    row.classList.toggle("now", isHere([file, line]));
    row.classList.toggle("wrong", wrong.some(isHere));
    row.children[2].textContent = here.length > 0 ? warpsLabel(here) : "";
  }
  const current = byId("source").querySelector(".now");
  if (current instanceof HTMLElement) keepInView(byId("source"), current);
}
