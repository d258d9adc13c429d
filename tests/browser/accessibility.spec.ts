import { type Lab, expect, projectPath, test } from "./lab";

/** Each view: the address to open, and what to do there. */
const VIEWS: Record<string, [string, (lab: Lab) => Promise<unknown>]> = {
  "a step with a selected value": [
    "#example=needless-copies",
    async (lab) => {
      await lab.before.locator('[data-value="%photo"]').first().click();
      await lab.stepUntil(lab.page.locator(".entry.popped"));
    },
  ],
  "a problem": ["#example=leak-on-one-path", (lab) => lab.press("Next block")],
  "two pipelines": ["#example=pull-request-85334", (lab) => lab.settled()],
  "a dominator tree": ["#example=sink-stops-above-a-loop", (lab) => lab.stepUntil(lab.page.locator(".tree rect"))],
  "a closure, a diff and a question": [
    "#example=capture-takes-the-value",
    async (lab) => {
      await lab.after.getByText("alloc_box", { exact: true }).click();
      await lab.press("Text diff");
      await lab.page.locator(".fate").waitFor();
    },
  ],
  "a compiler log": [
    "",
    async ({ page }) => {
      await page.getByLabel("Open file").setInputFiles(projectPath("tests/browser/fixtures/guest.log"));
      await page.locator(".log-pass").first().waitFor();
    },
  ],
  "presenter mode": ["#example=destroy-climbs&present", (lab) => lab.settled()],
  "an embed": ["#example=destroy-climbs&embed=ask", (lab) => lab.settled()],
  "a wrong landing with its hint": [
    "#lesson=liveness&part=two-paths",
    async (lab) => {
      await lab.page.locator(".gap rect").first().click();
      await lab.press("Hint");
      await lab.press("Check");
      await lab.page.locator(".feedback").waitFor();
    },
  ],
  "a counterexample": [
    "#lesson=lexical&part=escape-the-trap",
    async (lab) => {
      await lab.press("Check");
      await lab.page.locator(".two-runs").waitFor();
    },
  ],
  "a worklist question": ["#lesson=copy-propagation&part=the-worklist", (lab) => lab.press("%a")],
  "a presented lesson with a closure and its clone": [
    "#lesson=boxes&part=capture-the-value-instead&present",
    async (lab) => {
      await expect(lab.page.locator(".position")).toHaveText(/^0 /);
      await lab.press("Go to the result");
    },
  ],
  "a term's definition": [
    "#lesson=owned",
    async ({ page }) => {
      await page.locator("a.term").first().click();
      await page.getByRole("dialog").waitFor();
    },
  ],
  ...Object.fromEntries(
    ["all", "owned&part=consumed-twice", "glossary", "write"].map((name) => [
      `the course at ${name}`,
      [`#lesson=${name}`, (lab: Lab) => lab.page.locator(".lesson-summary, .lesson-actions, .lesson code").first().waitFor()],
    ]),
  ),
  ...Object.fromEntries(
    ["Examples", "Add pass", "Search the module", "Drafts", "Export", "Keys and help", "Share as an embed or a QR code"].map((name) => [`the dialog of ${name}`, ["#example=destroy-climbs", (lab: Lab) => lab.press(name)]]),
  ),
};

/** In the page: the buttons on show whose middle something else would take the click for. */
function coveredButtons(): (string | null)[] {
  const covered = [...document.querySelectorAll("button")].filter((button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    const stack = document.elementsFromPoint(x + width / 2, y + height / 2);
    return stack.includes(button) && !button.contains(stack[0] ?? null);
  });
  return covered.map((button) => button.ariaLabel ?? button.textContent);
}

for (const [name, [fragment, act]] of Object.entries(VIEWS)) {
  test(`${name} has no serious axe finding in either theme, covers no button, and fits a phone`, async ({ lab, page }) => {
    await page.goto(lab.site + fragment);
    if (!fragment.startsWith("#lesson")) await lab.settled();
    await act(lab);
    expect(await page.evaluate(coveredButtons)).toEqual([]);
    expect(await lab.accessibilityFindings()).toEqual([]);
    await page.setViewportSize({ width: 375, height: 740 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
}

test("on a phone the controls are in reach from the start", async ({ lab, page }) => {
  await page.setViewportSize({ width: 375, height: 740 });
  await lab.open();
  await expect(page.getByRole("button", { name: "Play" })).toBeInViewport();
});
