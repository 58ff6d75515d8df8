// The page of `course trace` as a learner meets it: alone, and inside the book.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const root = path.resolve(__dirname, "../..");
const site = path.join(root, "build/book/html");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "replay-"));
const phone = { viewport: { width: 390, height: 800 } };

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.COURSE_BROWSER });
});
after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

/** Opens a page, and fails the test if it throws, opens a dialog or loads anything else. */
async function open(context, file, options = {}) {
  const page = await browser.newPage(options);
  const address = pathToFileURL(file).href;
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === address || faults.push(request.url()));
  await page.goto(address);
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

const replayOfLesson = (id, nth = 1) => path.join(site, `files/lesson-${id}-replay-${nth}.html`);

/** Traces one kernel of tests/replay/kernels.cu, from a copy whose name is markup. */
function trace(kernel) {
  const source = path.join(scratch, "<img src=x onerror=alert(1)>.cu");
  fs.copyFileSync(path.join(root, "tests/replay/kernels.cu"), source);
  const file = path.join(scratch, `${kernel}.html`);
  const { stderr } = spawnSync(path.join(root, "scripts/course"), ["trace", source, "-o", file, "--", kernel]);
  assert.ok(fs.existsSync(file), `${stderr}`);
  return file;
}

const textOf = (page, selector) => page.locator(selector).innerText();

async function stepUntil(page, words) {
  for (let step = 0; step < 200; ++step) {
    if ((await textOf(page, "#story")).includes(words)) return;
    await page.keyboard.press("ArrowRight");
  }
  assert.fail(`no step says: ${words}`);
}

const cellsOf = (page, array, selector = ".cell:not(.outside)") =>
  page.locator(".array", { has: page.locator("h3", { hasText: new RegExp(`^${array} `) }) }).locator(selector);

test("keys, buttons and the slider move through the run, and it plays to its end", async (context) => {
  const page = await open(context, replayOfLesson("01"));
  const values = () => cellsOf(page, "values").allInnerTexts();
  assert.deepEqual(await values(), ["1", "2", "3", "4"]);
  await page.keyboard.press("End");
  assert.deepEqual(await values(), ["1", "4", "9", "16"]);
  await page.locator("#scrubber").fill("1");
  assert.match(await textOf(page, "#story"), /starts the kernel square with 1 block of 4 threads/);
  await page.click("#next");
  assert.match(await textOf(page, "#source .now"), /__global__ void square[^]*warp 0/);
  await page.click("#back");
  await page.keyboard.press("ArrowLeft");
  assert.match(await textOf(page, "#position"), /^1 of/);
  await page.locator("h1").click();
  await page.keyboard.press("Space");
  await page.locator("#story", { hasText: "from the GPU to the host" }).waitFor();
  assert.equal(await textOf(page, "#play"), "Play");
});

test("only the lanes that pass a guard are lit", async (context) => {
  const page = await open(context, replayOfLesson("02"));
  await stepUntil(page, "out[8] to out[9]");
  assert.equal(await page.locator("#warps .lane").count(), 4);
  assert.equal(await page.locator("#warps .lane.now").count(), 2);
  assert.deepEqual(await cellsOf(page, "out", ".now").allInnerTexts(), ["8", "9"]);
});

test("a warp waits at the barrier while the other writes", async (context) => {
  const page = await open(context, replayOfLesson("10"));
  await stepUntil(page, "write staged[32] to staged[63]");
  assert.equal(await page.locator("#warps .lane.waiting").count(), 32);
  await stepUntil(page, "The barrier opens");
  assert.equal(await page.locator("#warps .lane.waiting").count(), 0);
});

test("a race opens at one side and leads to the other, even late in a long block", async (context) => {
  const page = await open(context, trace("race"));
  assert.match(await textOf(page, "#remarks"), /leaves out 99 of 100 blocks/);
  const stories = [await textOf(page, "#story")];
  await page.getByRole("button", { name: "Side 2" }).click();
  stories.push(await textOf(page, "#story"));
  assert.match(stories[0], /Here thread 0 of block 77 reads staged\[63\]/);
  assert.match(stories[1], /Here thread 63 of block 77 writes staged\[63\]/);
  assert.equal(await page.locator("#source .wrong").count(), 2);
  assert.equal(await cellsOf(page, "staged", ".wrong").count(), 1);
});

test("sectors and banks are drawn, and markup in the source and its name stays text", async (context) => {
  const page = await open(context, trace("stride"));
  assert.equal(await page.title(), "Replay of <img src=x onerror=alert(1)>.cu");
  assert.equal(await page.locator("img").count(), 0);
  await page.locator(".operation", { hasText: "stride" }).click();
  assert.ok((await textOf(page, "#source")).includes("</script><script>alert(1)</script>"));
  await stepUntil(page, "from in[0] to in[248]");
  assert.equal(await page.locator(".sector").count(), 32);
  assert.match(await textOf(page, "#cost"), /128 of those 1024 bytes/);
  await stepUntil(page, "from tile[0] to tile[62]");
  const heights = await page.$$eval(".bank", (banks) => banks.map((bank) => bank.childElementCount));
  assert.deepEqual(heights, Array.from({ length: 32 }, (_, bank) => (bank % 2 === 0 ? 2 : 0)));
});

test("each stream has a row, and a wait for an event is an arrow", async (context) => {
  const page = await open(context, replayOfLesson("15"));
  assert.deepEqual(await page.locator("#timeline .names div").allInnerTexts(), ["stream 1", "stream 2", "graph"]);
  // From the event, into the graph, and back out of it.
  assert.equal(await page.locator(".arrow").count(), 3);
});

test("it fits a phone at every step, in light and in dark", async (context) => {
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(context, replayOfLesson("11"), { ...phone, colorScheme });
    const widest = await page.evaluate(() => {
      const scrubber = document.getElementById("scrubber");
      const widths = Array.from({ length: Number(scrubber.max) + 1 }, (_, step) => {
        scrubber.value = `${step}`;
        scrubber.dispatchEvent(new Event("input"));
        return document.documentElement.scrollWidth;
      });
      return Math.max(...widths);
    });
    assert.ok(widest <= phone.viewport.width, `${widest}`);
    backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.deepEqual(backgrounds, ["rgb(255, 255, 255)", "rgb(13, 17, 23)"]);
});

test("five lessons show a whole replay that can be stepped through", async () => {
  const page = await browser.newPage(phone);
  for (const id of ["01", "02", "10", "11", "15"]) {
    await page.goto(pathToFileURL(path.join(site, `lesson-${id}.html`)).href);
    const frame = page.locator("iframe.replay").first();
    await frame.contentFrame().locator("#next").click();
    assert.match(await frame.contentFrame().locator("#position").innerText(), /^2 of/);
    const needed = await frame.contentFrame().locator("body").evaluate((body) => body.offsetHeight);
    await page.waitForFunction((height) => document.querySelector("iframe").clientHeight >= height, needed);
  }
  await page.close();
});
