// The Debug Adapter Protocol, spoken by the client that VS Code's team tests its own adapters with.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const { programNamed, root } = require("./debug.js");

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const extension = path.join(root, ".vscode/extensions/course-debugger");
const [adapter] = readJson(path.join(extension, "package.json")).contributes.debuggers;
const [forFile, forLesson] = readJson(path.join(root, ".vscode/launch.json")).configurations;

/** Starts the adapter as the extension's manifest tells VS Code to. */
function connect(context, ...more) {
  const child = spawn(path.join(extension, adapter.program), [...adapter.args, ...more]);
  const client = new DebugClient("", "", adapter.type);
  client.defaultTimeout = 120_000;
  client.connect(child.stdout, child.stdin);
  context.after(() => child.stdin.end());
  return client;
}

/** Launches, places breakpoints on lines of the program, and waits for the first stop. */
async function launch(client, configuration, breakpoints = []) {
  assert.equal(configuration.type ?? adapter.type, adapter.type);
  await client.initializeRequest();
  await Promise.all([client.waitForEvent("initialized"), client.launchRequest({ ...configuration, cwd: root })]);
  const placed = await client.setBreakpointsRequest({ source: { path: configuration.program }, breakpoints });
  return placed.body.breakpoints;
}

/** Sends a request, and gives the reason and the line of the stop that follows. */
async function stopAfter(client, request, args = { threadId: 1 }) {
  const [stop] = await Promise.all([client.waitForEvent("stopped"), client.send(request, args)]);
  const { stackFrames } = (await client.stackTraceRequest({ threadId: stop.body.threadId })).body;
  return [stop.body.reason, stackFrames[0]?.line];
}

const valueOf = async (client, expression, context = "watch") =>
  (await client.evaluateRequest({ expression, context })).body.result;

test("an editor sets breakpoints, steps both ways, and opens variables", async (context) => {
  const client = connect(context);
  const program = programNamed("tour");
  const placed = await launch(client, { ...forFile, program }, [{ line: 96, condition: "i == 70" }, { line: 122 }]);
  assert.deepEqual(placed.map(({ verified }) => verified), [true, false]);
  assert.deepEqual(await stopAfter(client, "configurationDone"), ["breakpoint", 96]);
  assert.equal((await client.threadsRequest()).body.threads[0].name, "block (1,0,0), thread (6,0,0)");

  assert.deepEqual(await stopAfter(client, "stepIn"), ["step", 39]);
  const { stackFrames } = (await client.stackTraceRequest({ threadId: 1 })).body;
  assert.deepEqual(stackFrames.map(({ line, source }) => [line, source.path]), [[39, program], [96, program]]);
  const open = async (parent) => (await client.variablesRequest(parent)).body.variables;
  const named = (all, name) => all.find((each) => each.name === name);
  const { scopes } = (await client.scopesRequest({ frameId: stackFrames[1].id })).body;
  assert.equal(named(await open(named(scopes, "Locals")), "x").value, "35");
  const shape = named(await open(named(scopes, "Arguments")), "shape");
  assert.deepEqual((await open(named(await open(shape), "sides"))).map(({ value }) => value), ["3", "4", "5"]);

  assert.deepEqual(await stopAfter(client, "stepOut"), ["step", 96]);
  assert.deepEqual(await stopAfter(client, "next"), ["step", 97]);
  assert.equal(await valueOf(client, "squared"), "1225");
  assert.deepEqual(await stopAfter(client, "stepBack"), ["step", 96]);
  await assert.rejects(valueOf(client, "nothing"), /No symbol "nothing"/);

  await stopAfter(client, "evaluate", { expression: "cuda block 3 thread 40", context: "repl" });
  assert.equal(await valueOf(client, "i", "repl"), "232");
  assert.match(await valueOf(client, "lanes i", "repl"), /224 +225/);
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId: "out[255]" }] });
  assert.equal((await stopAfter(client, "continue"))[0], "data breakpoint");

  const [exit] = await Promise.all([
    client.waitForEvent("exited"),
    client.assertOutput("stdout", "out[3] = 488.533\n", 120_000),
    client.continueRequest({ threadId: 1 }),
  ]);
  assert.equal(exit.body.exitCode, 0);
  await client.disconnectRequest();
});

test("a finding is an exception, with the program on the command line", async (context) => {
  const client = connect(context, programNamed("mistakes"), "--", "overrun");
  await launch(client, {});
  assert.deepEqual(await stopAfter(client, "configurationDone"), ["exception", 8]);
  assert.equal(await valueOf(client, "i"), "100");
});

test("an editor can pause a program that is in the host's code", async (context) => {
  const client = connect(context);
  await launch(client, { program: programNamed("mistakes"), args: ["host_loop"] });
  await client.configurationDoneRequest();
  assert.deepEqual(await stopAfter(client, "pause"), ["pause", undefined]);
  await assert.rejects(client.nextRequest({ threadId: 1 }), /No kernel is running/);
  await client.continueRequest({ threadId: 1 });
  await client.disconnectRequest();
});

test("a lesson's frames name the learner's file", async (context) => {
  const client = connect(context, "--solution");
  await launch(client, { ...forLesson, lesson: "02" });
  await stopAfter(client, "configurationDone");
  const [frame] = (await client.stackTraceRequest({ threadId: 1 })).body.stackFrames;
  assert.equal(frame.source.path, path.join(root, "solutions/02-bounds/scale.cu"));
  const breakpoints = [{ line: frame.line + 1 }];
  await client.setBreakpointsRequest({ source: frame.source, breakpoints });
  assert.deepEqual(await stopAfter(client, "continue"), ["breakpoint", frame.line + 1]);
});

test("a launch of a file that does not exist is refused", async (context) => {
  await assert.rejects(launch(connect(context), { program: "nothing.cu" }), /there is no file nothing.cu/);
});
