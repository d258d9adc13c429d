import start from "bindings";
import wasm from "program";

// A rejected promise would go unnoticed; a reported error reaches the page.
start({ module_or_path: wasm }).catch(reportError);
