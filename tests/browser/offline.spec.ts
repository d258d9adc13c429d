import { once } from "node:events";
import { cpSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { Lab, SITE, expect, serve, test } from "./lab";

test.use({ serviceWorkers: "allow" });

async function stop(server: Server): Promise<void> {
  server.close().closeAllConnections();
  await once(server, "close");
}

/** In the page: how many builds are stored, once no install is under way. */
async function storedBuilds(): Promise<number> {
  const { installing, waiting } = await navigator.serviceWorker.ready;
  return navigator.serviceWorker.controller && !installing && !waiting ? (await caches.keys()).length : 0;
}

async function untilStored(page: Page, builds: number): Promise<void> {
  await expect.poll(() => page.evaluate(storedBuilds), { timeout: 60_000 }).toBe(builds);
}

async function checkAnExercise(lab: Lab): Promise<void> {
  await lab.open("#lesson=owned&part=used-too-late");
  await lab.press("Check");
  await expect(lab.page.locator(".feedback")).toContainText("Not yet.");
}

/** Makes a copy of the site into a later build, whose stylesheet has another name and one more rule. */
function update(folder: string): void {
  const old = readdirSync(folder).find((file) => file.endsWith(".css")) ?? "";
  const edit = (file: string, change: (text: string) => string): void => writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  edit(old, (text) => `${text} body { --build: later }`);
  renameSync(join(folder, old), join(folder, "later.css"));
  edit("index.html", (text) => text.replace(old, "later.css"));
  edit("offline.js", (text) => text.replace(old, "later.css").replace(/"\d+ \d+"/, '"later"'));
}

test("after one visit the site works with no network, and takes up an update whole", async ({ page }, info) => {
  const folder = info.outputPath("site");
  cpSync(SITE, folder, { recursive: true });
  let { server, site } = await serve(folder);
  const lab = new Lab(page, site);
  await lab.open();
  await untilStored(page, 1);
  await stop(server);
  await page.goto("about:blank");
  await checkAnExercise(lab);
  await lab.open("#example=needless-copies");
  await expect(lab.before.locator(".row.removed").first()).toContainText("copy_value");

  update(folder);
  ({ server } = await serve(folder, Number(new URL(site).port)));
  await page.reload();
  await untilStored(page, 2);
  await stop(server);
  await page.reload();
  await lab.settled();
  await expect(page.locator("body")).toHaveCSS("--build", "later");
  await expect(lab.block(lab.after, "bb0")).toBeVisible();
  expect(lab.complaints).toEqual([]);
});

test("the single file works from disk, with nothing beside it", async ({ page }, info) => {
  const file = info.outputPath("alone.html");
  cpSync(join(SITE, "ossa-lab.html"), file);
  const lab = new Lab(page, pathToFileURL(file).href);
  await lab.open();
  await lab.stepUntil(lab.after.locator(".row.moved"));
  const sentence = await lab.narration.innerText();
  await lab.press("Share");
  await page.reload();
  await expect(lab.narration).toHaveText(sentence);
  await expect(page.locator(".graph").first()).toHaveCSS("font-size", "13px");
  await checkAnExercise(lab);
  expect(lab.complaints).toEqual([]);
});
