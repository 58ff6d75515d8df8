// Holds the debugger to what cuda-gdb 13.0 printed on an H100. record.sh makes the transcripts.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { debug, programNamed } = require("./debug.js");

/** Commands whose answers are not compared, each for a reason. */
const exempt = [
  /^(break|info (breakpoints|cuda))/, // They show addresses of SASS, and multiprocessors.
  /^(print table::|list (10|square)|print \(\((Point|float4) |print &word)/, // cuda-gdb fails at these.
  /^print (&i|\*i)$/, // The errors have other words.
  /^cuda thread 3$/, // Where a lane waits for the rest of its warp is up to ptxas.
];

/** The lines of an answer, without what differs from one machine to the next. */
function facts(command, answer) {
  const lines = answer
    .replace(/ <grid<100>\(int\*, int\)(\+\d+)?>/g, "") // It takes small addresses for code.
    .replace(/0x[0-9a-f]{16} in /g, "")
    .replace(/@(generic|parameter|shared|local|register) ?/g, "")
    .replace(/device \d+, sm \d+, |warp \d+, |\(process \d+\) /g, "")
    .replace(/CUDA kernel \d+/g, "") // It numbers only the launches that it has stopped in.
    .replace(/Breakpoint (\d+)\.\d+/g, "Breakpoint $1")
    .replace(/twice<<<.*>>>/g, "twice")
    .replace(/\$\d+ = /g, "")
    .replace(/0x[0-9a-f]+(?=:)|0x[0-9a-f]{12}\b(?![0-9a-f])|(?<=\) )0x[0-9a-f]+|0x[12]0[0-9a-f]{14}/g, "ADDRESS")
    .split("\n")
    .map((line) => line.replace(/\s+/g, ""))
    .filter((line) => line !== "" && line !== "launching")
    // The simulator says more about a change of focus, and keeps the block as well as the thread.
    .filter((line) => !/^(\[CUDA|Thesizeof)/.test(line))
    .filter((line) => command !== "continue" || !line.startsWith("[Switching"));
  return command === "info locals" ? lines.sort() : lines;
}

const folder = path.join(__dirname, "transcripts");
for (const name of fs.readdirSync(folder)) {
  test(`the answers in ${name} are those of cuda-gdb`, () => {
    const recorded = fs
      .readFileSync(path.join(folder, name), "utf8")
      .split(/^\(cuda-gdb\) /m)
      .slice(1)
      .map((part) => ({ command: part.split("\n")[0], answer: part.slice(part.indexOf("\n")) }));
    const commands = recorded.map(({ command }) => command);
    const { answers, status } = debug(programNamed(name.split("-")[0]), commands);
    assert.equal(status, 0);
    const compared = recorded
      .map((each, index) => ({ ...each, ours: answers[index] }))
      // The simulator keeps every register, so it has values that ptxas has thrown away.
      .filter(({ command, answer }) => !exempt.some((each) => each.test(command)) && !answer.includes("<optimized out>"));
    assert.ok(compared.length > recorded.length / 2);
    assert.deepEqual(
      compared.map(({ command, ours }) => [command, ...facts(command, ours)].join(" ")),
      compared.map(({ command, answer }) => [command, ...facts(command, answer)].join(" ")),
    );
  });
}
