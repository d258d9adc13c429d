// Opens each file of the reference corpus, found at $OSSA_CORPUS.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, linkTo, test } from "./lab";

for (const name of ["swift-6.3", "snippets"]) {
  test(`every file in ${name} opens with a readable graph`, async ({ lab, page }) => {
    const folder = join(process.env.OSSA_CORPUS ?? "", name);
    const files = readdirSync(folder).filter((file) => file.endsWith(".sil"));
    expect(files).not.toEqual([]);
    test.setTimeout(files.length * 10_000);
    await lab.open(linkTo("", ["mandatory-destroy-hoisting"]));
    for (const file of files) {
      await page.getByLabel("Open file").setInputFiles(join(folder, file));
      await page.waitForFunction((opened) => document.title.startsWith(opened), file);
      await lab.settled();
      await expect(page.locator(".stale, .problems .error"), file).toHaveCount(0);
      const label = await lab.block(lab.after, "bb0").locator("text").first().boundingBox();
      expect(label?.height, file).toBeGreaterThan(9);
      expect(lab.complaints, file).toEqual([]);
    }
  });
}
