// Takes the place of `packaged.ts` in the build for bundlers that would leave the module's file behind.

import bytes from "./gruntle.wasm";

export function packagedModule(): URL | Uint8Array {
  return bytes;
}
