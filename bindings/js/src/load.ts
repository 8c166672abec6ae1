import { GruntleError, messageOf } from "./errors.js";
import { builtin, inNode } from "./node.js";
import { packagedModule } from "./packaged.js";
import { preparePacks } from "./packs.js";

// Public types name nothing of the DOM library or of Node's types, since a program may have neither.

/** A `URL`. */
export interface Url {
  readonly href: string;
  toString(): string;
}

/** A `WebAssembly.Module`. */
export type CompiledModule = object;

/** The file `gruntle/gruntle.wasm`: its address, a `Response`, its bytes, or the compiled module. */
export type ModuleSource = string | Url | ArrayBuffer | ArrayBufferView | CompiledModule;

let loading: Promise<WebAssembly.Module> | undefined;

/**
 * Compiles the WebAssembly module. Making an engine does this, so call it only to start early, or to say where the
 * module is when it is not beside this file. Engines that are made afterwards use the result.
 */
export function load(source?: ModuleSource): Promise<CompiledModule> {
  if (loading && source === undefined) return loading;
  const attempt = preparePacks()
    .then(() => compile(source))
    .catch((cause: unknown) => {
      if (loading === attempt) loading = undefined;
      throw new GruntleError("cannot-open", `cannot load gruntle.wasm: ${messageOf(cause)}`, { cause });
    });
  loading = attempt;
  return attempt;
}

async function compile(source: ModuleSource = packagedModule()): Promise<WebAssembly.Module> {
  if (typeof source === "string" || source instanceof URL) {
    const address = String(source);
    if (!inNode || /^(https?|data):/.test(address)) return compile(await fetch(source));
    const fs = await builtin("fs");
    return new WebAssembly.Module(fs.readFileSync(address.startsWith("file:") ? new URL(address) : address));
  }
  // A module's type has no members, so `instanceof` would leave TypeScript no other case.
  if (Object.getPrototypeOf(source) === WebAssembly.Module.prototype) return source;
  return "headers" in source ? compileResponse(source as Response) : WebAssembly.compile(source as BufferSource);
}

async function compileResponse(source: Response): Promise<WebAssembly.Module> {
  if (!source.ok) throw new Error(`${source.url} answered ${source.status}`);
  // Streaming insists on the media type, which some servers do not know.
  return source.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(source)
    : WebAssembly.compile(await source.arrayBuffer());
}
