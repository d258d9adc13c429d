/** wasm-bindgen's script for the page or the worker; `./x bundle` says which. */
declare module "bindings" {
  export default function start(): Promise<unknown>;
}
