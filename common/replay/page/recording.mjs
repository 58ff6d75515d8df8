// The recording that common/replay/trace writes, and the frames that the player shows of it.

/**
 * @typedef {[file: number, line: number]} Place
 *
 * @typedef {object} MemoryArray
 * @property {string} name
 * @property {string} owner " of rank 1" for the shared memory of a block in a cluster, or empty.
 * @property {boolean} shared
 * @property {number} bytes
 * @property {number} start Its address modulo 128, which decides its sectors and banks.
 * @property {string} type Of one number, as PTX names it: "f32".
 * @property {number} components Numbers in one element: 4 for float4.
 *
 * @typedef {object} Step What one warp does on one line.
 * @property {"line" | "load" | "store" | "atomic" | "shuffle" | "wait" | "open" | "end" | "gap"} kind
 * @property {number} block
 * @property {number} warp
 * @property {number} site Index into the launch's sites.
 * @property {number} lanes A bit for each lane. For "open", a bit for each warp.
 * @property {number} [issuer] For a bulk copy, the lane that began it. `lanes` then only number its pieces.
 * @property {boolean} [multiplies] The same holds for a wgmma, which has this too.
 * @property {number} [array]
 * @property {number} [bytes] For each lane.
 * @property {number[]} [offsets] In bytes, for each of `lanes`.
 * @property {string} [values] The bytes of each lane after the access, in hexadecimal.
 * @property {number} [cost] Sectors, or passes through the banks.
 * @property {boolean} [bad] The addresses are not valid, and the access is not made.
 *
 * @typedef {{block: number, thread: number, place: Place}} Side
 * @typedef {{kind: string, sides: Side[], array?: number, offset?: number}} Mistake
 *
 * @typedef {object} Launch
 * @property {number} number
 * @property {number[]} grid
 * @property {number[]} block
 * @property {number[]} cluster
 * @property {Place[]} sites
 * @property {MemoryArray[]} arrays
 * @property {Step[]} steps Empty if the launch was left out.
 * @property {Mistake[]} mistakes
 *
 * @typedef {object} Operation One piece of work in a stream.
 * @property {number} id
 * @property {"kernel" | "copy" | "memset" | "record" | "wait" | "host" | "other"} kind
 * @property {string} name
 * @property {string} stream
 * @property {number} start
 * @property {number} end
 * @property {number[]} after The operations that it waits for.
 * @property {Place} place
 * @property {number} [bytes]
 * @property {Launch} [launch]
 *
 * @typedef {{kind: string, message: string, detail: string, cure: string, places: Place[]}} Finding
 * @typedef {{name: string, lines: [number, string][]}} SourceFile
 * @typedef {{title: string, remarks: string[], files: SourceFile[], findings: Finding[],
 *            operations: Operation[]}} Recording
 *
 * @typedef {object} Frame
 * @property {Operation} operation
 * @property {Launch | undefined} launch The one on show: this operation's, or the nearest.
 * @property {number} done How many steps of that launch have been taken.
 * @property {Step} [step] The last of those, unless the frame is about the operation as a whole.
 */

export const warpSize = 32;

/** @param {number[]} shape */
export const countOf = (shape) => shape[0] * shape[1] * shape[2];

/** @param {Place} a @param {Place} b */
export const samePlace = (a, b) => a[0] === b[0] && a[1] === b[1];

/** @param {number} mask @param {number} bit */
export const hasBit = (mask, bit) => ((mask >>> bit) & 1) === 1;

/** @param {number} mask */
export const lanesOf = (mask) => [...Array(warpSize).keys()].filter((lane) => hasBit(mask, lane));

/**
 * Whether two blocks are in one cluster. In a launch without clusters, each block is its own.
 * @param {Launch} launch
 * @param {number} first
 * @param {number} second
 */
export function shareCluster({ grid: [x, y], cluster }, first, second) {
  const strides = [1, x, x * y];
  const sides = [x, y, Infinity];
  const clusterAlong = (/** @type {number} */ axis, /** @type {number} */ block) =>
    Math.floor((Math.floor(block / strides[axis]) % sides[axis]) / cluster[axis]);
  return [0, 1, 2].every((axis) => clusterAlong(axis, first) === clusterAlong(axis, second));
}

/** @param {MemoryArray} array */
export const numberBytes = (array) => Number(array.type.replace(/\D/g, "")) / 8;

/** @param {Launch} launch @param {number} warp */
export const threadsInWarp = (launch, warp) => Math.min(warpSize, countOf(launch.block) - warp * warpSize);

/**
 * The numbers that an access touches: each one's index in its array, its lane, and its bytes.
 * @param {Launch} launch
 * @param {Step} step
 */
export function touchesOf(launch, { array, offsets = [], bytes = 0, lanes, values = "" }) {
  if (array === undefined) return [];
  const size = numberBytes(launch.arrays[array]);
  return lanesOf(lanes).flatMap((lane, nth) =>
    Array.from({ length: Math.ceil(bytes / size) }, (_, part) => {
      const at = nth * bytes + part * size;
      const hex = bytes < size ? "" : values.slice(2 * at, 2 * (at + size));
      return { index: Math.floor(offsets[nth] / size) + part, lane, hex };
    }),
  );
}

/** @param {Operation[]} operations @returns {Frame[]} */
export function framesOf(operations) {
  const recorded = operations.flatMap(({ launch }) => (launch?.steps.length ? [launch] : []));
  let begun = 0;
  return operations.flatMap((operation) => {
    if (operation.kind === "other") return [];
    const { launch } = operation;
    if (launch) {
      if (launch.steps.length > 0) ++begun;
      const steps = launch.steps.map((step, index) => ({ operation, launch, done: index + 1, step }));
      return [{ operation, launch, done: 0 }, ...steps];
    }
    const nearest = recorded[Math.max(0, begun - 1)];
    return [{ operation, launch: nearest, done: begun === 0 ? 0 : nearest.steps.length }];
  });
}
