import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Lab, expect, linkTo, test } from "./lab";

const LITERAL = String.raw`</text><script>a</script> \" RUN: b`;
const MODULE = `sil_stage canonical
class Kept {}
class Other {}
sil @use : $@convention(thin) (@guaranteed Kept) -> ()
sil [ossa] @main : $@convention(thin) (@guaranteed Kept, Builtin.Int1) -> () {
bb0(%0 : @guaranteed $Kept, %1 : $Builtin.Int1):
  %2 = copy_value %0
  %3 = function_ref @use : $@convention(thin) (@guaranteed Kept) -> ()
  %4 = apply %3(%2) : $@convention(thin) (@guaranteed Kept) -> ()
  destroy_value %2
  %5 = string_literal utf8 "${LITERAL}"
  cond_br %1, bb1, bb2
bb1:
  return %4
bb2:
  unreachable
}
sil @other : $@convention(thin) (@guaranteed Other) -> ()
`;

async function download(lab: Lab, card: string): Promise<{ name: string; bytes: Buffer; text: string }> {
  await lab.press("Export");
  const [file] = await Promise.all([lab.page.waitForEvent("download"), lab.press(card)]);
  const bytes = readFileSync(await file.path());
  return { name: file.suggestedFilename(), bytes, text: bytes.toString() };
}

test.beforeEach(async ({ lab }) => lab.open(linkTo(MODULE, ["copy-propagation"])));

test("an SVG has both graphs, its own colours, and the user's text as text", async ({ lab, page }) => {
  const { name, text } = await download(lab, "SVG");
  expect(name).toBe("main.svg");
  const found = await page.evaluate((source) => {
    const svg = new DOMParser().parseFromString(source, "image/svg+xml");
    const count = (selector: string): number => svg.querySelectorAll(selector).length;
    return { blocks: count("[data-block]"), foreign: count("script, parsererror"), fill: svg.querySelector(".owned")?.getAttribute("fill"), text: svg.documentElement.textContent };
  }, text);
  expect(found).toEqual({ blocks: 6, foreign: 0, fill: expect.stringMatching(/^rgb\(/), text: expect.stringContaining("</text><script>") });
});

test("an SVG holds the rows that are out of view", async ({ lab }) => {
  const rows = Array.from({ length: 400 }, (_, index) => `  %n${index} = integer_literal $Builtin.Int64, ${index}\n`);
  await lab.paste(MODULE.replace("  unreachable", `${rows.join("")}  unreachable`));
  await expect(lab.before).not.toContainText("%n399");
  expect((await download(lab, "SVG")).text).toContain("%n399");
});

test("a PNG is the same picture at twice the size", async ({ lab, page }) => {
  const width = Number(/<svg[^>]* width="(\d+)"/.exec((await download(lab, "SVG")).text)?.[1]);
  const { bytes } = await download(lab, "PNG");
  const picture = await page.evaluate(async (data) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(data)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    return { width: image.width, colours: new Set(new Uint32Array(context?.getImageData(0, 0, image.width, image.height).data.buffer ?? new ArrayBuffer(0))).size };
  }, [...bytes]);
  expect(picture.width).toBe(2 * width);
  expect(picture.colours).toBeGreaterThan(20);
});

test("DOT has the blocks and labelled edges, with quotes escaped", async ({ lab }) => {
  const { text } = await download(lab, "DOT");
  expect(text).toContain('After0 -> After1 [label="true"]');
  expect(text).toContain(String.raw`\"</text><script>a</script> \\\"`);
  expect(text.match(/copy_value/g)).toHaveLength(1);
});

test("SIL is exported as the pass leaves it", async ({ lab }) => {
  const one = (await download(lab, "SIL of the function")).text;
  expect(one).toMatch(/^sil \[ossa\] @main .*apply %3\(%0\)/s);
  const all = (await download(lab, "SIL of the module")).text;
  expect(all).toContain("class Other");
  expect(all).toContain(one);
});

test("a FileCheck test has one RUN line, expects the result, and reads back", async ({ lab, page }) => {
  const { text } = await download(lab, "FileCheck test");
  expect(text.match(/RUN:.*/g)).toEqual(["RUN: %target-sil-opt -enable-sil-verify-all -opt-mode=speed -copy-propagation %s | %FileCheck %s"]);
  expect(text).toContain("// CHECK-LABEL: sil {{.*}}@main :");
  expect(text).not.toMatch(/CHECK.*copy_value/);
  await lab.open(linkTo(text));
  await expect(page.locator(".chip-name")).toHaveText([/^copy-propagation/]);
  await expect(lab.before.locator(".row.removed")).toHaveCount(2);
});

test("a module too long for a link is shared one function at a time", async ({ lab, page }) => {
  const noise = randomBytes(900_000).toString("base64").replaceAll(/.{100}/g, "// $&\n");
  await page.getByLabel("Open file").setInputFiles({ name: "large.sil", mimeType: "text/plain", buffer: Buffer.from(`${MODULE}\n${noise}`) });
  await expect(page).toHaveTitle(/large.sil/);
  await lab.settled();
  await lab.press("Share");
  await expect(lab.alert).toContainText("Share only this function");
  await lab.press("Export");
  await lab.press("Share only this function");
  await expect(lab.alert).toContainText("A link to this function alone");
  const link = page.url();
  expect(link.length).toBeLessThan(1000);
  await page.goto("about:blank");
  await page.goto(link);
  await expect(lab.editor).toContainText("class Kept");
  await expect(lab.editor).toContainText("sil @use");
  await expect(lab.editor).not.toContainText("Other");
  await expect(lab.before.locator(".row.removed")).toHaveCount(2);
});
