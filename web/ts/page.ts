import start from "bindings";
import * as silEditor from "./editor";

Object.assign(globalThis, { silEditor });

start().catch((error: unknown): void => {
  const splash = document.querySelector(".splash");
  if (splash) splash.textContent = `OSSA Lab could not start: ${String(error)}`;
});
