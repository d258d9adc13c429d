import { readdirSync } from "node:fs";
import { expect, projectPath, test } from "./lab";

test("every example is in the gallery, and plays to its end", async ({ lab, page }) => {
  const names = readdirSync(projectPath("static/examples")).map((file) => file.replace(/\.sil$/, ""));
  test.setTimeout(60_000 + names.length * 10_000);
  await lab.open();
  for (const name of names) {
    await lab.press("Examples");
    await page.locator(`a[href="#example=${name}"]`).click();
    await lab.settled();
    await expect(page.locator(".stale, .failure, .chip.missing"), name).toHaveCount(0);
    await expect(page.getByRole("region", { name: /^(After|Run)$/ }).locator("[data-block]").first(), name).toBeVisible();
    for (const lane of await page.locator(".lane").all()) {
      const total = Number(await lane.getByRole("slider").getAttribute("max"));
      await lane.getByRole("button", { name: "Next step" }).evaluate(async (next: HTMLElement, steps) => {
        for (let step = 0; step < steps; step++) await new Promise((done) => setTimeout(done, 0, next.click()));
      }, total);
      await expect(lane.getByRole("slider"), name).toHaveValue(String(total));
    }
    expect(lab.complaints, name).toEqual([]);
  }
});

test("a long preset keeps the pass in view on show", async ({ lab, page }) => {
  await lab.open();
  await lab.press("Add pass");
  await page.getByRole("button", { name: /^-O\b/ }).first().click();
  await expect(page.locator(".passes .chip").nth(30)).toBeAttached();
  await lab.settled();
  await expect(page.locator(".passes button.check-badge").nth(30)).toBeAttached();
  await expect(page.locator(".passes .shown")).toBeInViewport();
});
