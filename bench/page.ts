// Measures the built site in Chromium for src/page.rs: `node page.mjs RUNS FILE…` prints JSON.

import { readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { type Page, chromium } from "@playwright/test";
import { Lab, SITE, WORKER_FILES, linkTo, serve } from "../tests/browser/lab";

const PASSES = ["allocbox-to-stack", "destroy-addr-hoisting", "copy-propagation"];
const KEYSTROKES = 100;
const FRAMES = 100;
const [runs, ...files] = process.argv.slice(2);

/** The milliseconds from an event to the end of the graphs' paint, and how many of them the finished graphs waited for a frame. */
interface Answer {
  painted: number;
  idle: number;
}

declare global {
  var pendingAnswer: Promise<Answer>;
  var timeFrame: (act?: () => void) => Promise<{ start: number; end: number }>;
  var workerScript: string;
}

/** In the page: `timeFrame` acts at the start of the next frame, and waits for the end of its paint. */
function defineTimeFrame(): void {
  globalThis.timeFrame = async (act) => {
    await new Promise(requestAnimationFrame);
    const [start, channel] = [performance.now(), new MessageChannel()];
    act?.();
    // A message posted in a frame's callback is delivered once that frame is painted.
    channel.port1.postMessage(null);
    channel.port2.start();
    await new Promise((painted) => channel.port2.addEventListener("message", painted));
    return { start, end: performance.now() };
  };
}

/** In the page: times the answer to the next such event. */
function awaitAnswer(eventName: string): void {
  globalThis.pendingAnswer = new Promise((resolve) => {
    let start = 0;
    addEventListener(eventName, (event) => (start = event.timeStamp), { capture: true, once: true });
    const observer = new MutationObserver(async () => {
      if (document.querySelector('.lane[aria-busy="true"]')) return;
      observer.disconnect();
      document.body.getBoundingClientRect();
      const laidOut = performance.now();
      const frame = await timeFrame();
      resolve({ painted: frame.end - start, idle: frame.start - laidOut });
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
  });
}

async function timeAnswer(page: Page, eventName: string, act: () => Promise<void>): Promise<Answer> {
  await page.evaluate(awaitAnswer, eventName);
  await act();
  return page.evaluate(() => pendingAnswer);
}

/** In the page: does one thing at the start of each frame, and times that frame to the end of its paint. */
async function gesture([kind, frames]: readonly [string, number]): Promise<{ frames: number[]; longTasks: number[] }> {
  const canvas = document.querySelector(".canvas") as Element;
  const slider = document.querySelector('[type="range"]') as HTMLInputElement;
  const { x, y } = canvas.getBoundingClientRect();
  const wheel = (init: WheelEventInit): boolean => canvas.dispatchEvent(new WheelEvent("wheel", { ...init, bubbles: true, clientX: x + 200, clientY: y + 200 }));
  const act = (frame: number): void => {
    if (kind === "step") document.querySelector<HTMLElement>('[aria-label="Next step"]')?.click();
    if (kind === "pan") wheel({ deltaY: 40 });
    if (kind === "zoom") wheel({ deltaY: frame < frames / 2 ? 8 : -8, ctrlKey: true });
    if (kind === "type") document.execCommand("insertText", false, "a");
    if (kind === "scrub") {
      slider.valueAsNumber = Math.round((Number(slider.max) * frame) / frames);
      slider.dispatchEvent(new InputEvent("input", { bubbles: true }));
    }
  };
  const found = { frames: [] as number[], longTasks: [] as number[] };
  const observer = new PerformanceObserver((list) => found.longTasks.push(...list.getEntries().map((task) => task.duration)));
  observer.observe({ type: "longtask" });
  for (let frame = 0; frame < frames; frame++) {
    const { start, end } = await timeFrame(() => act(frame));
    found.frames.push(end - start);
  }
  observer.disconnect();
  return found;
}

/** In the page: a worker reads the module, verifies it before each pass, runs them on all of it, and prints it. */
async function optimizeInWorker([source, passes, times]: readonly [string, string[], number]): Promise<number[]> {
  const pipelines = [{ passes, opt_mode: "speed", rules: "current" }];
  const name = /^sil .*?@(\S+) .*\{$/m.exec(source)?.[1];
  const request = { kind: "Module", text: new TextEncoder().encode(source), function: name, pipelines, stage: passes.length };
  const worker = new Worker(workerScript);
  const reply = (): Promise<MessageEvent<object>> => new Promise((done) => worker.addEventListener("message", done, { once: true }));
  await reply();
  const samples = [];
  for (let run = 0; run < times; run++) {
    const start = performance.now();
    worker.postMessage(["export", request], []);
    const { data } = await reply();
    if (!("Ok" in data)) throw new Error(JSON.stringify(data));
    samples.push(performance.now() - start);
  }
  worker.terminate();
  return samples;
}

const { server, site } = await serve(SITE);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

async function newTab(): Promise<Lab> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, serviceWorkers: "block" });
  await page.addInitScript(defineTimeFrame);
  return new Lab(page, site);
}

async function firstExample(): Promise<Lab> {
  const lab = await newTab();
  await lab.open();
  await lab.page.getByRole("button", { name: "Behaviour check" }).waitFor();
  return lab;
}

/** The worker is held back until the first graph is up, which shows that the graph does not need it. */
async function firstVisit(): Promise<object> {
  const lab = await newTab();
  const names = new Set<string>();
  lab.page.context().on("response", (response) => names.add(response.url().slice(site.length) || "index.html"));
  const bytesSoFar = (): number => [...names].reduce((sum, name) => sum + brotliCompressSync(readFileSync(`${SITE}/${name}`)).length, 0);
  const release = await lab.holdBack(WORKER_FILES);
  await lab.open();
  await lab.page.evaluate(async () => void (await document.fonts.ready));
  const shown = bytesSoFar();
  release();
  await lab.page.getByRole("button", { name: "Behaviour check" }).waitFor();
  const all = bytesSoFar();
  await lab.page.close();
  return { shown, all };
}

/** Each key lengthens or shortens a value's name, so the text stays valid and both graphs change. Another value is selected. */
async function typing(): Promise<Answer[]> {
  const lab = await firstExample();
  await lab.editor.getByText("apply %wait()").first().click();
  await lab.page.keyboard.press("Home");
  await lab.page.keyboard.insertText("%x = ");
  for (let left = 0; left < 3; left++) await lab.page.keyboard.press("ArrowLeft");
  await lab.settled();
  await lab.before.getByText("%photo").first().click();
  await lab.editor.focus();
  await lab.page.getByRole("button", { name: "Behaviour check" }).waitFor();
  const samples = [];
  for (let key = 0; key < KEYSTROKES; key++) {
    samples.push(await timeAnswer(lab.page, "keydown", () => lab.page.keyboard.press(key % 10 < 5 ? "a" : "Backspace", { delay: 100 })));
  }
  await lab.page.close();
  return samples;
}

/** As on a first visit: under the first example's pipeline, in a worker that has done nothing else. */
async function open(file: string): Promise<number> {
  const { page } = await firstExample();
  const { painted } = await timeAnswer(page, "change", () => page.getByLabel("Open file").setInputFiles(file));
  await page.close();
  return painted;
}

/** The gestures are made on the largest function, in the last pass, once the behaviour checks are done. */
async function measureFile(file: string): Promise<object> {
  const opening = [];
  for (let run = 0; run < Number(runs); run++) opening.push(await open(file));
  const lab = await newTab();
  const { page } = lab;
  await lab.open(linkTo("", PASSES));
  await page.getByLabel("Open file").setInputFiles(file);
  await page.getByRole("button", { name: "Search the module" }).click();
  await page.getByLabel("Largest first").check();
  await page.getByText("Running the passes").waitFor({ state: "detached" });
  await page.getByRole("dialog").getByRole("listitem").first().click();
  await lab.settled();
  await page.getByRole("button", { name: "copy-propagation" }).first().click();
  await lab.settled();
  await page.getByRole("button", { name: "Behaviour check" }).nth(PASSES.length - 1).waitFor();
  const gestures = [];
  for (const kind of ["step", "scrub", "pan", "zoom"]) gestures.push(await page.evaluate(gesture, [kind, FRAMES] as const));
  const worker = await page.evaluate(optimizeInWorker, [readFileSync(file, "utf8"), PASSES, Number(runs)] as const);
  await lab.prepend("// ");
  gestures.push(await page.evaluate(gesture, ["type", FRAMES] as const));
  await page.close();
  return { opening, gestures, worker };
}

const results = { visit: await firstVisit(), keystrokes: [] as Answer[], files: [] as object[] };
for (let run = 0; run < Number(runs); run++) results.keystrokes.push(...(await typing()));
for (const file of files) results.files.push(await measureFile(file));
console.log(JSON.stringify(results));
await browser.close();
server.close();
