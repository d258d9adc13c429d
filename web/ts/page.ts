import start from "bindings";
import wasm from "program";
import * as silEditor from "./editor";

/** Starts the page, given the addresses of its workers' scripts. */
export async function launch(workerScripts: { core: string; tools: string }): Promise<void> {
  Object.assign(globalThis, { silEditor, workerScript: (name: "core" | "tools") => workerScripts[name] });
  try {
    await start({ module_or_path: wasm });
  } catch (error) {
    document.querySelector(".splash")?.replaceChildren(`OSSA Lab could not start: ${String(error)}`);
  }
}
