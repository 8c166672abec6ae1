import { GruntleError, messageOf } from "./errors.js";
import { builtin, inNode } from "./node.js";

/** The file `gruntle/gruntle.wasm`: its address, its bytes, or the compiled module. */
export type ModuleSource = string | URL | Response | BufferSource | WebAssembly.Module;

let loading: Promise<WebAssembly.Module> | undefined;

/**
 * Compiles the WebAssembly module. Making an engine does this, so call it only to start early, or to say where the
 * module is when it is not beside this file. Engines that are made afterwards use the result.
 */
export function load(source?: ModuleSource): Promise<WebAssembly.Module> {
  if (loading && source === undefined) return loading;
  // Bundlers know this very spelling, and copy the file.
  const attempt = compile(source ?? new URL("./gruntle.wasm", import.meta.url)).catch((cause: unknown) => {
    if (loading === attempt) loading = undefined;
    throw new GruntleError("cannot-open", `cannot load gruntle.wasm: ${messageOf(cause)}`, { cause });
  });
  loading = attempt;
  return attempt;
}

async function compile(source: ModuleSource): Promise<WebAssembly.Module> {
  if (typeof source === "string" || source instanceof URL) {
    const address = String(source);
    if (!inNode || /^https?:/.test(address)) return compile(await fetch(source));
    const fs = await builtin("fs");
    return new WebAssembly.Module(fs.readFileSync(address.startsWith("file:") ? new URL(address) : address));
  }
  if (source instanceof WebAssembly.Module) return source;
  if (!("headers" in source)) return WebAssembly.compile(source);
  if (!source.ok) throw new Error(`${source.url} answered ${source.status}`);
  // Streaming insists on the media type, which some servers do not know.
  return source.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(source)
    : WebAssembly.compile(await source.arrayBuffer());
}
