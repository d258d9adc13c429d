// Measures the built site in Chromium for src/page.rs: `node page.mjs RUNS FILE…` prints JSON.

import { basename } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { type Page, chromium } from "@playwright/test";
import { Lab, SITE, serve } from "../tests/browser/lab";

const PASSES = ["allocbox-to-stack", "destroy-addr-hoisting", "copy-propagation"];
const FRAMES = 60;
const [runs, ...files] = process.argv.slice(2);

interface Probe {
  longestTask: number;
  /** Resolves with the milliseconds from the next `event` to the graphs' answer, styled and laid out. */
  untilAnswered(event: string): Promise<number>;
  pending?: Promise<number>;
}
declare const probe: Probe;
declare function workerScript(name: string): string;

function installProbe(): void {
  const installed: Probe = {
    longestTask: 0,
    untilAnswered: (name) =>
      new Promise((resolve) => {
        let start = 0;
        addEventListener(name, (event) => (start = event.timeStamp), { capture: true, once: true });
        const observer = new MutationObserver(() => {
          if (document.querySelector('.lane[aria-busy="true"]')) return;
          observer.disconnect();
          document.body.getBoundingClientRect();
          resolve(performance.now() - start);
        });
        observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
      }),
  };
  new PerformanceObserver((list) => (installed.longestTask = Math.max(installed.longestTask, ...list.getEntries().map((task) => task.duration)))).observe({ type: "longtask" });
  Object.assign(globalThis, { probe: installed });
}

async function timeAnswer(page: Page, event: string, act: () => Promise<void>): Promise<number> {
  await page.evaluate((name) => void (probe.pending = probe.untilAnswered(name)), event);
  await act();
  return page.evaluate(async () => (await probe.pending) ?? NaN);
}

/** In the page: does one thing in each of some frames. */
async function gesture([kind, frames]: [string, number]): Promise<void> {
  const canvas = document.querySelector(".canvas") as Element;
  const slider = document.querySelector('[type="range"]') as HTMLInputElement;
  const { x, y } = canvas.getBoundingClientRect();
  const wheel = (init: WheelEventInit): boolean => canvas.dispatchEvent(new WheelEvent("wheel", { ...init, bubbles: true, clientX: x + 200, clientY: y + 200 }));
  probe.longestTask = 0;
  for (let frame = 0; frame < frames; frame++) {
    if (kind === "Step") document.querySelector<HTMLElement>('[aria-label="Next step"]')?.click();
    if (kind === "Pan") wheel({ deltaY: 40 });
    if (kind === "Zoom") wheel({ deltaY: 8, ctrlKey: true });
    if (kind === "Scrub") {
      slider.valueAsNumber = Math.round((Number(slider.max) * frame) / frames);
      slider.dispatchEvent(new InputEvent("input", { bubbles: true }));
    }
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }
}

/** In the page: reads and verifies a module in a worker, and runs the passes on all of it. */
async function optimizeInWorker([passes, times]: [string[], number]): Promise<number[]> {
  const text = new Uint8Array((await document.querySelector<HTMLInputElement>("#module")?.files?.[0]?.arrayBuffer()) ?? []);
  const worker = new Worker(workerScript("core"));
  const reply = (): Promise<unknown> => new Promise((done) => worker.addEventListener("message", done, { once: true }));
  await reply();
  const samples = [];
  for (let run = 0; run < times; run++) {
    const start = performance.now();
    for (const message of [["source", { document: run + 1, text }], ["changes", { passes, opt_mode: "speed", rules: "current" }]]) {
      worker.postMessage(message, []);
      await reply();
    }
    samples.push(performance.now() - start);
  }
  worker.terminate();
  return samples;
}

const { server, site } = await serve(SITE);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

async function visit(): Promise<Lab> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, serviceWorkers: "block" });
  await page.addInitScript(installProbe);
  return new Lab(page, site);
}

async function firstVisit(): Promise<object> {
  const lab = await visit();
  // The behaviour check starts the tools worker once the first graph is on screen.
  const bodies: Promise<Buffer>[] = [];
  lab.page.on("response", (response) => !/tools.worker/.test(response.url()) && bodies.push(response.body()));
  await lab.open();
  await lab.page.evaluate(async () => void (await document.fonts.ready));
  const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + brotliCompressSync(body).length, 0);

  await lab.editor.getByText("%done").first().click();
  await lab.page.keyboard.press("End");
  await lab.page.keyboard.type(" // ");
  await lab.settled();
  const keystrokes = [];
  for (let key = 0; key < FRAMES; key++) keystrokes.push(await timeAnswer(lab.page, "keydown", () => lab.page.keyboard.press("a", { delay: 60 })));
  await lab.page.close();
  return { bytes, keystrokes };
}

async function measureFile(file: string): Promise<object> {
  const opening = [];
  let lab: Lab | undefined;
  for (let run = 0; run < Number(runs); run++) {
    await lab?.page.close();
    lab = await visit();
    await lab.open();
    const input = lab.page.getByLabel("Open file");
    opening.push(await timeAnswer(lab.page, "change", () => input.setInputFiles(file)));
  }
  const { page } = lab as Lab;
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async (): Promise<number> => 1000 * ((await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  const gestures = [];
  for (const kind of ["Step", "Scrub", "Pan", "Zoom"]) {
    const before = await busy();
    await page.evaluate(gesture, [kind, FRAMES] as [string, number]);
    gestures.push({ kind, each: ((await busy()) - before) / FRAMES, longest: await page.evaluate(() => probe.longestTask) });
  }
  await page.evaluate(() => document.head.append(Object.assign(document.createElement("input"), { id: "module", type: "file" })));
  await page.locator("#module").setInputFiles(file);
  const worker = await page.evaluate(optimizeInWorker, [PASSES, Number(runs)] as [string[], number]);
  await page.close();
  return { name: basename(file), opening, gestures, worker };
}

const results = { first: await firstVisit(), files: [] as object[] };
for (const file of files) results.files.push(await measureFile(file));
console.log(JSON.stringify(results));
await browser.close();
server.close();
