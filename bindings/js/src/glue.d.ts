// `cargo xtask npm` writes glue.js from crates/wasm.

import type { Callbacks } from "./callbacks.js";

/** An instance of the module. A refused setup or request is thrown as a string. */
export interface Exports {
  addFile(path: string, content: Uint8Array): void;
  addText(path: string, content: string): void;
  open(setup: string, callbacks: Callbacks, hasVfs: boolean, canCancel: boolean): void;
  call(request: string): string;
  diffAgainstLast(request: string): string;
  setFile(path: string, content: Uint8Array): void;
}

export function instantiate(module: WebAssembly.Module): Exports;
