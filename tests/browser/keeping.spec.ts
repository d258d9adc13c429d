// Links, history and drafts: nothing a user has is lost.

import { deflateSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { Lab, expect, fixture, linkTo, test } from "./lab";
import links from "./links.json" with { type: "json" };

function stored(page: Page): Promise<string> {
  return page.evaluate(() => Object.values(localStorage).join());
}

for (const { name, fragment, shows } of links) {
  test(`a link from an earlier build opens: ${name}`, async ({ lab, page }) => {
    await lab.open(fragment);
    await expect(lab.alert).toHaveCount(0);
    await expect(lab.editor).toContainText(shows.text);
    await expect(page.getByLabel("Function")).toHaveValue(shows.function);
    await expect(page.locator(".chip.shown .chip-name")).toContainText(shows.passes);
    await expect(page.locator(".position").first()).toContainText(shows.position);
    await expect(page.getByLabel("Rules").last()).toHaveValue(shows.rules);
    if (shows.selection) await expect(page.getByRole("region", { name: "Selected value" })).toContainText(shows.selection);
  });
}

test("a link that cannot open says why", async ({ lab }) => {
  const bomb = deflateSync(Buffer.alloc(20_000_000, " ")).toString("base64url");
  const reasons: [string, string][] = [
    [linkTo(fixture("album.sil")).slice(0, -30), "cut off"],
    ["#v2=abc", "newer version"],
    [`#v1=${bomb}`, "limit on decompressed size"],
    [`#v1=${"A".repeat(1_000_001)}`, "limit on link length"],
    ["#example=none-such", "no example named"],
  ];
  for (const [fragment, reason] of reasons) {
    await lab.open(fragment);
    await expect(lab.alert).toContainText(reason);
    await expect(lab.block(lab.before, "bb0")).toBeVisible();
  }
});

test("editing a link keeps the earlier draft, and Back returns through both", async ({ lab, page }) => {
  await lab.open();
  await lab.prepend("// my own\n");
  await page.reload();
  await expect(lab.editor).toContainText("// my own");

  await lab.open(linkTo(`// theirs\n${fixture("leak.sil")}`));
  await expect(lab.editor).toContainText("// theirs");
  await lab.prepend("// amended\n");
  await expect(page).toHaveURL(lab.site);
  await lab.press("Drafts");
  await expect(page.locator(".drafts li")).toHaveCount(2);
  await page.keyboard.press("Escape");

  await page.goBack();
  await expect(lab.editor).not.toContainText("// amended");
  await expect(lab.editor).toContainText("// theirs");
  await page.goBack();
  await expect(lab.editor).toContainText("// my own");
});

test("a draft is exactly what the editor holds, after edits of every kind", async ({ lab, page }) => {
  await lab.open(linkTo("// é😀 one\r\n// two\r// 😀 one\r\n// three"));
  await lab.prepend("// 漢\r\n");
  for (const key of ["End", "Backspace", "Delete", "ArrowDown", "End", "Enter", "ControlOrMeta+z", "Alt+ArrowDown", "ControlOrMeta+f"]) await page.keyboard.press(key);
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("one");
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("😁");
  await lab.press("replace all");
  await lab.editor.press("ControlOrMeta+End");
  await page.keyboard.type("!");
  const lines = ["// 漢", "// é😀 on// two", "// three", "// 😀 😁!"];
  await expect(lab.editor.locator(".cm-line")).toHaveText(lines);
  await expect(page).toHaveURL(lab.site);
  await page.reload();
  await expect(lab.editor.locator(".cm-line")).toHaveText(lines);
});

test("reloading keeps the step of an example", async ({ lab, page }) => {
  await lab.open("#example=destroy-climbs");
  await lab.press("Next step");
  const sentence = await lab.narration.innerText();
  await page.waitForFunction(() => String(history.state).includes('"step":1'));
  await page.reload();
  await expect(lab.narration).toHaveText(sentence);
});

test("two tabs that edit one draft both keep their text", async ({ lab, page, context }) => {
  await lab.open();
  await lab.prepend("// common\n");
  await expect.poll(() => stored(page)).toContain("// common");
  const other = new Lab(await context.newPage(), lab.site);
  await other.open();
  await other.prepend("// second tab\n");
  await expect.poll(() => stored(page)).toContain("// second tab");
  await lab.prepend("// first tab\n");
  await expect.poll(() => stored(page)).toContain("// first tab");
  expect(await stored(page)).toContain("// second tab");
});

test("pasting over a draft keeps it", async ({ lab, page }) => {
  await lab.open();
  await lab.prepend("// an hour's work\n");
  await expect.poll(() => stored(page)).toContain("an hour's work");
  await lab.paste(fixture("leak.sil"));
  await expect.poll(() => stored(page)).toContain("@leak");
  expect(await stored(page)).toContain("an hour's work");
});

const BROKEN_STORAGE = {
  full: (): void => {
    Storage.prototype.setItem = (): never => {
      throw new DOMException("", "QuotaExceededError");
    };
  },
  blocked: (): void => {
    Object.defineProperty(window, "localStorage", {
      get: (): never => {
        throw new DOMException("", "SecurityError");
      },
    });
  },
};

for (const [name, breakStorage] of Object.entries(BROKEN_STORAGE)) {
  test(`${name} storage is reported, and a reload loses nothing`, async ({ lab, page }) => {
    await page.addInitScript(breakStorage);
    await lab.open();
    await lab.prepend("// precious\n");
    await expect(lab.alert).toContainText("not saved");
    const asked: string[] = [];
    page.on("dialog", (dialog) => void (asked.push(dialog.type()), dialog.accept()));
    await lab.press("Dismiss");
    await page.reload();
    await expect(lab.editor).toContainText("// precious");
    expect(asked).toEqual(["beforeunload"]);
  });
}
