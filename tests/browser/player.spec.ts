import type { Locator } from "@playwright/test";
import { Lab, expect, fixture, linkTo, test } from "./lab";

function rows(side: Locator): Promise<string[]> {
  return side.locator(".row > text:not(.sign)").allTextContents();
}

/** Holds every animation at a fraction of its length, and gives the height of `element` then. */
function heightAt(element: Locator, fraction: number): Promise<number> {
  return element.evaluate((node, at) => {
    for (const animation of node.getAnimations()) {
      animation.pause();
      animation.currentTime = Number(animation.effect?.getTiming().duration) * at;
    }
    return node.getBoundingClientRect().y;
  }, fraction);
}

test("compiler-printed SIL goes through both passes, and a link opens at the same step", async ({ lab, page, browser }) => {
  await lab.open();
  await lab.paste(fixture("album.sil"));
  await page.getByLabel("Function").selectOption({ label: "review(_:_:)" });
  await page.getByLabel("Optimization mode").selectOption("-O");
  await lab.settled();
  await expect(lab.block(lab.before, "bb3")).toContainText("destroy_value %6");
  await expect(lab.block(lab.after, "bb3")).not.toContainText("destroy_value %6");

  // However slow the machine, no journey ends before it is measured.
  await page.evaluate(() => document.addEventListener("animationstart", (event) => (event.target as Element).getAnimations().forEach((it) => it.pause())));
  const traveller = lab.after.locator(".traveller.arrives", { hasText: "destroy_value" }).first();
  await lab.stepUntil(traveller);
  const [start, between, end] = [await heightAt(traveller, 0), await heightAt(traveller, 0.4), await heightAt(traveller, 0.999)];
  expect(between).toBeLessThan(start - 1);
  expect(between).toBeGreaterThan(end + 1);
  await lab.stepUntil(lab.after.locator(".mark.obstacle"));

  await lab.addPass("copy-propagation");
  await lab.stepUntil(page.locator(".entry.pushed").first());
  await lab.stepUntil(page.locator(".entry.popped").first());
  const sentence = await lab.narration.innerText();
  const position = await page.getByRole("slider", { name: "Step" }).inputValue();
  await lab.press("Share");

  const profile = await browser.newContext();
  const visitor = new Lab(await profile.newPage(), lab.site);
  await visitor.open(new URL(page.url()).hash);
  await expect(visitor.narration).toHaveText(sentence);
  await expect(visitor.page.getByRole("slider", { name: "Step" })).toHaveValue(position);
  await expect(visitor.page.locator(".entry.popped").first()).toBeVisible();
  await expect(visitor.page.locator(".chip.shown")).toContainText("copy-propagation");
  expect(visitor.complaints).toEqual([]);
  await profile.close();
});

test("the keys step both ways, and play runs to the end", async ({ lab, page }) => {
  await lab.open();
  const slider = page.getByRole("slider", { name: "Step" });
  const result = await rows(lab.after);
  await page.keyboard.press("Home");
  expect(await rows(lab.after)).toEqual(await rows(lab.before));
  expect(await rows(lab.after)).not.toEqual(result);
  for (const key of ["ArrowRight", "PageDown", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
  await expect(slider).toHaveValue("2");

  await page.getByLabel("Speed").selectOption("4×");
  await lab.press("Play");
  await expect(slider).toHaveValue((await slider.getAttribute("max")) ?? "");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
  expect(await rows(lab.after)).toEqual(result);
  await slider.fill("0");
  expect(await rows(lab.after)).toEqual(await rows(lab.before));
});

test("with reduced motion a row is simply in its new place", async ({ lab, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await lab.open();
  await lab.stepUntil(lab.after.locator(".row.moved"));
  expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
  await expect(lab.after.locator(".row.moved")).toHaveCSS("opacity", "1");
});

test("Before and After pan and zoom together", async ({ lab, page }) => {
  await lab.open();
  const boxes = (): Promise<{ y: number; width: number }[]> =>
    page.locator('[data-block="bb0"] > .box').evaluateAll((all) => all.map((box) => box.getBoundingClientRect()).map(({ y, width }) => ({ y, width })));
  const [first] = await boxes();
  await lab.block(lab.before, "bb0").hover();
  await page.mouse.down();
  await page.mouse.move(700, 500, { steps: 3 });
  await page.mouse.up();
  const [dragged, followed] = await boxes();
  expect(dragged?.y).toBeGreaterThan(first?.y ?? Infinity);
  expect(followed?.y).toBe(dragged?.y);
  await page.keyboard.press("+");
  for (const { width } of await boxes()) expect(width).toBeCloseTo((first?.width ?? 0) * 1.25, 0);
});

test("passes can be reordered and removed, and compared under other rules", async ({ lab, page }) => {
  await lab.open();
  await lab.addPass("copy-propagation");
  await lab.press("Move copy-propagation earlier");
  await expect(page.locator(".chip-name")).toHaveText([/^copy-propagation/, /^mandatory-destroy-hoisting/]);
  await lab.press("Remove copy-propagation");
  await expect(page.locator(".chip-name")).toHaveText([/^mandatory-destroy-hoisting/]);

  await page.getByLabel("Compare two pipelines").check();
  await page.getByLabel("Rules").last().selectOption("before-85334");
  await page.getByRole("button", { name: "Remove mandatory-destroy-hoisting" }).last().click();
  await lab.press("Share");
  await page.reload();
  await expect(page.getByLabel("Rules").last()).toHaveValue("before-85334");
  await expect(lab.block(lab.after.first(), "bb3")).not.toContainText("destroy_value");
  await expect(lab.block(lab.after.last(), "bb3")).toContainText("destroy_value");
});

test("only what is in view is drawn", async ({ lab, page }) => {
  const chain = Array.from({ length: 2000 }, (_, index) => `bb${index + 1}:\n  br bb${index + 2}\n`).join("");
  const tuples = Array.from({ length: 10_000 }, (_, index) => `  %${index} = tuple ()\n`).join("");
  await lab.open(linkTo(`sil [ossa] @long : $@convention(thin) () -> () {\nbb0:\n${tuples}  br bb1\n${chain}bb2001:\n  return %0\n}\n`));
  await expect(lab.after).toContainText("%0 = tuple");
  expect(await page.locator(".graph *").count()).toBeLessThan(2000);
  await lab.after.hover();
  await page.mouse.wheel(0, 1_000_000);
  await expect(lab.block(lab.before, "bb2001")).toBeInViewport();
  await expect(page.locator(".unwritten")).toHaveCount(0);
  await expect(lab.block(lab.after, "bb2001")).toContainText("return %0");
  await lab.press("Fit the graph");
  expect(await page.locator(".graph *").count()).toBeLessThan(2000);
});
