// Where the module is, in the build that leaves it in a file of its own. `embedded.ts` is the other build's.

export function packagedModule(): URL | Uint8Array {
  // Vite and webpack know this very spelling, and copy the file.
  return new URL("./gruntle.wasm", import.meta.url);
}
