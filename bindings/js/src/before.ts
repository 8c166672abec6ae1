// Puts the files of an old version where the engine's own files are.

import type { FileContent } from "./callbacks.js";
import { GruntleError } from "./errors.js";
import type { Setup } from "./types.js";

export type Places = Pick<Setup, "dir" | "root" | "repo_root">;

/** `path` from the absolute folder `start`, without empty, `.` or `..` segments. */
export function resolve(start: string, path: string): string {
  const names: string[] = [];
  for (const name of (path.startsWith("/") ? path : `${start}/${path}`).split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

/**
 * `files` by absolute path. Relative paths start at `/`, the root or the evaluated folder: whichever makes most of
 * them name something that `exists`. An old version without the evaluated folder is refused, since every unit would
 * look new.
 */
export function place(
  files: Map<string, FileContent>,
  { dir = "/", root, repo_root }: Places,
  exists: (path: string) => boolean,
): Map<string, FileContent> {
  const folder = resolve("/", dir);
  if (folder === "/") return files;
  const paths = [...files.keys()];
  const relative = paths.filter((path) => !path.startsWith("/"));
  const starts = new Set(["/", root ?? "/", repo_root ?? "/", folder].map((start) => resolve("/", start)));
  const readings = [...starts].map((start) => ({
    start,
    matches: relative.filter((path) => exists(resolve(start, path))).length,
    hasFolder: paths.some((path) => resolve(start, path).startsWith(`${folder}/`)),
  }));
  const most = Math.max(...readings.map(({ matches }) => matches));
  // With no match at all, nothing speaks for another start than that of `fromFiles`.
  const best = readings.find((it) => it.matches === most && it.hasFolder && (most > 0 || it.start === "/"));
  if (!best) {
    const help = "give its files by absolute path, or by their paths from that folder";
    throw new GruntleError("invalid-request", `the old version has no folder ${folder}: ${help}`);
  }
  return new Map([...files].map(([path, content]) => [resolve(best.start, path), content]));
}
