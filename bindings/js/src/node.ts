// Node's own modules, reached in a way that neither a browser nor a bundler notices.

import type * as fs from "node:fs";
import type * as path from "node:path";

interface Builtins {
  fs: typeof fs;
  path: typeof path;
}

const { process } = globalThis as { process?: Partial<NodeJS.Process> };

export const inNode = process?.versions?.node !== undefined;

export async function builtin<Name extends keyof Builtins>(name: Name): Promise<Builtins[Name]> {
  const id = `node:${name}`;
  // The first is faster, and came with Node 20.16.
  return (process?.getBuiltinModule?.(id) ??
    (await import(/* @vite-ignore */ /* webpackIgnore: true */ id))) as Builtins[Name];
}
