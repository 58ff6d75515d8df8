// The book as a reader meets it: opened from the disk, in a real browser.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const root = path.resolve(__dirname, "../..");
const site = path.join(root, "build/book/html");
const htmlFilesIn = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith(".html"));
const bookPages = htmlFilesIn(site).filter((name) => /^(index|lesson-|manual-|table-)/.test(name));
const addressOf = (name) => pathToFileURL(path.join(site, name)).href;

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.COURSE_BROWSER });
});
after(() => browser.close());

async function open(name, options = {}) {
  const page = await browser.newPage(options);
  await page.goto(addressOf(name));
  return page;
}

/** Presses the copy button of each box that has one, and returns what each put on the clipboard. */
async function copyAll(page, selector) {
  const copied = [];
  for (const box of await page.locator(`main > pre:has(> ${selector})`).all()) {
    if (await box.locator(".buttons").evaluate((row) => getComputedStyle(row).display === "none")) continue;
    await box.hover();
    await box.locator(".clip-button").click();
    copied.push(await page.evaluate(() => navigator.clipboard.readText()));
  }
  return copied;
}

async function search(words) {
  const page = await open("index.html");
  await page.keyboard.press("s");
  await page.locator("#mdbook-searchbar").pressSequentially(words);
  await page.locator("#mdbook-searchresults-header", { hasText: `'${words}'` }).waitFor();
  const results = await page.$$eval("#mdbook-searchresults li", (items) =>
    items.map((item) => ({ address: item.querySelector("a").href, text: item.textContent })),
  );
  await page.close();
  return results;
}

test("the commands copied from lesson 01 run, and no output or excerpt can be copied", async () => {
  const page = await open("lesson-01.html", { permissions: ["clipboard-read", "clipboard-write"] });
  assert.ok((await page.locator("code.output").count()) > 0);
  assert.ok((await page.locator("code.hljs").count()) > 0, "mdBook's own script has run");
  assert.deepEqual(await copyAll(page, "code.output"), []);
  assert.ok((await page.locator(".source", { hasText: "A part of" }).count()) > 0);
  const wholeFiles = await page.locator("main > p > .source", { hasText: "All of" }).count();
  assert.equal(await page.locator("main > p:has(.source) + pre code:not(.no-copy)").count(), wholeFiles);

  const commands = (await copyAll(page, "code.commands")).join("\n").split("\n");
  // The test starts in `make shell`, in the lesson's folder. Grading a starter fails by design.
  const script = commands.filter((line) => !/^(make|cd) /.test(line)).join("\n");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "book-"));
  try {
    fs.cpSync(path.join(root, "lessons/01-first-kernel"), folder, { recursive: true });
    const printed = execFileSync(path.join(root, "scripts/course"), ["shell", "-c", `set -eo pipefail\n${script}`], {
      cwd: folder,
      encoding: "utf8",
    });
    const firstOutput = await page.locator("code.output").first().textContent();
    assert.ok(printed.includes(firstOutput.split("\n")[0].split("...")[0]), printed);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
});

test("every link and picture of the book and the reference leads somewhere", async () => {
  const page = await open("index.html");
  const reference = htmlFilesIn(path.join(site, "reference")).map((name) => `reference/${name}`);
  const parsed = new Map();
  for (const name of [...bookPages, ...reference]) {
    const file = path.join(site, name);
    const found = await page.evaluate((html) => {
      const tree = new DOMParser().parseFromString(html, "text/html");
      const values = (attribute) =>
        Array.from(tree.querySelectorAll(`[${attribute}]`), (node) => node.getAttribute(attribute));
      return { targets: [...values("href"), ...values("src")], anchors: [...values("id"), ...values("name")] };
    }, fs.readFileSync(file, "utf8"));
    parsed.set(file, found);
  }
  const dead = [];
  for (const [file, { targets }] of parsed) {
    for (const target of targets) {
      const address = new URL(target, pathToFileURL(file));
      if (address.protocol !== "file:") continue;
      const linked = fileURLToPath(address);
      // Doxygen's alphabetical lists link to the right page, but to letters that it leaves out.
      const anchor = /^#index_/.test(address.hash) ? "" : decodeURIComponent(address.hash.slice(1));
      if (!fs.existsSync(linked) || (anchor && !parsed.get(linked)?.anchors.includes(anchor))) {
        dead.push(`${path.relative(site, file)}: ${target}`);
      }
    }
  }
  assert.ok(reference.length > 100);
  assert.deepEqual(dead, []);
});

test("on a phone nothing is cut off, no picture is folded, and no Markdown is left raw", async () => {
  const page = await open("index.html", { viewport: { width: 390, height: 800 } });
  const faults = [];
  for (const name of bookPages) {
    await page.goto(addressOf(name));
    const found = await page.evaluate(() => {
      for (const folded of document.querySelectorAll("details")) folded.open = true;
      const all = (selector) => Array.from(document.querySelectorAll(`main ${selector}`));
      const isCutOff = (box) =>
        box.getBoundingClientRect().right > innerWidth || box.scrollWidth > box.clientWidth + 1;
      const isFolded = (code) => {
        const height = code.offsetHeight;
        code.style.whiteSpace = "pre";
        return code.offsetHeight < height;
      };
      return [
        ...all(":is(p, li, pre > code, img, .table-wrapper, td, h1, h2, h3)").filter(isCutOff),
        ...all("code.diagram").filter(isFolded),
        ...all("p").filter((paragraph) => /\|-{3}|```/.test(paragraph.textContent)),
      ].map((box) => box.outerHTML.slice(0, 120));
    });
    faults.push(...found.map((box) => `${name}: ${box}`));
  }
  assert.deepEqual(faults, []);
});

test("the keyboard scrolls a lesson, and Back and reload keep the place", async () => {
  const page = await open("lesson-02.html");
  await page.locator("iframe.replay").scrollIntoViewIfNeeded();
  await page.locator("iframe.replay[style*=height]").waitFor();
  await page.keyboard.press("End");
  await page.waitForFunction(() => scrollY + innerHeight >= document.documentElement.scrollHeight - 1);
  const place = await page.evaluate(() => scrollY);
  assert.ok(place > 1000);
  await page.reload();
  await page.waitForFunction((y) => Math.abs(scrollY - y) < 100, place);
  await page.goto(addressOf("lesson-03.html"));
  await page.goBack();
  await page.waitForFunction((y) => Math.abs(scrollY - y) < 100, place);
});

test("a search for a term puts the glossary first, and one for a call finds it", async () => {
  for (const term of ["warp", "SM", "occupancy", "cubin"]) {
    assert.match((await search(term))[0].address, new RegExp(`glossary.*#${term.toLowerCase()}$`));
  }
  assert.ok((await search("cudaLaunchKernel()")).length > 0);
});

test("the search gives no folded answer away", async () => {
  const page = await open("lesson-02.html");
  const folded = await page.locator("details > p").allTextContents();
  const index = fs.readFileSync(path.join(site, "searchindex.js"), "utf8");
  const isIndexed = (text) => index.includes(text.match(/[a-z]+( [a-z]+){7}/)?.[0] ?? "\0");
  assert.ok((await page.locator("main > p").allTextContents()).some(isIndexed));
  assert.ok(folded.length > 0);
  assert.deepEqual(folded.filter(isIndexed), []);
});

test("CUDA's own words are highlighted", async () => {
  const page = await open("lesson-01.html");
  assert.ok((await page.locator(".hljs-keyword", { hasText: "__global__" }).count()) > 0);
});
