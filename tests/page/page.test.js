// Opens pages that bmc wrote in headless Chromium. $BMC and $CHROMIUM name other binaries than the usual ones, and
// $SCREENSHOTS a folder for a picture of each page as its test left it.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "bmc-page-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  timeout: 0,
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Tests the page of one check, which must also raise no error and ask for no other file.
 * @param {string} name
 * @param {string[]} args
 * @param {(page: import("playwright-core").Page) => Promise<void>} body
 */
function testPage(name, args, body) {
  test(name, async () => {
    const file = join(folder, `${name}.html`);
    const run = spawnSync(process.env.BMC ?? "target/debug/bmc", ["check", ...args, "--out-html", file]);
    assert.equal(run.status, 12, `${run.error ?? run.stderr}`);
    const [page, url] = [await browser.newPage(), pathToFileURL(file).href];
    /** @type {string[]} */
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("request", (request) => request.url() === url || trouble.push(request.url()));
    await page.goto(url);
    await body(page);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    assert.deepEqual(trouble, []);
    await page.close();
  });
}

const BANK = ["examples/bank.qnt", "--invariant=noOverdraft", "--engine=explicit"];

testPage("opens at the failing conjunct", BANK, async (page) => {
  assert.equal(await page.title(), "violation: noOverdraft fails after 3 steps");
  assert.equal(await page.textContent("#action"), "State 3: settle");
  assert.equal(await page.textContent("#why mark"), "balance.get(who) >= 0");
  assert.deepEqual(await page.locator("#why .row").allTextContents(), ['who: "alice"', "balance.get(who): -20"]);
  assert.deepEqual(await page.locator("#picks .row").allTextContents(), ['who: "alice"', "amount: 60"]);
});

testPage("moves by keys, slider and list", BANK, async (page) => {
  const place = () => page.textContent("#place");
  await page.keyboard.press("ArrowRight");
  assert.equal(await place(), "3 of 3");
  await page.keyboard.press("Home");
  assert.equal(await page.locator("#state .changed").count(), 0);
  assert.ok(await page.isHidden("#why"));
  await page.locator("#slider").fill("2");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await place(), "1 of 3");
  await page.locator("#steps button").nth(2).click();
  assert.equal(await place(), "2 of 3");
  assert.equal(await page.locator("#state .changed").count(), 1);
});

testPage("keeps a value unfolded from step to step", BANK, async (page) => {
  await page.locator("#state summary").first().click();
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await page.locator("#state details div.row").allTextContents(), [
    '"alice": 40  was 100',
    '"bob": 200',
  ]);
});

const LONG = ["tests/page/pages.qnt", "--main=long", "--invariant=inv", "--max-steps=1000", "--engine=explicit"];

testPage("draws only a little of a long trace", LONG, async (page) => {
  assert.equal(await page.textContent("#place"), "1000 of 1000");
  await page.locator("#slider").fill("900");
  assert.ok((await page.locator("#state .row").count()) < 110);
  assert.match((await page.locator("#state .changed").last().textContent()) ?? "", /Set\(899\)/);
  await page.getByText("Show more").click();
  assert.ok((await page.locator("#state .row").count()) > 300);
  await page.check("#only-changes");
  assert.equal(await page.locator("#state .row").count(), 3);
});

testPage("shows markup as text", ["tests/page/pages.qnt", "--main=markup", "--invariant=inv"], async (page) => {
  const text = '"</script><img src=x onerror=alert(1)><!-- data --> &lt; é"';
  assert.equal(await page.textContent("#picks .value"), text);
  assert.equal(await page.textContent("#why mark"), `note.get(TEXT) != ${text}`);
  assert.equal(await page.locator("img").count(), 0);
});

testPage("gives the guard of each action at a deadlock", ["testdata/tla/Handshake.tla"], async (page) => {
  assert.deepEqual(await page.locator("#why mark").allTextContents(), ["mail", "ready[Other(side)] > 0"]);
});

testPage("follows the loop of a lasso", ["testdata/pitfalls/fairness.qnt", "--temporal=weak"], async (page) => {
  assert.equal(await page.locator("#steps .looping").count(), 2);
  assert.match(await page.innerText("#loop"), /state 1 leads back to state 0/);
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.textContent("#place"), "0 of 1");
});
