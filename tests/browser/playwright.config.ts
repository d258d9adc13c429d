import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../../test-results",
  reporter: "list",
  fullyParallel: true,
  forbidOnly: true,
  // A shared machine can stall a browser; a test that needed its second try is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // These need what a checkout does not come with, and run only when told where it is.
  testIgnore: [process.env.OSSA_CORPUS ? [] : "corpus.spec.ts", process.env.FIREFOX ? [] : "firefox.spec.ts"].flat(),
  use: {
    actionTimeout: 30_000,
    // Storing the whole site for each test would only slow it; offline.spec.ts allows it.
    serviceWorkers: "block",
    viewport: { width: 1440, height: 860 },
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
