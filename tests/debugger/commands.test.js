// What the debugger does beyond cuda-gdb, and how it takes mistakes. The expected values are worked
// out from the programs' source.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { debug, programNamed, root } = require("./debug.js");

/** Each step is a command, or a command and a pattern that its answer must match. */
function converse(subject, steps, ...options) {
  const pairs = steps.map((step) => (Array.isArray(step) ? step : [step, /^/]));
  const commands = pairs.map(([command]) => command);
  const result = debug(subject, commands, ...options);
  assert.equal(result.answers.length, pairs.length, result.stderr);
  pairs.forEach(([command, pattern], index) => {
    assert.match(result.answers[index], pattern, `step ${index}, ${command}: ${result.answers[index]}`);
  });
  return result;
}
const [tour, reduce, mistakes, language] = ["tour", "reduce", "mistakes", "language"].map(programNamed);

test("a condition stops each warp in which it holds, and no change of focus skips one", () => {
  converse(reduce, [
    "break reduce.cu:12 if threadIdx.x == 5 && n == 1000",
    "run",
    ["print i", /= 5$/],
    "cuda block 3 thread 232",
    ["print value", /= 0$/],
    "continue",
    ["print i", /= 261$/],
    "ignore 1 1",
    "continue",
    ["print i", /= 773$/],
    ["info breakpoints", /already hit 4 times/],
    ["cuda block 0", /has ended\. Going back/],
    ["continue", /exited normally/],
  ]);
});

test("next passes a barrier, until leaves a loop, and advance runs to a line", () => {
  converse(reduce, [
    "tbreak 12 if i == 300",
    "run",
    ["next 2", /^14\t/m],
    ["print partial[255]", /= 511$/],
    ["advance 18", /^18\t/m],
    ["until", /^14\t/m],
    ["until", /^20\t/m],
    ["print partial[0]", /= 98176$/],
    ["cuda block 1 thread 0", /^20\t/m],
    ["next", /^21\t/m],
    ["cuda block 2 thread 100", /never comes to reduce.cu:21\. CUDA focus unchanged/],
    ["print i", /= 256$/],
  ]);
});

test("a variable has each lane's own value after lanes have branched apart", () => {
  converse(reduce, [
    "break 31",
    "run",
    ["lanes choice", /choice +\(0\) +7 +7 +\(30\) +7/],
    "advance 38",
    ["lanes total", /total +0 +0 +1 +3 +6 +10 .* 465$/s],
    ["lanes nothing", /No symbol "nothing"/],
  ]);
});

test("watchpoints see shared memory, global memory across launches, and a local variable", () => {
  converse(reduce, [
    "tbreak 13",
    "run",
    "watch partial[1]",
    ["continue", /Old value = 1\nNew value = 130\nWritten by block \(0,0,0\), thread \(1,0,0\), at reduce.cu:16/],
    "delete",
    "watch sums[2]",
    ["continue", /New value = 163712\nWritten by block \(2,0,0\), thread \(0,0,0\), at reduce.cu:21/],
    "rwatch sums[3]",
    ["continue", /Value = 204972\nAccessed by block \(0,0,0\), thread \(3,0,0\), at reduce.cu:10/],
    ["who in[3]", /block \(3,0,0\), thread \(0,0,0\), at reduce.cu:21, in block_sums \(kernel 0\)/],
    "delete",
    "tbreak 35 if lane == 9",
    "continue",
    "watch total if total > 5",
    ["continue", /Old value = 3\nNew value = 6/],
  ]);
});

test("steps backwards restore variables and memory, and nothing is printed twice", () => {
  const { stdout } = converse(reduce, [
    "break 21 if blockIdx.x == 1",
    "run",
    "next",
    ["print sums[1]", /= 98176$/],
    ["reverse-next", /^21\t/m],
    ["print sums[1]", /<not set yet>/],
    ["who partial[64]", /= 768\n.*thread \(64,0,0\), at reduce.cu:16/],
    "delete",
    "watch partial[0]",
    "reverse-continue",
    ["print stride", /= 1$/],
    "reverse-continue",
    ["print stride", /= 2$/],
    "delete",
    ["reverse-continue", /No more reverse-execution history/],
    ["continue", /sum = 499500/],
  ]);
  assert.equal(stdout.match(/launching/g).length, 1);
});

test("atomics, malloc and printf come out the same after going back", () => {
  const steps = [
    "tbreak 45 if ticket == 100",
    "run",
    "cuda block 0 thread 3",
    ["print data[0]", /= 32$/],
    ["reverse-next 4", /^41\t/m],
    ["print data[0]", /= 0$/],
    ["continue", /^first of 100\ndata\[0\] = 128\n/],
  ];
  assert.equal(converse(mistakes, steps, "--", "counts").status, 0);
});

test("steps go backwards into calls and out of them, and by PTX instruction", () => {
  converse(tour, [
    "break 97 if i == 4",
    "run",
    ["reverse-step", /square \(value=2\).*\n40\t/],
    ["reverse-step", /^39\t/],
    ["print result", /<not set yet>/],
    ["stepi", /%f2 = 4\n40\t.*\n=> +\d+: +mov\.f32 %f3, %f2; +\/\/ %f2 = 4/],
    ["info registers f1", /0x40000000 +2$/],
    ["reverse-stepi", /mul\.f32 %f2, %f1, %f1/],
    ["disassemble", /=> +\d+: +mul\.f32/],
    ["reverse-finish", /^96\t/m],
    ["print table::big[1]", /= \{4, 5, -6000000000\}/],
    ["print ((float4 *)in)[1]", /= \{x = 2, y = 2.5, z = 3, w = 3.5\}/],
    ["print spare", /= \{0, -1, .*, -63\}/],
  ]);
});

test("lambdas, virtual functions, scoped enums and managed memory can be inspected", () => {
  converse(language, [
    ["break features", /line 16\.$/],
    "break 21",
    "break Square::area",
    "break 26 if isnan(root)",
    ["run", /mode=Mode::slow/],
    ["print mode == Mode::slow && flag == 3", /= true$/],
    ["step", /^17\t/],
    ["continue", /thread \(6,0,0\)/],
    "cuda thread 0",
    "continue",
    ["print product - sum", /= 496$/],
    "continue",
    ["print side", /= 3$/],
    ["continue", /mode=Mode::fast/],
    ["who out[1]", /The host has changed it/],
    ["who out[2]", /thread \(2,0,0\), at language.cu:26, in features \(kernel 0\)/],
  ]);
});

for (const [kernel, finding, line, variable] of [
  ["overrun", /out-of-bounds/, 8, /^i = 100$/m],
  ["null_pointer", /invalid-pointer/, 14, /^i = 70\ntarget = 0x0$/m],
  ["race", /^\S+: race: threads of different/, 20, /^t = 32$/m],
  ["assertion", /Assertion/, 27, /^i = 100$/m],
  ["deadlock", /deadlock/, 32, /^wanted = 101$/m],
]) {
  test(`${kernel} stops in the thread that made the mistake, with its variables`, () => {
    const steps = [["run", finding], ["frame", new RegExp(`^${line}\t`, "m")], ["info locals", variable]];
    assert.equal(converse(mistakes, steps, "--", kernel).status, 1);
  });
}

test("a bad command gets a clear message, and the debugger goes on", () => {
  const { status } = converse(tour, [
    ["next", /not being run/],
    ["backtrace", /No stack/],
    ["print counter", /only while a kernel is stopped/],
    ["watch counter", /needs a stopped kernel/],
    ["frobnicate", /Undefined command/],
    ["break main", /not defined in device code/],
    ["break 122", /No device code at line 122/],
    ["break other.cu:3", /No source file named other.cu/],
    ["break 70 if nothing > 1", /No symbol "nothing"/],
    ["break 69 if x > 1", /^Breakpoint 1/],
    ["run", /Error in testing condition for breakpoint 1:\n"x" has not been set yet/],
    ["print in[256]", /outside the 1024-byte buffer allocated at tour.cu/],
    ["print tile[64]", /outside .*tile/],
    ["print *in@100000000", /Print a part of it/],
    ["print i = 3", /cannot change a value/],
    [`print ${"(".repeat(990)}`, /syntax error/],
    ["print (-9223372036854775807 - 1) / -1", /= -9223372036854775808$/],
    ["print 1 << 40", /shift count/],
    ["finish", /not meaningful in the outermost frame/],
    ["frame 7", /No frame at level 7/],
    ["cuda block 4", /Invalid coordinates/],
    ["cuda block -1", /Invalid number/],
    ["print i", /= 0$/],
  ]);
  assert.equal(status, 0);
});

test("a program that asks only for a cubin still has its variables", () => {
  const steps = ["break 15 if i == 77", "run", ["print t", /= 77$/]];
  converse(reduce, steps, "--nvcc=-gencode=arch=compute_86,code=sm_86");
});

test("a batch stops an endless program at the time limit", () => {
  const steps = [["run", /time limit.*endless<<</s], ["print n", /= 100$/]];
  assert.equal(converse(mistakes, steps, "--timeout", "1", "--", "endless").status, 1);
});

test("a lesson opens on the first case that fails", (context) => {
  const answer = fs.mkdtempSync(path.join(root, "build/answer-"));
  context.after(() => fs.rmSync(answer, { recursive: true }));
  fs.cpSync(path.join(root, "solutions/02-bounds"), answer, { recursive: true });
  const source = fs.readFileSync(path.join(answer, "scale.cu"), "utf8");
  fs.writeFileSync(path.join(answer, "scale.cu"), source.replace("i < n", "i <= n"));
  const steps = [["run", /answer-\w+\/scale.cu:\d+: out-of-bounds/], ["print i == n", /= true$/]];
  assert.match(converse("02", steps, "--from", answer).opening, /^Lesson 02.*which fails/);
});
