// The worker may die or hang; the page carries on.

import type { Page } from "@playwright/test";
import { WORKER_FILES, expect, test } from "./lab";

/** Runs `trouble` in the worker whenever it is sent a text that holds "poison", once it has had a request named `after`. */
async function poison(page: Page, trouble: string, after = "source"): Promise<void> {
  await page.context().route("**/lab.worker-*.js", async (route) => {
    const trap = `let isArmed; addEventListener("message", (event) => { isArmed ||= event.data[0] === "${after}"; if (isArmed && new TextDecoder().decode(event.data[1]?.text).includes("poison")) { ${trouble} } });`;
    await route.fulfill({ contentType: "text/javascript", body: trap + (await (await route.fetch()).text()) });
  });
}

test("a worker that dies is reported and replaced, and the text stays", async ({ lab, page }) => {
  await poison(page, 'event.stopImmediatePropagation(); throw new Error("out of luck");');
  await lab.open();
  await lab.prepend("// poison\n");
  await expect(lab.alert).toContainText(/restarted.*out of luck/);
  await expect(lab.editor).toContainText("// poison");
  await page.keyboard.press("ControlOrMeta+z");
  await lab.settled();
  await expect(page.locator(".failure, .stale")).toHaveCount(0);
  lab.complaints.splice(0, Infinity, ...lab.complaints.filter((complaint) => !complaint.includes("out of luck")));
});

test("a worker that has failed answers nothing more", async ({ lab, page }) => {
  await poison(page, 'event.stopImmediatePropagation(); throw new Error("out of luck");');
  await lab.open();
  const answers = await page.evaluate(async () => {
    const worker = new Worker(workerScript);
    await new Promise((ready) => worker.addEventListener("message", ready));
    let count = 0;
    worker.addEventListener("message", () => count++);
    const failed = new Promise((done) => worker.addEventListener("error", (event) => done(event.preventDefault())));
    worker.postMessage(["source", { document: 1, text: new TextEncoder().encode("poison") }], []);
    worker.postMessage(["catalog", undefined], []);
    await failed;
    await new Promise((waited) => setTimeout(waited, 500));
    return count;
  });
  expect(answers).toBe(0);
  lab.complaints.splice(0, Infinity, ...lab.complaints.filter((complaint) => !complaint.includes("out of luck")));
});

test("a badge does not answer for the earlier text when its worker dies of the new one", async ({ lab, page }) => {
  await poison(page, 'event.stopImmediatePropagation(); throw new Error("out of luck");', "check");
  await lab.open();
  const badge = page.locator(".chip .check-badge");
  await expect(badge).toHaveText("deinits moved");
  await lab.prepend("// poison\n");
  await expect(badge).toHaveText("not checked");
  lab.complaints.splice(0, Infinity, ...lab.complaints.filter((complaint) => !complaint.includes("out of luck")));
});

test("work that is no longer wanted is cancelled", async ({ lab, page }) => {
  await poison(page, "for (;;);");
  await lab.open();
  await lab.editor.focus();
  const restarted = page.waitForEvent("worker");
  await page.keyboard.insertText("// poison\n");
  await lab.paste("sil @other : $@convention(thin) () -> () {\nbb7:\n  unreachable\n}\n");
  await expect(lab.block(lab.after, "bb7")).toBeVisible();
  await restarted;
});

test("the first example plays before the worker arrives, and an edit made meanwhile is answered", async ({ lab }) => {
  const release = await lab.holdBack(WORKER_FILES);
  await lab.open();
  await expect(lab.block(lab.after, "bb2")).toContainText("destroy_value %photo");
  await expect(lab.editor.locator(".owned").first()).toBeVisible();
  await lab.press("Next step");
  await expect(lab.narration).toContainText("%photo");
  await lab.editor.focus();
  await lab.page.keyboard.press("ControlOrMeta+a");
  await lab.page.keyboard.insertText("sil @other : $@convention(thin) () -> () {\nbb7:\n  unreachable\n}\n");
  const notice = (): Promise<string> => lab.page.locator(".lane").evaluate((lane) => getComputedStyle(lane, "::after").content);
  await expect.poll(notice).toContain("Working");
  release();
  await expect(lab.block(lab.after, "bb7")).toBeVisible();
  expect(await notice()).toBe("none");
});

test("a worker that starts after the first example is shown knows its text", async ({ lab }) => {
  await lab.open();
  await lab.addPass("copy-propagation");
  await expect(lab.block(lab.before, "bb2")).toContainText("destroy_value %photo");
});
