import { expect, fixture, linkTo, test } from "./lab";

test("a typo is marked, and the last good graph stays until it is mended", async ({ lab, page }) => {
  await lab.open();
  await lab.editor.getByText("destroy_value").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" ,,");
  await expect(page.getByRole("region", { name: "Problems" })).toContainText("1 error");
  await expect(page.locator(".cm-line.error")).toContainText("destroy_value");
  await expect(page.locator(".stale [data-block]").first()).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.locator(".stale, .problems")).toHaveCount(0);
});

test("a leak's path can be walked, and its repair removes it and can be undone", async ({ lab, page }) => {
  await lab.open(linkTo(fixture("leak.sil"), ["copy-propagation"]));
  await expect(page.locator(".finding")).toContainText("The input is invalid");
  await expect(lab.block(lab.before, "bb2")).toHaveClass(/walked/);
  await expect(lab.block(lab.before, "bb1")).not.toHaveClass(/walked/);
  await lab.press("Next block");
  await expect(lab.before.locator(".block.walked")).toHaveCount(1);
  await lab.press("Next block");
  await expect(lab.before.locator(".block.walked")).toHaveCount(2);

  await page.locator(".repair").click();
  await expect(page.locator(".finding, .problems")).toHaveCount(0);
  await expect(lab.block(lab.before, "bb2")).toContainText("destroy_value %0");
  await lab.editor.press("ControlOrMeta+z");
  await expect(page.locator(".finding")).toBeVisible();
});

test("a value selected in a graph or in the editor shows its ownership, uses and lifetime", async ({ lab, page }) => {
  await lab.open();
  const inspector = page.getByRole("region", { name: "Selected value" });
  await lab.before.locator('[data-value="%photo"]').first().click();
  await expect(inspector.locator(".badge")).toHaveText(["owned", "not lexical"]);
  await expect(inspector.getByRole("listitem").filter({ hasText: "consumes" }).first()).toContainText("destroy_value");
  await expect(lab.block(lab.before, "bb3").locator(".ribbon")).toHaveCount(1);
  await expect(lab.block(lab.after, "bb3").locator(".ribbon")).toHaveCount(0);
  await expect(lab.editor.locator(".selected-value")).toHaveText(["%photo", "%photo", "%photo"]);

  await lab.editor.getByText("%visible").first().click();
  await expect(inspector.getByRole("heading").first()).toHaveText("%visible");
  await lab.press("Clear the selection");
  await expect(page.locator(".ribbon, .inspector")).toHaveCount(0);
});

test("an edit neither closes the selected value's panel nor changes the zoom", async ({ lab, page }) => {
  await lab.open();
  await lab.before.locator('[data-value="%photo"]').first().click();
  const panel = await page.getByRole("region", { name: "Selected value" }).elementHandle();
  const zoom = async (): Promise<string | undefined> => (await lab.before.locator(".graph > g").getAttribute("transform"))?.split("scale")[1];
  const [earlier, size] = [await zoom(), await lab.before.getByLabel("Graph").getAttribute("style")];
  await lab.editor.getByText("apply %wait()").first().click({ position: { x: 20, y: 8 } });
  await page.keyboard.press("Home");
  await page.keyboard.insertText("%wxyz = ");
  await expect(lab.after).toContainText("%wxyz");
  await expect(lab.before.getByLabel("Graph")).not.toHaveAttribute("style", size ?? "");
  expect(await panel?.evaluate((element) => element.isConnected)).toBe(true);
  expect(await zoom()).toBe(earlier);
});

test("the menu of a module with many functions fills", async ({ lab, page }) => {
  const functions = Array.from({ length: 150 }, (_, n) => `sil @f${n} : $@convention(thin) () -> () {\nbb${n}:\n  unreachable\n}\n`);
  await lab.open(linkTo(functions.join(""), [], { function: "f70" }));
  const menu = page.getByLabel("Function", { exact: true });
  await expect(menu).toHaveValue("f70");
  await expect(menu.locator("option")).toHaveCount(150);
  await expect(menu).toHaveValue("f70");
  await menu.selectOption("f149");
  await expect(lab.block(lab.before, "bb149")).toBeVisible();
});

test("barriers and whole instructions show on request", async ({ lab, page }) => {
  await lab.open();
  await expect(page.locator(".barrier")).toHaveCount(0);
  await page.getByLabel("Deinit barriers").check();
  await expect(lab.block(lab.before, "bb2").locator(".row:has(.barrier)")).toContainText("apply");
  await expect(lab.before).not.toContainText("@convention");
  await page.getByLabel("Whole instructions").check();
  await expect(lab.before).toContainText("@convention");
});

test("opcodes are explained and completed, and an unknown one is marked", async ({ lab, page }) => {
  await lab.open();
  await lab.editor.getByText("destroy_value").hover();
  await expect(page.locator(".cm-tooltip-hover")).toContainText(/\w+ \w+/);
  await lab.editor.getByText("destroy_value").click();
  await page.keyboard.press("End");
  await page.keyboard.type("\nfix_lifet");
  await expect(page.getByRole("option", { name: "fix_lifetime" })).toBeVisible();
  await lab.paste(fixture("leak.sil").replace("bb2:\n", "bb2:\n  quantum_leap %1\n"));
  await expect(lab.editor.locator(".sil-unknown-opcode")).toHaveText("quantum_leap");
  await expect(lab.before.locator(".sil-unknown-opcode")).toHaveText("quantum_leap");
});

test("a dropped file opens, and markup in it stays text", async ({ lab, page }) => {
  await lab.open();
  const markup = "<img src=x onerror=alert(1)>";
  const text = `// ${markup}\r\nsil @f : $@convention(thin) () -> () {\r\nbb0:\r\n  %0 = string_literal utf8 "${markup}"\r\n  unreachable\r\n}\r\n`;
  const dataTransfer = await page.evaluateHandle((content) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([content], "dropped.sil"));
    return transfer;
  }, text);
  await lab.editor.dispatchEvent("drop", { dataTransfer });
  await expect(lab.after).toContainText("<img src=x");
  await expect(lab.editor).not.toContainText("%photo");
  await expect(page.locator('img[src="x"]')).toHaveCount(0);
});
