// Takes the place of `packaged.ts` in the build for bundlers that would leave its files behind.

import bytes from "./gruntle.wasm";
import packs from "./all.packs";

export function packagedModule(): URL | Uint8Array {
  return bytes;
}

export function packagedPack(name: string): URL | Uint8Array | undefined {
  return packs.get(name);
}
