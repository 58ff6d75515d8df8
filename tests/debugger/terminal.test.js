// The prompt as a person meets it, in a terminal that util-linux's `script` provides.
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { test } = require("node:test");
const { course, programNamed } = require("./debug.js");

const skip = spawnSync("script", ["--version"]).error && "there is no `script` to make a terminal";

/** Gives a function that types keys, and waits until the screen shows a pattern. */
function openTerminal(context, argument) {
  const command = `exec '${course}' debug '${programNamed("mistakes")}' -- ${argument}`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { env: { ...process.env, TERM: "xterm" } });
  context.after(() => terminal.kill());
  let screen = "";
  terminal.stdout.on("data", (text) => (screen += text));
  const type = async (keys, pattern) => {
    screen = "";
    terminal.stdin.write(keys);
    // As in any shell, a Ctrl-C can come just before the prompt is ready for it.
    const again = keys === "\x03" ? setInterval(() => terminal.stdin.write(keys), 2000).unref() : undefined;
    while (!pattern.test(screen)) await once(terminal.stdout, "data");
    clearInterval(again);
  };
  return { terminal, type };
}

test("the prompt completes, remembers and repeats, and Ctrl-C stops a kernel", { skip, timeout: 120_000 }, async (context) => {
  const { terminal, type } = openTerminal(context, "endless");
  await type("", /\(debug\) /);
  await type("tbr\tendl\t\n", /Temporary breakpoint 1: .*line 37.*\(debug\) /s);
  await type("print 6 * 7\n", /\$1 = 42.*\(debug\) /s);
  await type("\x1b[A\n", /\$2 = 42.*\(debug\) /s);
  await type("half a line", /line/);
  await type("\x03", /Quit.*\(debug\) /s);
  await type("run\n", /hit Temporary breakpoint.*\(debug\) /s);
  await type("stepi\n", /=> .*\(debug\) /s);
  await type("\n", /=> .*\(debug\) /s);
  await type("continue\n", /continue\s/);
  await type("\x03", /SIGINT.*endless<<<.*\(debug\) /s);
  await type("print n\n", /= 100.*\(debug\) /s);
  terminal.stdin.write("\x04");
  assert.deepEqual(await once(terminal, "exit"), [0, null]);
});

test("commands can come from a pipe, whose end ends the debugger", () => {
  const input = "break overrun\nrun\nnext\nprint i + n\n";
  const { stdout, status } = spawnSync(course, ["debug", programNamed("mistakes"), "--", "overrun"], { input, encoding: "utf8" });
  assert.match(stdout, /\$1 = 100\n\(debug\) quit\n$/);
  assert.equal(status, 0);
});
