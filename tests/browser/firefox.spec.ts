// The main flow in the Firefox at $FIREFOX. Playwright drives only its own build, so Puppeteer does.

import { launch } from "puppeteer-core";
import { expect, fixture, test } from "./lab";

test("in Firefox, pasted SIL is stepped through with motion, and shared", async ({ site }) => {
  const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  try {
    const page = await browser.newPage();
    const complaints: unknown[] = [];
    page.on("pageerror", (error) => complaints.push(error));
    await page.setViewport({ width: 1440, height: 860 });
    await page.goto(site);
    await page.locator(".cm-content").click();
    await page.evaluate((text) => document.execCommand("selectAll") && document.execCommand("insertText", false, text), fixture("gallery.sil"));
    await page.waitForFunction(() => document.querySelector('[aria-label="After"] .row.moved')?.textContent?.includes("%copy"));

    const heights = await page.evaluate(async () => {
      for (let step = 0; step < 20 && !document.querySelector(".traveller"); step++) {
        document.querySelector<HTMLElement>('[aria-label="Next step"]')?.click();
        await new Promise((done) => setTimeout(done));
      }
      const traveller = document.querySelector(".traveller") as Element;
      return [0, 350, 799].map((currentTime) => {
        for (const animation of traveller.getAnimations()) Object.assign(animation, { currentTime }).pause();
        return traveller.getBoundingClientRect().y;
      });
    });
    expect(new Set(heights).size).toBe(3);
    expect(heights).toEqual(heights.toSorted((a, b) => b - a));

    const sentence = await page.$eval('[role="status"]', (status) => status.textContent);
    await page.locator("::-p-text(Share)").click();
    const visitor = await (await browser.createBrowserContext()).newPage();
    await visitor.goto(await page.evaluate(() => location.href));
    await visitor.waitForFunction((said) => document.querySelector('[role="status"]')?.textContent === said, {}, sentence);
    expect(complaints).toEqual([]);
  } finally {
    await browser.close();
  }
});
