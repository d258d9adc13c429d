import type { Locator } from "@playwright/test";
import { expect, fixture, linkTo, test } from "./lab";

function blocks(side: Locator): Promise<(string | null)[]> {
  return side.locator("[data-block]").evaluateAll((all) => all.map((block) => block.getAttribute("data-block")));
}

test.beforeEach(({ lab }) => lab.open(linkTo(fixture("gallery.sil"), ["mandatory-destroy-hoisting"], { function: "$s7Gallery9slideshowyyF" })));

test("the function list is searched by either name, and says what changes", async ({ lab, page }) => {
  await lab.press("Search the module");
  const items = page.getByRole("dialog").getByRole("listitem");
  await expect(items).toHaveText([/^Gallery.first\(\)1 block, 2 instructions$/, /slideshow\(\)mandatory-destroy-hoisting5 blocks/]);
  await page.keyboard.type("5first");
  await expect(items).toHaveCount(1);
  await page.keyboard.press("Enter");
  await expect(lab.after).toContainText("alloc_ref");
});

test("a value leads to its definition, its uses, its callee and its steps", async ({ lab, page }) => {
  const inspector = page.getByRole("region", { name: "Selected value" });
  await lab.before.locator('[data-value="%copy"]').last().click();
  await inspector.getByRole("button", { name: "defines" }).click();
  await expect(lab.after.locator(".row:has(.mark.subject)")).toContainText("copy_value");
  await inspector.getByRole("button", { name: "borrows" }).click();
  await expect(lab.after.locator(".row:has(.mark.subject)")).toContainText("apply %show");

  const step = inspector.locator(".value-steps button > span").last();
  await step.click();
  await expect(lab.narration).toHaveText(await step.innerText());
  await expect(lab.narration).toContainText("%copy");

  await lab.before.getByText("Gallery.first()").click();
  await lab.press("Go to Gallery.first()");
  await expect(lab.after).toContainText("alloc_ref");
});

test("blocks and loops fold, steps still play, and a search unfolds its match", async ({ lab, page }) => {
  await lab.block(lab.before, "bb1").locator("[data-fold]").click();
  await expect(lab.block(lab.after, "bb1")).toContainText("… 5 instructions");
  await lab.block(lab.before, "bb2").locator("[data-fold-loop]").click();
  await expect(lab.block(lab.after, "bb2")).toContainText("a loop of 2 blocks");
  expect(await blocks(lab.after)).toEqual(["bb0", "bb1", "bb2", "bb4"]);
  await lab.stepUntil(lab.after.locator(".row.moved"));

  await page.getByLabel("Search the graph").fill("UNRELATED");
  await expect(lab.after.locator(".row:has(.found.current)")).toContainText("integer_literal");
  await page.getByLabel("Fold", { exact: true }).selectOption("Unfold all");
  await page.getByLabel("Fold", { exact: true }).selectOption("Fold unchanged blocks");
  await expect(lab.block(lab.after, "bb0")).toContainText("… 3 instructions");
  await expect(lab.block(lab.after, "bb4")).toContainText("destroy_value");
});

test("the focus view keeps one value's lifetime", async ({ lab }) => {
  await lab.before.locator('[data-value="%copy"]').first().click();
  await lab.press("Only %copy");
  expect(await blocks(lab.before)).toEqual(["bb1", "bb2", "bb3", "bb4"]);
  await expect(lab.before).toContainText("destroy_value %copy");
  await expect(lab.before).not.toContainText("%unrelated");
  await lab.press("Clear the selection");
  await expect(lab.before).toContainText("%unrelated");
});

test("overlays show dominators, loops and liveness", async ({ lab, page }) => {
  const notes = lab.before.locator(".tag.note");
  await page.getByLabel("Overlay").selectOption("Dominators");
  await expect(notes).toHaveText(["entry", "idom bb0", "idom bb1", "idom bb2", "idom bb2"]);
  await page.getByLabel("Overlay").selectOption("Loops");
  await expect(notes).toHaveText(["loop header, depth 1", "loop depth 1"]);
  await page.getByLabel("Overlay").selectOption("Liveness");
  await expect(notes).toHaveText(Array<string>(3).fill("live in: %named %copy"));
});

test("the text diff shows a move as a line gone and a line come", async ({ lab, page }) => {
  await lab.press("Text diff");
  await expect(page.locator(".text-diff > :is(.added, .removed)")).toHaveText([/^\+\s+destroy_value %copy/, /^-\s+destroy_value %copy/]);
});

test("an instruction says why it is still there, and which pass would remove it", async ({ lab, page }) => {
  const answer = page.getByRole("region", { name: "Why is this still here?" });
  await lab.block(lab.after, "bb4").getByText("destroy_value", { exact: true }).last().click();
  await expect(answer.getByRole("listitem")).toContainText("lexical");
  await answer.getByRole("listitem").getByRole("button").click();
  await expect(lab.narration).toContainText("lexical");

  await lab.after.getByText("copy_value", { exact: true }).click();
  await lab.press("Add copy-propagation");
  await expect(answer.getByRole("heading")).toContainText("The pipeline removes %copy");
});

test("the minimap and the search reach the far end of a long function", async ({ lab, page }) => {
  const chain = Array.from({ length: 1000 }, (_, index) => `bb${index}:\n  br bb${index + 1}\n`).join("");
  await lab.paste(`sil @long : $@convention(thin) () -> () {\n${chain}bb1000:\n  unreachable\n}\n`);
  await page.locator(".minimap").click();
  await expect(lab.block(lab.after, "bb500")).toBeAttached();
  await page.getByLabel("Search the graph").fill("unreach");
  await expect(lab.block(lab.after, "bb1000")).toBeInViewport();
});

test("edges carry their case or condition, in a wide switch and an irreducible loop too", async ({ lab }) => {
  const cases = [..."abcdefgh"];
  await lab.paste(`enum E { case ${cases.join(", ")} }
sil @f : $@convention(thin) (E, @convention(thin) () -> @error Builtin.Int1) -> () {
bb0(%0 : $E, %1 : $@convention(thin) () -> @error Builtin.Int1):
  switch_enum %0, ${cases.map((name, index) => `case #E.${name}!enumelt: bb${index + 1}`).join(", ")}
${cases.map((_, index) => `bb${index + 1}:\n  br bb${9 + (index % 2)}\n`).join("")}bb9:
  cond_br undef, bb10, bb13
bb10:
  try_apply %1() : $@convention(thin) () -> @error Builtin.Int1, normal bb11, error bb12
bb11(%2 : $()):
  br bb9
bb12(%3 : $Builtin.Int1):
  unreachable
bb13:
  unreachable
}
`);
  await expect(lab.after.locator(".edge-label")).toHaveText([...cases.map((name) => `.${name}`), "true", "false", "normal", "error"]);
  await expect(lab.after.locator(".edges.back .edge-line")).toHaveAttribute("d", /^M[^M]+$/);
});
