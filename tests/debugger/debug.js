// What the debugger's tests share.
const { spawnSync } = require("node:child_process");
const path = require("node:path");

const root = path.resolve(__dirname, "../..");
const course = path.join(root, "scripts/course");
const programNamed = (name) => path.join(__dirname, "programs", `${name}.cu`);

/** Runs the commands with --batch. `answers` has what each of them printed. */
function debug(subject, commands, ...options) {
  const mark = "@next@";
  const words = commands.flatMap((command) => ["-x", `echo ${mark}`, "-x", command]);
  const { stdout, stderr, status } = spawnSync(course, ["debug", subject, "--batch", ...words, ...options], {
    encoding: "utf8",
  });
  const [opening, ...answers] = stdout.split(mark).map((text) => text.trim());
  return { opening, answers, stdout, stderr, status };
}

module.exports = { course, debug, programNamed, root };
