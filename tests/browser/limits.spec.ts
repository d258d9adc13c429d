// Very large input works in WebAssembly too, and input past a limit is refused by name.

import { truncateSync, writeFileSync } from "node:fs";
import { expect, linkTo, test } from "./lab";

const PASSES = [
  "capture-promotion", "allocbox-to-stack", "always-inline", "temp-rvalue-elimination", "code-sinking",
  "destroy-addr-hoisting", "destroy-hoisting", "copy-propagation", "mandatory-destroy-hoisting",
];

test("a chain of 100,000 blocks goes through every pass, and is drawn, folded and checked", async ({ lab, page }) => {
  test.slow();
  const chain = Array.from({ length: 99_998 }, (_, index) => `bb${index + 1}:\n  br bb${index + 2}\n`).join("");
  const text = `sil_stage canonical\nclass Node {}\nsil @make : $@convention(thin) () -> @owned Node
sil [ossa] @chain : $@convention(thin) () -> () {
bb0:
  %make = function_ref @make : $@convention(thin) () -> @owned Node
  %node = apply %make() : $@convention(thin) () -> @owned Node
  %copy = copy_value %node
  %slot = alloc_stack $Node
  store %copy to [init] %slot
  br bb1
${chain}bb99999:
  destroy_addr %slot
  dealloc_stack %slot
  destroy_value %node
  %done = tuple ()
  return %done
}
`;
  await lab.open(linkTo("", PASSES));
  await page.getByLabel("Open file").setInputFiles({ name: "chain.sil", mimeType: "text/plain", buffer: Buffer.from(text) });
  await expect(lab.block(lab.before, "bb0")).toBeVisible({ timeout: 90_000 });
  await page.getByRole("button", { name: "destroy-addr-hoisting" }).first().click();
  await expect(lab.narration).toContainText("destroy-addr-hoisting makes", { timeout: 90_000 });
  await page.getByLabel("Fold", { exact: true }).selectOption("Fold unchanged blocks");
  await page.getByLabel("Overlay").selectOption({ index: 1 });
  await lab.press("Next step");
  await expect(page.getByRole("button", { name: "Behaviour check" })).toHaveCount(PASSES.length, { timeout: 120_000 });
  await expect(page.locator(".check-badge[title*=worker]")).toHaveCount(0);
  await expect(lab.alert).toHaveCount(0);
});

function nested(depth: number): string {
  const type = `${"Optional<".repeat(depth)}Node${">".repeat(depth)}`;
  return `class Node {}\nsil [ossa] @deep : $@convention(thin) (@owned ${type}) -> () {\nbb0(%0 : @owned $${type}):\n  destroy_value %0\n  %1 = tuple ()\n  return %1\n}\n`;
}

test("a type may be nested up to the limit, and no deeper", async ({ lab, page }) => {
  await lab.open(linkTo(nested(190), PASSES));
  await expect(lab.block(lab.before, "bb0")).toBeVisible();
  await expect(page.getByRole("region", { name: "Problems" })).toHaveCount(0);
  await lab.paste(nested(50_000));
  await expect(page.getByRole("region", { name: "Problems" })).toContainText("nest");
  await expect(lab.alert).toHaveCount(0);
});

test("a file past the limit is refused, and the text stays", async ({ lab, page }, info) => {
  const path = info.outputPath("huge.sil");
  writeFileSync(path, "sil_stage raw\n");
  truncateSync(path, 65e6);
  await lab.open();
  await page.getByLabel("Open file").setInputFiles(path);
  await expect(lab.alert).toContainText("limit on file size");
  await expect(lab.editor).toContainText("%photo");
});
