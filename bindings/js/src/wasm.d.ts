// rolldown.config.js makes such an import the file's bytes.
declare module "*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}

// And this one the bytes of each pack, by its name.
declare module "*.packs" {
  const packs: Map<string, Uint8Array>;
  export default packs;
}
