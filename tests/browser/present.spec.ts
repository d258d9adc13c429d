import { randomBytes } from "node:crypto";
import { expect, linkTo, test } from "./lab";

const SHARE = "Share as an embed or a QR code";

test("a clicker steps the pass, turns the page, and shows the pass that answers a question", async ({ lab, page }) => {
  await lab.open("#lesson=liveness");
  await lab.press("Present");
  await expect(page.getByRole("banner")).toBeHidden();
  await expect(page.locator(".position")).toHaveText(/^0 \//);
  const total = Number(await page.getByRole("slider", { name: "Step" }).getAttribute("max"));
  for (let step = 1; step <= total; step++) {
    await page.keyboard.press("PageDown");
    await expect(page.locator(".position")).toHaveText(`${step} / ${total}`);
  }
  await page.keyboard.press("PageDown");
  await expect(page.getByRole("heading", { name: "Two paths" })).toBeVisible();
  await expect(page.locator(".gap").first()).toBeVisible();
  await page.keyboard.press("PageDown");
  await expect(page.locator(".position")).toHaveText(/^0 \//);
  await lab.settled();
  await page.keyboard.press("PageDown");
  await expect(page.locator(".position")).toHaveText(/^1 \//);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("banner")).toBeVisible();
});

test("the camera follows the clicker through a function taller than the screen", async ({ lab, page }) => {
  const idle = Array.from({ length: 80 }, (_, index) => `  %idle${index} = tuple ()`).join("\n");
  const make = "%make = function_ref @make : $@convention(thin) () -> @owned C\n  %c = apply %make() : $@convention(thin) () -> @owned C";
  const use = "%use = function_ref @use : $@convention(thin) (@guaranteed C) -> ()\n  apply %use(%c) : $@convention(thin) (@guaranteed C) -> ()";
  const text = `class C {}
sil @make : $@convention(thin) () -> @owned C
sil @use : $@convention(thin) (@guaranteed C) -> ()
sil [ossa] @f : $@convention(thin) () -> () {
bb0:\n  ${make}\n${idle}\n  ${use}\n  %done = tuple ()\n  destroy_value %c\n  return %done\n}`;
  await lab.open(`${linkTo(text, ["mandatory-destroy-hoisting"])}&present`);
  const destroy = lab.after.locator(".row", { hasText: "destroy_value" });
  await expect(destroy).not.toBeInViewport();
  await page.keyboard.press("PageDown");
  await page.keyboard.press("PageDown");
  await expect(destroy).toBeInViewport();
});

test("a presenter can show the room a QR code", async ({ lab, page }) => {
  await lab.open("#lesson=owned&present");
  await lab.press(SHARE);
  await expect(page.getByRole("img", { name: "QR code" })).toBeInViewport({ ratio: 1 });
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Stop presenting" })).toBeVisible();
});

for (const mode of ["present", "embed"]) {
  test(`with &${mode}, two pipelines are told apart by their rules`, async ({ lab, page }) => {
    await lab.open(`#example=pull-request-85334&${mode}`);
    await expect(page.getByRole("combobox", { name: "Rules" })).toHaveCount(2);
  });
}

test("the embed works in another page, and hides After until it is clicked", async ({ lab, page }) => {
  await lab.open("#example=destroy-climbs");
  await lab.press(SHARE);
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await page.getByLabel("Hide After until clicked").check();
  await expect(page.getByLabel("Embed code")).toHaveValue(/embed=ask/);
  const body = await page.getByLabel("Embed code").inputValue();
  await page.route(`${lab.site}blog`, (route) => route.fulfill({ contentType: "text/html", body: `<link rel="icon" href="data:,">${body}` }));
  await page.setViewportSize({ width: 700, height: 700 });
  await page.goto(`${lab.site}blog`);
  const frame = page.frameLocator("iframe");
  const after = frame.getByRole("region", { name: "After" }).locator("[data-block]").first();
  await expect(frame.getByRole("region", { name: "Before" })).toContainText("destroy_value");
  await expect(after).toBeHidden();
  await expect(frame.getByLabel("SIL source")).toBeHidden();
  await frame.getByRole("button", { name: "Show After" }).click();
  await expect(after).toBeVisible();
  await frame.getByRole("button", { name: "Next step" }).click();
  await expect(frame.locator(".position")).toContainText("1 /");
});

test("a link too long for a QR code says so", async ({ lab, page }) => {
  await lab.open(linkTo(`// ${randomBytes(4000).toString("hex")}`));
  await lab.press(SHARE);
  await expect(page.getByRole("dialog")).toContainText("too long for a QR code");
});
