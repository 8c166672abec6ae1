// What the engine knows of each provider is a file of its own, which it asks for in the middle of a `diff`.

import type * as NodeFs from "node:fs";

import { fromBase64 } from "./base64.js";
import { GruntleError, messageOf } from "./errors.js";
import type { Url } from "./load.js";
import { builtin, inNode } from "./node.js";
import { packagedPack } from "./packaged.js";

const loaded = new Map<string, Uint8Array>();
let fs: typeof NodeFs | undefined;

/** Node can read a pack at the moment when it is wanted, but only once this is done. */
export async function preparePacks(): Promise<void> {
  if (inNode) fs ??= await builtin("fs");
}

/** A pack that can be had without waiting. The answer names any other in `missing_packs`. */
export function packAtHand(name: string): Uint8Array | undefined {
  try {
    const pack = loaded.get(name) ?? packagedPack(name);
    if (!(pack instanceof URL)) return pack;
    // Vite puts small files, and all of a library's, into the script.
    const [, inlined] = /^data:.*?;base64,(.*)/.exec(pack.href) ?? [];
    return inlined === undefined ? fs?.readFileSync(pack) : fromBase64(inlined);
  } catch {
    return undefined;
  }
}

/**
 * Fetches the packs that an answer named in `missing_packs`, after which every engine has them. `folder` is where the
 * files of `gruntle/packs/` are, if not beside the script.
 */
export async function loadPacks(names: Iterable<string>, folder?: string | Url): Promise<void> {
  await preparePacks();
  const load = async (name: string) => {
    try {
      const pack = folder === undefined ? packagedPack(name) : `${String(folder).replace(/\/$/, "")}/${name}.pack`;
      if (pack === undefined) throw new Error("there is no such pack");
      loaded.set(name, pack instanceof Uint8Array ? pack : await bytesAt(String(pack)));
    } catch (cause) {
      throw new GruntleError("cannot-open", `cannot load ${name}.pack: ${messageOf(cause)}`, { cause });
    }
  };
  await Promise.all([...names].map(load));
}

async function bytesAt(address: string): Promise<Uint8Array> {
  if (fs && !/^(https?|data):/.test(address))
    return fs.readFileSync(address.startsWith("file:") ? new URL(address) : address);
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
