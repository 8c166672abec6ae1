// The machine's own file system, in Node. It answers as the command line's does.

import type { Dirent, Stats } from "node:fs";

import { type FileKind, TooLargeError, UnavailableError, type Vfs } from "./callbacks.js";
import { builtin, inNode } from "./node.js";
import type { Setup } from "./types.js";

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:.*\r?\n)*?oid (.*)/;
const LONGEST_LFS_POINTER = 1024;

export interface Disk {
  vfs: Vfs;
  /** The machine's spelling of a path of `vfs`. */
  toNative(path: string): string;
  /** A file's path in `vfs`. */
  pathOf(file: string): string;
  /** A folder's path in `vfs`. */
  locate(folder: string | URL): string;
  /** The git work tree around a path of `vfs`. */
  workTree(dir: string): string | undefined;
}

export async function disk(): Promise<Disk> {
  if (!inNode) throw new Error("only Node can open a folder; use Engine.fromFiles or Engine.fromVfs");
  const [fs, paths] = await Promise.all([builtin("fs"), builtin("path")]);
  const { toNative, fromNative } = paths.sep === "/" ? POSIX : WINDOWS;
  const start = Buffer.allocUnsafe(8192);

  function content(path: string, limit: number): Buffer {
    // Without `O_NONBLOCK`, opening a pipe waits for a writer.
    const file = fs.openSync(toNative(path), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      // Most files are small, and the engine copies them before it asks again.
      const filled = fs.readSync(file, start, 0, start.length, 0);
      if (filled > 0 && filled < start.length) return start.subarray(0, filled);
      const stats = fs.fstatSync(file);
      if (!stats.isFile()) throw new Error("not a regular file");
      if (stats.size > limit) throw new TooLargeError();
      return fs.readFileSync(file);
    } finally {
      fs.closeSync(file);
    }
  }

  /** The git work tree around a folder. Both are spelt as the machine does. */
  function workTree(dir: string): string | undefined {
    if (fs.existsSync(paths.join(dir, ".git"))) return dir;
    return paths.dirname(dir) === dir ? undefined : workTree(paths.dirname(dir));
  }

  function isSubmodule(dir: string): boolean {
    const top = workTree(dir);
    if (top === undefined || !fs.existsSync(paths.join(top, ".gitmodules"))) return false;
    const named = fs.readFileSync(paths.join(top, ".gitmodules"), "utf8").matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm);
    return [...named].some(([, path = ""]) => paths.resolve(top, path) === dir);
  }

  const vfs: Vfs = {
    read: (path, limit) => refusingLfsPointer(content(path, limit)),
    list(path) {
      const entries = fs.readdirSync(toNative(path), { withFileTypes: true });
      if (entries.length === 0 && isSubmodule(toNative(path))) {
        throw new UnavailableError("it is a git submodule that is not checked out");
      }
      return entries.map((it) => [it.name, kindOf(it)]);
    },
    kind(path) {
      if (path === "/") return "dir";
      const stats = fs.lstatSync(toNative(path), { throwIfNoEntry: false });
      return stats && kindOf(stats);
    },
    readLink: (path) => fromNative(fs.readlinkSync(toNative(path))),
    isExecutable: (path) => (paths.sep === "/" ? (fs.statSync(toNative(path)).mode & 0o100) !== 0 : undefined),
  };

  return {
    vfs,
    toNative,
    pathOf: (file) => fromNative(fs.realpathSync.native(file)),
    locate(folder) {
      const real = fs.realpathSync.native(folder);
      if (!fs.statSync(real).isDirectory()) throw new Error(`${real} is not a folder`);
      return fromNative(real);
    },
    workTree(dir) {
      const top = workTree(toNative(dir));
      return top && fromNative(top);
    },
  };
}

/** The paths of a setup for `folder`, as `machine` spells them. */
export function placesOn(machine: Disk, folder: string | URL, given: Omit<Setup, "env">): Setup {
  const dir = machine.locate(folder);
  const root = given.root && machine.locate(given.root);
  const repo_root = given.repo_root ? machine.locate(given.repo_root) : machine.workTree(dir);
  const copies = Object.entries(given.source_map ?? {});
  const source_map = Object.fromEntries(copies.map(([source, copy]) => [source, machine.locate(copy)]));
  return { dir, root, repo_root, source_map, store: given.store && machine.locate(given.store) };
}

/** A pointer is not the file that it stands for. */
export function refusingLfsPointer(bytes: Buffer): Buffer {
  const mayPoint = bytes.length < LONGEST_LFS_POINTER && bytes[0] === "v".charCodeAt(0);
  const pointer = mayPoint && LFS_POINTER.exec(bytes.toString());
  if (pointer) throw new UnavailableError(`Git LFS object ${pointer[1]}`);
  return bytes;
}

function kindOf(entry: Dirent | Stats): FileKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "dir";
  return entry.isSymbolicLink() ? "symlink" : "other";
}

const POSIX = { toNative: (path: string) => path, fromNative: (path: string) => path };

/** `C:\live` is `/C:/live`, and `\\nas\live` is `/UNC/nas/live`. */
export const WINDOWS = {
  toNative(path: string): string {
    // The engine confines reading by segments, so a second separator would let a path out of the root.
    if (path.includes("\\")) throw new Error("paths are written with / and not \\");
    return path
      .replace(/^\/UNC\//, "//")
      .replace(/^\/(\w:)\/?/, "$1/")
      .replaceAll("/", "\\");
  },
  fromNative: (path: string): string =>
    path.replaceAll("\\", "/").replace(/^\/\//, "/UNC/").replace(/^\w:/, "/$&").replace(/\/$/, ""),
};
