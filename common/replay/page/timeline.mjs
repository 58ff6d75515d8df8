// Draws the work of each stream on a line of its own, with an arrow where one waits for another.
import { byId, make } from "./dom.mjs";

/** @import {Operation} from "./recording.mjs" */

const rowHeight = 34;
const boxHeight = 22;
const boxWidth = 84;
const boxGap = 12;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {Operation} operation */
function labelOf({ kind, name }) {
  const label = kind === "kernel" ? name : kind === "record" ? "event" : kind;
  return label.length > 10 ? `${label.slice(0, 9)}…` : label;
}

/**
 * Each box begins right of all that ended before it began, so boxes overlap only if their work does.
 * @param {Operation[]} operations
 */
function columnsOf(operations) {
  /** @type {Map<Operation, number>} */
  const columns = new Map();
  for (const operation of [...operations].sort((a, b) => a.start - b.start || a.id - b.id)) {
    let column = 0;
    for (const [earlier, at] of columns) column = Math.max(column, earlier.end <= operation.start ? at + 1 : at);
    while ([...columns].some(([other, at]) => at === column && other.stream === operation.stream)) ++column;
    columns.set(operation, column);
  }
  return columns;
}

/**
 * @param {Operation[]} all
 * @param {Set<Operation>} wrong
 * @param {(operation: Operation) => void} goToOperation
 * @returns {(current: Operation) => void} Marks the operation that is on show.
 */
export function drawTimeline(all, wrong, goToOperation) {
  const operations = all.filter(({ kind }) => kind !== "other");
  const streams = [...new Set(operations.map(({ stream }) => stream))];
  byId("timeline-panel").classList.toggle("several", streams.length > 1);
  const columns = columnsOf(operations);
  const left = (/** @type {Operation} */ operation) => 2 + (columns.get(operation) ?? 0) * (boxWidth + boxGap);
  const middle = (/** @type {Operation} */ operation) => (streams.indexOf(operation.stream) + 0.5) * rowHeight;

  /** The operations on show that each one waits for, directly or through those that are not. */
  const awaited = /** @type {Map<number, Operation[]>} */ (new Map());
  const furthestAwaited = /** @type {Map<string, number>} */ (new Map());
  const arrows = [];
  for (const operation of all) {
    const earlier = [...new Set(operation.after.flatMap((id) => awaited.get(id) ?? []))];
    awaited.set(operation.id, operation.kind === "other" ? earlier : [operation]);
    if (operation.kind === "other") continue;
    for (const stream of streams.filter((each) => each !== operation.stream)) {
      // A wait for later work of a stream is one for its earlier work too.
      const from = earlier.filter((each) => each.stream === stream).sort((a, b) => left(b) - left(a))[0];
      const pair = `${stream} ${operation.stream}`;
      if (!from || left(from) <= (furthestAwaited.get(pair) ?? -1)) continue;
      furthestAwaited.set(pair, left(from));
      const path = `M${left(from) + boxWidth} ${middle(from)}h4V${middle(operation)}H${left(operation)}m-5-4l5 4l-5 4`;
      arrows.push(shape("path", { class: "arrow", d: path }));
    }
  }

  const boxes = operations.map((operation) => {
    const box = shape(
      "g",
      { class: `operation ${operation.kind}`, transform: `translate(${left(operation)} ${middle(operation)})` },
      shape("title", {}, `${operation.kind} ${operation.name}`),
      shape("rect", { y: -boxHeight / 2, width: boxWidth, height: boxHeight, rx: 4 }),
      shape("text", { x: boxWidth / 2, y: 4 }, labelOf(operation)),
    );
    box.classList.toggle("wrong", wrong.has(operation));
    box.addEventListener("click", () => goToOperation(operation));
    return box;
  });
  const size = { width: Math.max(...operations.map(left)) + boxWidth + 2, height: streams.length * rowHeight };
  const track = make("div", "track", shape("svg", size, ...arrows, ...boxes));
  byId("timeline").append(make("div", "names", ...streams.map((stream) => make("div", "", stream))), track);

  return (current) => {
    const now = operations.indexOf(current);
    for (const [index, box] of boxes.entries()) {
      box.classList.toggle("now", index === now);
      box.classList.toggle("later", index > now);
    }
    const offset = left(current) - track.scrollLeft;
    if (offset < 0 || offset + boxWidth > track.clientWidth) track.scrollLeft = left(current) - track.clientWidth / 2;
  };
}
