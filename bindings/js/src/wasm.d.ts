// rolldown.config.js makes such an import the file's bytes.
declare module "*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}
