// What `web/bundle` fills in. The site gets each file's address; the single HTML file, its content.

/** wasm-bindgen's script for the program being bundled. */
declare module "bindings" {
  export default function start(options: { module_or_path: string | Uint8Array }): Promise<unknown>;
}

declare module "program" {
  const wasm: string | Uint8Array;
  export default wasm;
}

declare module "built/rehearsed.json" {
  const answers: Record<string, number[]>;
  export default answers;
}

declare module "built/lab.worker.js" {
  const script: string;
  export default script;
}

/** Every file of the site but index.html. */
declare const SITE_FILES: string[];
declare const SITE_VERSION: string;
