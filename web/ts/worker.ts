import start from "bindings";
import wasm from "program";

// The answer to a request behind a failed one could overtake the error, and be taken for that one's.
addEventListener("error", () => (globalThis.postMessage = (): void => undefined));

// A rejected promise would go unnoticed; a reported error reaches the page.
start({ module_or_path: wasm }).catch(reportError);
