// The machine's own file system, in Node. It answers as the command line's does.

import type { Dirent, Stats } from "node:fs";

import { type FileKind, TooLargeError, UnavailableError, type Vfs } from "./callbacks.js";
import { builtin, inNode } from "./node.js";

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:.*\r?\n)*?oid (.*)/;
const LONGEST_LFS_POINTER = 1024;

export interface Disk {
  vfs: Vfs;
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

  const vfs: Vfs = {
    read(path, limit) {
      const bytes = content(path, limit);
      const mayPoint = bytes.length < LONGEST_LFS_POINTER && bytes[0] === "v".charCodeAt(0);
      const pointer = mayPoint && LFS_POINTER.exec(bytes.toString());
      if (pointer) throw new UnavailableError(`Git LFS object ${pointer[1]}`);
      return bytes;
    },
    list: (path) => fs.readdirSync(toNative(path), { withFileTypes: true }).map((it) => [it.name, kindOf(it)]),
    kind(path) {
      if (path === "/") return "dir";
      const stats = fs.lstatSync(toNative(path), { throwIfNoEntry: false });
      return stats && kindOf(stats);
    },
    readLink: (path) => fromNative(fs.readlinkSync(toNative(path))),
  };

  return {
    vfs,
    locate(folder) {
      const real = fs.realpathSync.native(folder);
      if (!fs.statSync(real).isDirectory()) throw new Error(`${real} is not a folder`);
      return fromNative(real);
    },
    workTree(dir) {
      for (let above = toNative(dir); ; above = paths.dirname(above)) {
        if (fs.existsSync(paths.join(above, ".git"))) return fromNative(above);
        if (paths.dirname(above) === above) return undefined;
      }
    },
  };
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
