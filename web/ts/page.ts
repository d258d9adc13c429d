import start from "bindings";
import wasm from "program";
import rehearsedAnswers from "built/rehearsed.json";
import * as silEditor from "./editor";

/** Starts the page, given the address of its worker's script. */
export async function launch(workerScript: string): Promise<void> {
  Object.assign(globalThis, { silEditor, workerScript, rehearsedAnswers });
  try {
    await start({ module_or_path: wasm });
  } catch (error) {
    document.querySelector(".splash")?.replaceChildren(`OSSA Lab could not start: ${String(error)}`);
  }
}
