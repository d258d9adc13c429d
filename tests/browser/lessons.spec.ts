import { readdirSync, readFileSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { type Lab, expect, projectPath, test } from "./lab";

const NAMES = readdirSync(projectPath("static/lessons"))
  .map((file) => file.replace(".md", ""))
  .filter((name) => name !== "template");

function markdown(name: string): string {
  return readFileSync(projectPath(`static/lessons/${name}.md`), "utf8");
}

function parts(name: string): string[] {
  return markdown(name).split("\n## ").slice(1);
}

function usedTooLate(): string {
  return parts("owned").find((part) => part.startsWith("Used too late")) ?? "";
}

/** The starter or the solution in a part's `sil` block. */
function program(part: string, dropped: "+" | "-"): string {
  const lines = part.split("```sil\n")[1]?.split("```")[0]?.split("\n") ?? [];
  return lines.filter((line) => !line.startsWith(dropped)).map((line) => line.replace(/^[+-]/, "")).join("\n");
}

function feedback(lab: Lab): Locator {
  return lab.page.locator(".lesson .feedback");
}

async function arrive(lab: Lab, title: string): Promise<void> {
  await expect(lab.page.locator('.lesson-body[aria-busy="false"] h3')).toHaveText(title);
  await lab.settled();
}

async function check(lab: Lab, verdict: string): Promise<void> {
  await lab.press("Check");
  await expect(feedback(lab)).toContainText(verdict);
}

/** The size of the smallest type in these blocks, in pixels, or 0 if one is cropped. */
function smallestType(boxes: Element[]): number {
  const sizes = boxes.map((box) => {
    const [own, pane] = [box, box.closest(".canvas") ?? box].map((node) => node.getBoundingClientRect()) as [DOMRect, DOMRect];
    const isWhole = own.left >= pane.left && own.right <= pane.right && own.top >= pane.top && own.bottom <= pane.bottom;
    return isWhole ? (13 * own.width) / Number(box.getAttribute("width")) : 0;
  });
  return boxes.length > 0 ? Math.min(...sizes) : 0;
}

async function expectLegible(lab: Lab, pixels: number): Promise<void> {
  await expect.poll(() => lab.page.locator(".block > .box").evaluateAll(smallestType), { message: lab.page.url() }).toBeGreaterThanOrEqual(pixels);
}

async function solve(lab: Lab, part: string): Promise<void> {
  if (/^task: (repair|copies)/m.test(part)) await check(lab, "Not yet.");
  if (part.includes("\ntask: repair")) {
    await lab.paste(program(part, "-"));
  } else {
    await lab.press("Hint");
    await lab.press("Another hint");
    await lab.press("Show an answer");
  }
  await check(lab, "Correct.");
}

for (const name of NAMES) {
  test(`the lesson ${name} can be read and completed on a small laptop`, async ({ lab, page }) => {
    test.slow();
    await page.setViewportSize({ width: 1366, height: 768 });
    await lab.open(`#lesson=${name}`);
    for (const part of parts(name)) {
      await arrive(lab, part.slice(0, part.indexOf("\n")));
      await expectLegible(lab, 11);
      if (part.includes("\ntask:")) await solve(lab, part);
      await page.locator(".lesson-foot .onward").click();
    }
    await page.getByRole("link", { name: "Course" }).first().click();
    const total = parts(name).filter((part) => part.includes("\ntask:")).length;
    if (total > 0) await expect(page.locator(`.card[href="#lesson=${name}"]`)).toContainText(`${total} of ${total} solved`);
  });
}

test("deleting the work gets a counterexample, and edits and hints outlast a reload without making drafts", async ({ lab, page }) => {
  await lab.open("#lesson=owned&part=used-too-late");
  await lab.paste(`// mine\n${program(usedTooLate(), "+").replace(/ *apply %show.*\n/, "")}`);
  await check(lab, "does not do what it should");
  await expect(page.locator(".two-runs .parting li").first()).toContainText("call show");
  await lab.press("Hint");
  await page.reload();
  await expect(lab.editor).toContainText("// mine");
  await expect(page.getByRole("list", { name: "Hints" }).getByRole("listitem")).toHaveCount(1);
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual(["ossa-lab.progress.1.owned/used-too-late"]);
  page.once("dialog", (dialog) => void dialog.accept());
  await lab.press("Start again from the lesson's program");
  await expect(lab.editor).not.toContainText("// mine");
});

test("progress in the first format still opens", async ({ lab, page }) => {
  await page.addInitScript(() => localStorage.setItem("ossa-lab.progress.1.owned/consumed-twice", '{"solved":true,"hints":1,"text":"// kept"}'));
  await lab.open("#lesson=owned&part=consumed-twice");
  await expect(page.getByRole("link", { name: "Consumed twice (solved)" })).toBeVisible();
  await expect(lab.editor).toContainText("// kept");
});

/** Puts the pointer between a row of Before and the row below it. */
async function pointBelow(lab: Lab, text: string): Promise<void> {
  const box = await lab.before.locator(".row", { hasText: text }).boundingBox();
  if (!box) throw new Error(`no row has ${text}`);
  await lab.page.mouse.move(box.x + box.width / 2, box.y + box.height);
}

async function clickBelow(lab: Lab, text: string): Promise<void> {
  await pointBelow(lab, text);
  await lab.page.mouse.down();
  await lab.page.mouse.up();
}

test("a landing is clicked in the graph, tried and then watched", async ({ lab, page }) => {
  await lab.open("#lesson=liveness&part=around-a-loop");
  await arrive(lab, "Around a loop");
  await expect(lab.after).toHaveCount(0);
  await pointBelow(lab, "apply %show");
  await expect(page.locator(".gap:hover .gap-flag")).toHaveCSS("opacity", "1");
  await clickBelow(lab, "apply %show");
  await check(lab, "Suppose it landed there. The verifier objects");
  await clickBelow(lab, "apply %show");
  await expect(feedback(lab)).toHaveCount(0);
  await clickBelow(lab, "bb3:");
  await check(lab, "Correct.");
  await lab.press("Watch the pass do it");
  await expect(lab.block(lab.after, "bb3").locator(".row").nth(1)).toContainText("destroy_value");
  await expect(lab.before.locator(".gap")).toHaveCount(1);
});

test("a landing is chosen by keyboard, with each place named and its focus shown in the graph", async ({ lab, page }) => {
  await lab.open("#lesson=liveness&part=through-a-borrow");
  await arrive(lab, "Through a borrow");
  const wanted = page.getByRole("checkbox", { name: "In bb0, after end_borrow %view, before apply %wait()" });
  const tabTo = async (target: Locator): Promise<void> => {
    for (let presses = 0; presses < 12 && !(await target.evaluate((node) => node === document.activeElement)); presses++) await page.keyboard.press("Tab");
    await expect(target).toBeFocused();
  };
  await tabTo(wanted);
  await page.keyboard.press("Space");
  await expect(wanted).toBeChecked();
  await expect(lab.before.locator(".gap.focused.chosen")).toHaveCount(1);
  await tabTo(page.getByRole("button", { name: "Check" }));
  await page.keyboard.press("Enter");
  await expect(feedback(lab)).toContainText("Correct.");
});

test("a worklist question holds its step, and the pass goes on from there", async ({ lab, page }) => {
  await lab.open("#lesson=copy-propagation&part=the-worklist");
  await arrive(lab, "The worklist");
  await page.keyboard.press("ArrowRight");
  await lab.press("%b");
  await check(lab, "the newest leaves first");
  await expect(page.locator(".position")).toHaveText(/^5 \//);
  await lab.press("%a");
  await check(lab, "Correct.");
  await lab.press("Watch the pass do it");
  await expect(page.locator(".position")).not.toHaveText(/^5 \//);
  expect(parseInt(await page.locator(".position").innerText())).toBeGreaterThan(5);
});

test("a verdict of correct does not outlast the text that earned it", async ({ lab }) => {
  await lab.open("#lesson=owned&part=used-too-late");
  await lab.paste(program(usedTooLate(), "-"));
  await check(lab, "Correct.");
  await lab.prepend("broken ");
  await expect(feedback(lab)).toHaveCount(0);
});

test("a counterexample says what it supposes, and what the two runs share only once", async ({ lab, page }) => {
  await lab.open("#lesson=ssa&part=a-loop-that-never-moves-on");
  await check(lab, "suppose the result of isBig is true");
  await expect(page.locator(".two-runs").getByText("call half")).toHaveCount(1);
});

test("on a phone the graph stands between the question and Check, and the next part starts at its top", async ({ lab, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await lab.open("#lesson=liveness&part=two-paths");
  await arrive(lab, "Two paths");
  const inOrder = [page.locator(".prompt"), lab.before, page.getByRole("button", { name: "Check" })];
  const tops = await Promise.all(inOrder.map(async (each) => (await each.boundingBox())?.y ?? 0));
  expect(tops).toEqual(tops.toSorted((a, b) => a - b));
  await page.getByRole("link", { name: "Next", exact: true }).click();
  await expect(page.getByRole("heading", { name: "Around a loop" })).toBeInViewport();
});

test("the writer's preview follows the caret, even into a heading that is being typed", async ({ lab, page }) => {
  await lab.open("#lesson=write");
  const source = page.getByLabel("Lesson in Markdown");
  await source.focus();
  await source.evaluate((area: HTMLTextAreaElement) => void (area.selectionStart = area.selectionEnd = area.value.indexOf("## A repair")));
  await page.keyboard.press("End");
  await arrive(lab, "A repair");
  await page.keyboard.type(" job");
  await arrive(lab, "A repair job");
  await expect(source).toBeFocused();
});

const CROWDED = ["boxes&part=a-later-write", "inlining&part=the-body-replaces-the-call", "inlining&part=lexical-stack-slots", "sinking&part=never-into-a-loop"];

for (const [screen, width, height, mode, pixels] of [
  ["a small projector", 1280, 720, "&present", 11],
  ["a large projector", 1920, 1080, "&present", 16],
  ["a phone", 390, 800, "", 9],
] as const) {
  test(`on ${screen}, the pass's working leaves the graph whole and legible`, async ({ lab, page }) => {
    await page.setViewportSize({ width, height });
    for (const place of CROWDED) {
      await page.goto("about:blank");
      await lab.open(`#lesson=${place}${mode}`);
      for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowRight");
      await expectLegible(lab, pixels);
    }
  });
}

test("a term in the narration leads to its entry and its example", async ({ lab, page }) => {
  await lab.open("#example=needless-copies");
  const term = lab.narration.getByRole("link", { name: "worklist" });
  await lab.stepUntil(term);
  await term.click();
  await expect(page.getByRole("dialog", { name: "Worklist" })).toContainText("to-do list");
  await page.getByRole("link", { name: "See its live example" }).click();
  await arrive(lab, "Worklist");
  await page.goBack();
  await expect(page.locator(".intro")).toContainText("Copies that nobody needs");
});

test("a teacher's lesson is previewed, audited and shared, and its markup stays text", async ({ lab, page }) => {
  await lab.open("#lesson=write");
  const [source, audit] = [page.getByLabel("Lesson in Markdown"), page.locator(".writer .feedback")];
  await expect(audit).toContainText("each claim holds");
  await source.fill(markdown("template").replace("after: 1", "after: 5"));
  await expect(audit).toContainText("is 1, not 5");
  const markup = '<b onclick="x()">bold</b> ![picture](missing.png) [link](javascript:x)';
  await source.fill(markdown("template").replace("Link to", `${markup} Link to`));
  await expect(page.locator(".prose")).toContainText('<b onclick="x()">bold</b> picture link');
  await expect(page.locator(".prose :is(b, img, a:not(.term))")).toHaveCount(0);
  const [file] = await Promise.all([page.waitForEvent("download"), lab.press("Download")]);
  await page.getByRole("link", { name: "Open as a learner" }).click();
  await page.reload();
  await expect(page.getByText("A shared lesson")).toBeVisible();
  await page.getByRole("link", { name: "A repair" }).click();
  await arrive(lab, "A repair");
  await solve(lab, parts("template").at(-1) ?? "");
  await page.getByRole("link", { name: "Course" }).first().click();
  await page.getByLabel("Open a lesson file").setInputFiles(await file.path());
  await expect(page.locator(".prose")).toContainText("picture link");
});

test("a lesson that is not there says so", async ({ lab, page }) => {
  await page.goto(`${lab.site}#lesson=nothing`);
  await expect(lab.alert).toContainText("There is no lesson named nothing");
  await page.goto(`${lab.site}#lesson=shared&md1=AAAA`);
  await expect(lab.alert).toContainText("cut off or damaged");
});
