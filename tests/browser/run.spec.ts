import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { type Lab, expect, fixture, linkTo, test } from "./lab";

const LOOK = "apply %look(%a) : $@convention(thin) (@guaranteed C) -> ()";

/** A function of one condition, whose `body` finds an owned `%a`. */
function program(...body: string[]): string {
  return `sil_stage canonical
class C {}
sil @look : $@convention(thin) (@guaranteed C) -> ()
sil [ossa] @f : $@convention(thin) (Builtin.Int1) -> () {
bb0(%flag : $Builtin.Int1):
  %look = function_ref @look : $@convention(thin) (@guaranteed C) -> ()
  %a = alloc_ref $C
  ${body.join("\n  ")}
  %done = tuple ()
  return %done
}
`;
}

function branching(...ifSet: string[]): string {
  return program("cond_br %flag, bb1, bb2", "bb1:", ...ifSet, "br bb3", "bb2:", "destroy_value %a", "br bb3", "bb3:");
}

/** A function to follow `program`, whose `body` finds an owned `%c`. */
function second(body: string): string {
  return `sil [ossa] @g : $@convention(thin) (@owned C) -> () {\nbb0(%c : @owned $C):\n${body}\n%r = tuple ()\nreturn %r\n}\n`;
}

async function ran(page: Page): Promise<void> {
  await page.locator('.run[aria-busy="false"]').waitFor();
}

async function openRun(lab: Lab, fragment: string): Promise<void> {
  await lab.open(fragment);
  await lab.press("Run");
  await ran(lab.page);
}

function litRow(page: Page, mark = "running"): Locator {
  return page.locator(`.row:has(.mark.${mark})`);
}

function timeline(page: Page, name: string): Locator {
  return page.getByRole("group", { name: `${name} timeline` });
}

function verdict(page: Page): Locator {
  return page.getByRole("group", { name: "Behaviour check" });
}

async function compareWith(lab: Lab, text?: string): Promise<void> {
  await lab.page.getByLabel("Compare", { exact: true }).selectOption("With another text…");
  if (text !== undefined) await lab.page.getByRole("dialog").getByRole("textbox").fill(text);
  await lab.press("Check");
}

test("steps go forward and back, lighting the instruction and counting references", async ({ lab, page }) => {
  await openRun(lab, linkTo(program("%b = copy_value %a", "destroy_value %b", "destroy_value %a")));
  const object = page.locator('[data-object="C#1"]');
  await expect(object).toHaveCount(0);
  for (let step = 0; step < 3; step++) await lab.press("Next step");
  await expect(litRow(page)).toContainText("copy_value %a");
  await expect(lab.narration).toHaveText("The count of C#1 goes from 1 to 2.");
  await expect(object).toContainText("count 2");
  await expect(page.locator(".memory-picture .arrow-strong")).toHaveCount(2);
  await page.keyboard.press("ArrowLeft");
  await expect(litRow(page)).toContainText("alloc_ref");
  await expect(object).toContainText("count 1");
  await lab.press("Play");
  await expect(page.locator(".step-kind")).toContainText("Finished");
  await expect(object).toHaveCount(0);
});

test("the graph follows a deinit, and the stack leads back to the caller", async ({ lab, page }) => {
  await lab.open("#example=run-earlier-deinit");
  await timeline(page, "After").getByRole("button", { name: "close()" }).click();
  await expect(litRow(page)).toContainText("apply %close()");
  const stack = page.getByRole("list", { name: "Call stack" }).getByRole("button");
  await expect(stack).toHaveText(["export", "deinit of File#1"]);
  await stack.first().click();
  await expect(lab.after.locator(".row:has(.mark)")).toContainText("destroy_value %file");
});

test("an earlier deinit stands out, and the calls stay aligned", async ({ lab, page }) => {
  await lab.open("#example=run-earlier-deinit");
  const left = async (side: string, name: string): Promise<number> => (await timeline(page, side).getByRole("button", { name }).boundingBox())?.x ?? NaN;
  await expect(timeline(page, "After").locator(".shift")).toHaveText("earlier");
  await expect(verdict(page)).toContainText("File#1 dies earlier");
  expect(await left("After", "wait()")).toBe(await left("Before", "wait()"));
  expect(await left("After", "File#1: deinit")).toBeLessThan(await left("After", "wait()"));
  expect(await left("Before", "File#1: deinit")).toBeGreaterThan(await left("Before", "wait()"));
});

test("a weak reference has its own arrow, and turns nil only after the pass", async ({ lab, page }) => {
  await lab.open("#example=run-weak-delegate");
  await timeline(page, "Before").getByRole("button", { name: "weak: alive" }).click();
  await expect(lab.before).toBeVisible();
  await expect(page.locator(".memory-picture .arrow-weak")).toHaveCount(1);
  await timeline(page, "After").locator(".weak-nil.differs").click();
  await expect(lab.narration).toContainText("The weak reference is nil");
  await expect(page.locator(".memory-picture .arrow-weak")).toHaveCount(0);
  await expect(verdict(page)).toContainText("a weak or unowned reference notices");
  await lab.paste((await lab.editor.innerText()).replace("move_value %new", "move_value [lexical] %new"));
  await expect(timeline(page, "After").getByRole("button", { name: "weak: alive" })).toBeVisible();
});

test("an unowned reference has its own arrow", async ({ lab, page }) => {
  await openRun(lab, linkTo(program("%u = ref_to_unmanaged %a to $@sil_unmanaged C", "%b = strong_copy_unmanaged_value %u", "destroy_value %b", "destroy_value %a")));
  for (let step = 0; step < 3; step++) await lab.press("Next step");
  await expect(page.locator(".memory-picture .arrow-unowned")).toHaveCount(1);
  await expect(page.locator(".memory-picture .arrow-strong")).toHaveCount(1);
});

test("invalid SIL runs to its use after free, and both places are marked", async ({ lab, page }) => {
  await lab.open("#example=run-use-after-free");
  await expect(page.getByRole("group", { name: "Made up for this run" })).toContainText("Album#1");
  await timeline(page, "Run").locator(".ending").click();
  await expect(lab.narration).toContainText("Use after free: Photo#1 is already gone");
  await expect(litRow(page, "problem")).toContainText("apply %show(%cover)");
  await expect(litRow(page, "witness")).toContainText("destroy_value %album");
  await expect(page.locator(".memory-picture .arrow-dangling")).toHaveCount(1);
});

test("flipping a choice finds a leak, and a link keeps the choice and the step", async ({ lab, page }) => {
  await openRun(lab, linkTo(branching()));
  await expect(page.locator(".ending")).toHaveCount(0);
  await page.getByLabel("%flag").selectOption("true");
  await page.locator(".ending").click();
  await expect(litRow(page, "witness")).toContainText("alloc_ref");
  await lab.press("Share");
  await expect(page).toHaveURL(/#v1=/);
  const { hash } = new URL(page.url());
  await page.goto("about:blank");
  await lab.open(hash);
  await expect(lab.narration).toContainText("Leak: C#1 is never released");
  await expect(page.getByLabel("%flag")).toHaveValue("true");
});

test("badges say same, deinits moved, or not checked and why", async ({ lab, page }) => {
  const badges = page.locator(".chip .check-badge");
  await lab.open("#example=destroy-climbs");
  await lab.addPass("mandatory-destroy-hoisting");
  await expect(badges).toHaveText(["deinits moved", "same"]);
  await badges.first().click();
  await expect(lab.narration).toContainText("Photo#1 loses its last reference");
  await lab.paste(program("%x = not_an_instruction %a", "destroy_value %a"));
  await expect(verdict(page)).toContainText(/not checked.*not_an_instruction/);
  await expect(badges.first()).toHaveText("not checked");
});

test("an edit is checked against the original, and its counterexample opens", async ({ lab, page }) => {
  await openRun(lab, linkTo(branching(LOOK, "destroy_value %a")));
  await compareWith(lab);
  await expect(verdict(page)).toContainText(/same.*2 runs, all choices/);
  await lab.paste(branching("destroy_value %a", LOOK));
  await expect(verdict(page)).toContainText("different");
  await lab.press("Show the counterexample");
  await expect(page.getByLabel("%flag")).toHaveValue("true");
  await expect(lab.narration).toContainText("Use after free");
  await lab.press("Pass");
  await lab.press("Share");
  await page.reload();
  await lab.press("Run");
  await expect(verdict(page)).toContainText("different");
});

test("unoptimized text is checked against lowered text, and a broken one is located", async ({ lab, page }) => {
  await openRun(lab, linkTo(program(LOOK, "strong_release %a").replace("[ossa] ", "")));
  await compareWith(lab, program("%b = copy_value %a", LOOK, "destroy_value %b", "destroy_value %a"));
  await expect(verdict(page)).toContainText("same");
  await lab.press("Other text");
  await page.getByRole("dialog").getByRole("textbox").fill(program("destroy_value %"));
  await lab.press("Close");
  await expect(lab.alert).toContainText("The other text cannot be read. Line 8");
});

test("all functions are checked at once, and one that differs opens", async ({ lab, page }) => {
  await openRun(lab, linkTo(program("destroy_value %a") + second(""), [], { function: "f" }));
  await compareWith(lab, program("destroy_value %a") + second("destroy_value %c"));
  await lab.press("All functions");
  const answers = page.getByRole("dialog").locator(".check-badge");
  await expect(answers).toHaveText(["same", "different"]);
  await answers.last().click();
  await expect(lab.narration).toContainText("Leak: C#1 is never released");
});

test("every function of a compiler's output runs to some end", async ({ lab, page }) => {
  await openRun(lab, linkTo(fixture("album.sil"), ["copy-propagation"]));
  const picker = page.locator(".function-picker");
  for (let index = 0; index < (await picker.locator("option").count()); index++) {
    await picker.selectOption({ index });
    await lab.settled();
    await ran(page);
    await lab.press("Go to the result");
    await expect(page.locator(".step-kind")).toHaveText(/Finished|Traps|Stops/);
  }
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the ${colorScheme} Run view has no accessibility finding`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await lab.open("#example=run-weak-delegate");
    await verdict(page).waitFor();
    const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join()}`)).toEqual([]);
  });
}

test("the Run view fits a phone", async ({ lab, page }) => {
  await page.setViewportSize({ width: 375, height: 740 });
  await lab.open("#example=run-weak-delegate");
  await verdict(page).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test("a run is not shown for another text", async ({ lab, page }) => {
  await lab.open("#example=run-use-after-free");
  const run = page.getByRole("region", { name: "Run", exact: true });
  const earlier = await run.elementHandle();
  await page.evaluate(() => (location.hash = "#example=run-weak-delegate"));
  await expect(page).toHaveTitle(/weak delegate/);
  expect(await earlier?.evaluate((element) => element.isConnected)).toBe(false);
  await expect(page.locator(".run [data-block]").first()).toBeVisible();
});
