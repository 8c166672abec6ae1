// Files by path, and changes to them. The page and the worker both use these.

import type { FileContent } from "gruntle";

export type Files = Map<string, FileContent>;
/** Null stands for a removed file. */
export type Edits = Map<string, FileContent | null>;

export const NO_EDITS: Edits = new Map();

export function patched(files: Files, edits: Edits): Files {
  const result = new Map(files);
  for (const [path, content] of edits) {
    if (content === null) result.delete(path);
    else result.set(path, content);
  }
  return result;
}

export function isSame(a: FileContent | null, b: FileContent | null): boolean {
  if (!(a instanceof Uint8Array && b instanceof Uint8Array)) return a === b;
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
}

/** Whether `path` is relative, and has no empty, `.` or `..` segment. */
export function isCleanPath(path: string): boolean {
  return path.split("/").every((segment) => !["", ".", ".."].includes(segment));
}

/** Whether `path` is `folder` or below it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folders that lead to `path`, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The innermost of `folders` that holds `path`. The top folder is `.`, as the engine spells it. */
export function folderAround(path: string, folders: string[]): string | undefined {
  return [".", ...foldersOf(path)].findLast((folder) => folders.includes(folder));
}
