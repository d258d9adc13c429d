// `fixtures/guest.log` is what Swift 6.0.3 printed for `fixtures/guest.swift` under `-O -Xllvm -sil-print-function=host`.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Locator } from "@playwright/test";
import { type Lab, expect, fixture, test } from "./lab";

function entry(number: number, tag: string, name: string, body: string, moment = "after"): string {
  return `  *** SIL function ${moment}  #${number}, stage Middle, pass 1: Some${number} (${tag})
sil [ossa] @${name} : $@convention(thin) (@owned Builtin.NativeObject) -> () {
bb0(%0 : @owned $Builtin.NativeObject):
${body.replaceAll("; ", "\n")}
} // end sil function '${name}'

`;
}

const COPIED = "%1 = copy_value %0; fix_lifetime %1; destroy_value %1; br bb1; bb1:; %5 = tuple (); destroy_value %0; return %5";
const PLAIN = "fix_lifetime %0; br bb1; bb1:; %3 = tuple (); destroy_value %0; return %3";
const HOISTED = "fix_lifetime %0; destroy_value %0; br bb1; bb1:; %4 = tuple (); return %4";
const LEAKING = "fix_lifetime %0; br bb1; bb1:; %3 = tuple (); return %3";

const LOG = [
  entry(1, "cleanup", "f", COPIED),
  entry(2, "cleanup", "g", PLAIN),
  entry(3, "forward", "f", PLAIN),
  entry(4, "idle", "f", PLAIN),
  entry(5, "hoist", "f", HOISTED),
].join("");

async function openLog(lab: Lab, text: string): Promise<void> {
  await lab.open();
  await lab.page.getByLabel("Open file").setInputFiles({ name: "build.log", mimeType: "text/plain", buffer: Buffer.from(text) });
  await snapshots(lab).first().waitFor();
  await lab.settled();
}

function snapshots(lab: Lab): Locator {
  return lab.page.getByRole("list", { name: "Snapshots" }).locator(".log-pass");
}

async function goTo(lab: Lab, tag: string): Promise<void> {
  await snapshots(lab).filter({ hasText: tag }).first().click();
  await lab.settled();
}

test("a real log gives a timeline of the compiler's passes", async ({ lab }) => {
  await openLog(lab, fixture("guest.log"));
  await expect(snapshots(lab)).toContainText(["silgen-cleanup", "compute-side-effects", "ownership-model-eliminator", "early-inline", "cse"]);
  await expect(lab.narration).toContainText("The function gains [global:");
  await goTo(lab, "cse");
  await expect(lab.before.locator(".row.removed")).toHaveText(/function_ref @greet/);
  await expect(lab.after.locator(".row.rewritten")).toHaveText(/apply/);
  await lab.press("Find the first invalid snapshot");
  await expect(lab.page.getByText("No snapshot fails verification: 5 checked")).toBeVisible();
});

test("a pasted log opens too, and its before and after headers are told apart", async ({ lab }) => {
  await lab.open();
  await lab.paste(entry(7, "forward", "f", COPIED, "before") + entry(7, "forward", "f", PLAIN));
  await expect(snapshots(lab)).toHaveText([/^before forward/, /^forward/]);
  await expect(lab.narration).toHaveText(/^2 lines removed, 1 line rewritten\./);
});

test("renumbering is no change, and a move travels", async ({ lab }) => {
  await openLog(lab, LOG);
  await lab.page.keyboard.press("]");
  await expect(lab.block(lab.after, "bb0").locator(".row.moved")).toHaveText(/destroy_value %0/);
  await expect(lab.after.locator(".traveller")).toHaveText("destroy_value %0");
  await expect(lab.after).toContainText("%4 = tuple ()");
  await expect(lab.after.locator(".row.rewritten, .row.added")).toHaveCount(0);
  await lab.press("Next step");
  await expect(lab.narration).toHaveText("Moves destroy_value %0 from bb1 to bb0.");
});

test("a selected value stays selected under its new numbers, and is found again after it was gone", async ({ lab }) => {
  await openLog(lab, LOG);
  const selected = lab.page.getByRole("region", { name: "Selected value" }).getByRole("heading", { level: 2 });
  await lab.before.getByText("%5").first().click();
  await expect(selected).toHaveText("%3");
  await goTo(lab, "hoist");
  await expect(selected).toHaveText("%4");
  await expect(lab.after.locator(".halo")).toHaveCount(2);
  await goTo(lab, "cleanup");
  await expect(selected).toHaveText("%5");

  await lab.before.getByText("%1").first().click();
  await expect(selected).toHaveText("%1");
  await goTo(lab, "hoist");
  await expect(lab.page.getByText("%1 of #1 cleanup is not here")).toBeVisible();
  await goTo(lab, "cleanup");
  await expect(selected).toHaveText("%1");
});

test("passes can be searched, unchanged ones shown, and another function picked", async ({ lab }) => {
  await openLog(lab, LOG);
  await expect(snapshots(lab)).toContainText(["cleanup", "forward", "hoist"]);
  await expect(snapshots(lab)).toHaveCount(3);
  await lab.page.getByLabel("Hide unchanged").uncheck();
  await expect(snapshots(lab)).toHaveCount(4);
  await lab.page.getByLabel("Search passes").fill("HOI");
  await expect(snapshots(lab)).toHaveText([/hoist/]);
  await lab.page.getByLabel("Search passes").fill("");
  await lab.page.getByLabel("Function", { exact: true }).selectOption("g · 0 changes");
  await expect(snapshots(lab)).toHaveText([/cleanup#2/]);
  await expect(lab.narration).toContainText("first snapshot");
});

test("any two snapshots can be compared, and shared as a link", async ({ lab, page }) => {
  await openLog(lab, LOG);
  await lab.press("Compare from #1 cleanup");
  await goTo(lab, "hoist");
  const summary = /^2 lines removed, 1 line moved, 1 line rewritten/;
  await expect(lab.narration).toHaveText(summary);
  await lab.press("Share");
  await expect(lab.alert).toContainText("these two snapshots");
  const link = page.url();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(snapshots(lab)).toHaveCount(2);
  await expect(lab.narration).toHaveText(summary);
});

test("the chart counts copies, destroys and allocations, and a click on it goes there", async ({ lab, page }) => {
  await openLog(lab, LOG + entry(6, "box", "f", `%9 = alloc_box \${ var Builtin.Int1 }; dealloc_box %9; ${HOISTED}`));
  for (const course of ["copies: 1 at first, at most 1, 0 at last", "destroys: 2 at first, at most 2, 1 at last", "heap allocations: 0 at first, at most 1, 1 at last"]) {
    await expect(page.getByRole("img", { name: course })).toBeVisible();
  }
  await page.getByRole("img", { name: /^copies/ }).click({ position: { x: 2, y: 5 } });
  await expect(snapshots(lab).first()).toHaveAttribute("aria-current", "true");
  await expect(page.getByRole("figure").getByRole("definition").nth(1)).toHaveText("1");
});

test("the first invalid snapshot is found, in whichever function", async ({ lab, page }) => {
  await openLog(lab, LOG + entry(6, "careless", "g", LEAKING) + entry(7, "later", "g", `fix_lifetime %0; ${LEAKING}`));
  await lab.press("Find the first invalid snapshot");
  await expect(page.locator(".finding")).toContainText("Valid at #2 cleanup, invalid at #6 careless: %0 leaks");
  await expect(lab.after.locator(".mark.problem")).toHaveCount(1);
});

test("a snapshot goes to the editor, and the log keeps its place", async ({ lab, page }) => {
  await openLog(lab, LOG);
  await goTo(lab, "hoist");
  await lab.press("Send to the editor");
  await expect(lab.editor).toContainText("%4 = tuple ()");
  await lab.press("← Back to build.log");
  await expect(snapshots(lab).last()).toHaveAttribute("aria-current", "true");
  await page.goBack();
  await expect(lab.editor).toContainText("sil_stage canonical");
  await page.goForward();
  await expect(snapshots(lab).last()).toHaveAttribute("aria-current", "true");
});

test("a pass that we have is run on Before, to explain it", async ({ lab, page }) => {
  await openLog(lab, LOG.replace("(forward)", "(copy-propagation)").replaceAll("Middle", "EarlyModulePasses"));
  await lab.press("Explain this pass");
  await expect(lab.editor).toContainText("%1 = copy_value %0");
  await expect(page.locator(".chip-name")).toHaveText([/^copy-propagation/]);
  await expect(lab.before.locator(".row.removed").first()).toHaveText(/copy_value/);
});

test("a broken snapshot, a cut-off one and a crash are each explained", async ({ lab, page }) => {
  const crash = "Begin Error in Function: 'f'\nError! Found a leaked owned value that was never consumed.\nStack dump:\n";
  await openLog(lab, LOG + entry(6, "garbled", "f", "destroy_value %77; unreachable") + entry(7, "cut", "f", PLAIN).split("}")[0] + crash);
  await expect(page.getByText("Set aside 1 function cut off")).toBeVisible();
  await goTo(lab, "garbled");
  await expect(lab.alert).toContainText("destroy_value %77");
  await lab.press("Open the crash report");
  await expect(page.getByRole("region", { name: "Problems" })).toContainText("-sil-print-on-error");
});

test("a 100 MB log shows its progress, can be cancelled, and opens", async ({ lab, page }, testInfo) => {
  test.slow();
  const path = testInfo.outputPath("large.log");
  const round = fixture("guest.log");
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, round.repeat(Math.ceil(100e6 / round.length)));
  await lab.open();
  await page.getByLabel("Open file").setInputFiles(path);
  await expect(page.getByRole("progressbar", { name: "Reading the log" })).toBeVisible();
  await lab.press("Cancel");
  await expect(lab.alert).toHaveText("Reading was cancelled.");
  await lab.press("Read it again");
  await expect(page.getByText(/^[1-9]\d* of 100 MB$/)).toBeVisible();
  await expect(snapshots(lab).first()).toBeVisible({ timeout: 200_000 });
  await goTo(lab, "cse");
  await expect(lab.before.locator(".row.removed")).toHaveCount(1);
});
