// What every browser test shares: the built site under a sub-path, and the page as a user sees it.

import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import { type Locator, type Page, test as base, expect } from "@playwright/test";
import sirv from "sirv";

export { expect };

const SUB_PATH = "/some/where/";
export const WORKER_FILES = /worker[^/]*$/;

export function projectPath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const SITE = process.env.OSSA_SITE ?? projectPath("dist");

/** A plain file server, with `folder` under a sub-path. */
export async function serve(folder: string, port = 0): Promise<{ server: Server; site: string }> {
  const files = sirv(folder);
  const server = createServer((request, response) => {
    request.url = request.url?.startsWith(SUB_PATH) ? request.url.slice(SUB_PATH.length - 1) : "/outside-the-site";
    files(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, site: `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}` };
}

export function fixture(name: string): string {
  return readFileSync(projectPath(`tests/browser/fixtures/${name}`), "utf8");
}

/** A link's fragment, made as docs/permalinks.md describes. */
export function linkTo(text: string, passes: string[] = [], rest: object = {}): string {
  const content = { text, pipeline: { settings: { passes, opt_mode: "speed", rules: "current" } }, ...rest };
  return `#v1=${deflateSync(JSON.stringify(content)).toString("base64url")}`;
}

export class Lab {
  readonly editor: Locator;
  readonly before: Locator;
  readonly after: Locator;
  readonly narration: Locator;
  readonly alert: Locator;
  /** Console errors, uncaught exceptions and requests to other origins. A test fails if any are left. */
  readonly complaints: string[] = [];

  constructor(
    readonly page: Page,
    readonly site: string,
  ) {
    this.editor = page.getByLabel("SIL source");
    this.before = page.getByRole("region", { name: "Before" });
    this.after = page.getByRole("region", { name: "After" });
    this.narration = page.getByRole("status");
    this.alert = page.getByRole("alert");
    page.on("console", (message) => message.type() === "error" && this.complaints.push(message.text()));
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on("request", (request) => request.url().startsWith("http") && !request.url().startsWith(site) && this.complaints.push(request.url()));
  }

  async open(fragment = ""): Promise<void> {
    await this.page.goto(this.site + fragment);
    await this.settled();
  }

  /** Waits until the graphs answer the text and pipeline as they are now. */
  async settled(): Promise<void> {
    await this.page.locator(".lane").first().waitFor();
    await this.page.locator('.lane[aria-busy="true"]').first().waitFor({ state: "detached" });
  }

  /** Keeps some of the site's files from arriving, until the returned function is called. */
  async holdBack(files: RegExp): Promise<() => void> {
    const gate = new EventEmitter();
    const released = once(gate, "open");
    await this.page.context().route(files, (route) => released.then(() => route.continue()));
    return () => gate.emit("open");
  }

  async press(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Replaces the editor's text. */
  async paste(text: string): Promise<void> {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.editor.evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
    await this.settled();
  }

  /** Types at the very start of the text. */
  async prepend(text: string): Promise<void> {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+Home");
    await this.page.keyboard.insertText(text);
    await this.settled();
  }

  async addPass(flag: string): Promise<void> {
    await this.press("Add pass");
    await this.page.getByRole("dialog").getByText(flag, { exact: true }).click();
    await this.settled();
  }

  /** Steps forward until `locator` is on the page. */
  async stepUntil(locator: Locator): Promise<void> {
    const slider = this.page.getByRole("slider", { name: "Step" });
    const total = Number(await slider.getAttribute("max"));
    for (let step = 0; step < total; step++) {
      await this.press("Next step");
      if (await locator.count()) return;
    }
    throw new Error(`no step shows ${String(locator)}`);
  }

  /** The serious findings of axe-core in the page as it is, in either theme. */
  async accessibilityFindings(): Promise<string[]> {
    const findings = [];
    for (const colorScheme of ["light", "dark"] as const) {
      await this.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const axe = new AxeBuilder({ page: this.page }).setLegacyMode().options({ preload: false });
      // Only colours depend on the theme.
      const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      findings.push(...serious.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes.map((node) => node.target).join()}`));
    }
    return findings;
  }

  block(side: Locator, name: string): Locator {
    return side.locator(`[data-block="${name}"]`);
  }
}

export const test = base.extend<{ lab: Lab }, { site: string }>({
  site: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const { server, site } = await serve(SITE);
      await use(process.env.OSSA_ADDRESS ?? site);
      server.close();
    },
    { scope: "worker" },
  ],
  lab: async ({ page, site }, use) => {
    const lab = new Lab(page, site);
    await use(lab);
    expect(lab.complaints).toEqual([]);
  },
});
