// Runs the worker under Node as the site is built, and prints its answers for a first visit.

import start from "bindings";
import wasm from "program";

const scope = new EventTarget();
Object.assign(globalThis, {
  addEventListener: scope.addEventListener.bind(scope),
  postMessage: (answers: [string, number[]][] | null): void => {
    if (answers) console.log(JSON.stringify(Object.fromEntries(answers)));
  },
});
void start({ module_or_path: wasm }).then(() => scope.dispatchEvent(new MessageEvent("message", { data: ["rehearse", null] })));
