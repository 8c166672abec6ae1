// Where the module and the packs are, in the build that leaves them in files of their own.
// `embedded.ts` is the other build's.

export function packagedModule(): URL | Uint8Array {
  // Vite and webpack know this very spelling, and copy the file.
  return new URL("./gruntle.wasm", import.meta.url);
}

export function packagedPack(name: string): URL | Uint8Array | undefined {
  // They know this one too, and copy every file that fits it.
  return new URL(`./packs/${name}.pack`, import.meta.url);
}
