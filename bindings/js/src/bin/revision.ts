// A git revision as a file system: the work tree, less what git says has changed in it. So the files that git ignores
// are there too, as after a checkout.

import { execFileSync } from "node:child_process";
import { posix } from "node:path";

import { type FileKind, UnavailableError, type Vfs } from "../callbacks.js";
import { type Disk, refusingLfsPointer } from "../disk.js";

const ABSENT = "000000";
const KINDS: Partial<Record<string, FileKind>> = { "120000": "symlink", "160000": "dir" };

/** What the revision has at a path where the work tree differs. A `dir` is a submodule. */
interface Recorded {
  kind: FileKind;
  id: string;
  isExecutable: boolean;
}

/** `name` is spelt as for `git checkout`, and `top` is the work tree's path in `disk`. */
export function revisionOf(disk: Disk, top: string, name: string): Vfs {
  const git = gitIn(disk.toNative(top));
  const commit = commitOf(git, name);
  if (git("config", "--bool", "--default", "false", "core.sparseCheckout").includes("true")) {
    throw new Error(
      "a sparse checkout lacks files that may have changed: use the native gruntle, which reads them from git",
    );
  }
  const recorded = new Map<string, Recorded>();
  const untracked = git("ls-files", "-z", "--others", "--exclude-standard").toString().split("\0").filter(Boolean);
  const added = new Set(untracked.map((file) => posix.resolve(top, file)));
  const changes = git("diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none", commit, "--");
  for (const [, mode = "", id = "", file = ""] of changes.toString().matchAll(/:(\d+) \d+ (\w+) .*?\0([^\0]*)\0/g)) {
    const path = posix.resolve(top, file);
    if (mode === ABSENT) added.add(path);
    else recorded.set(path, { kind: KINDS[mode] ?? "file", id, isExecutable: mode === "100755" });
  }
  const [recordedNames, addedNames] = [namesByFolder(recorded.keys()), namesByFolder(added)];
  const isAdded = (path: string): boolean => added.has(path) || (path !== "/" && isAdded(posix.dirname(path)));

  const submodules = new Map<string, Vfs>();

  /** The old files of a changed submodule that is or holds `path`. They can be had only from its checkout. */
  function submoduleAt(path: string): Vfs | undefined {
    const { kind, id = "" } = recorded.get(path) ?? {};
    if (kind !== "dir") return path === "/" ? undefined : submoduleAt(posix.dirname(path));
    try {
      if (!submodules.has(path) && disk.workTree(path) === path) submodules.set(path, revisionOf(disk, path, id));
    } catch {
      // Its checkout lacks that commit.
    }
    const files = submodules.get(path);
    if (!files) throw new UnavailableError(`${posix.relative(top, path)} is a git submodule at commit ${id}`);
    return files;
  }

  function kind(path: string): FileKind | undefined {
    const submodule = submoduleAt(posix.dirname(path));
    if (submodule) return submodule.kind(path);
    const known = recorded.get(path)?.kind ?? (recordedNames.has(path) ? "dir" : undefined);
    if (known ?? isAdded(path)) return known;
    // A folder that holds only new files is new.
    return addedNames.has(path) && list(path).length === 0 ? undefined : disk.vfs.kind(path);
  }

  function list(path: string): [string, FileKind][] {
    const onDisk = new Map(!isAdded(path) && disk.vfs.kind(path) === "dir" ? disk.vfs.list(path) : []);
    for (const name of [...(recordedNames.get(path) ?? []), ...(addedNames.get(path) ?? [])]) {
      const was = kind(posix.join(path, name));
      if (was) onDisk.set(name, was);
      else onDisk.delete(name);
    }
    return [...onDisk];
  }

  function blob(id: string, ...how: string[]): Buffer {
    try {
      return git("cat-file", ...how, id);
    } catch (cause) {
      throw new UnavailableError(`git object ${id} is not at hand`, { cause });
    }
  }

  return {
    kind,
    list: (path) => submoduleAt(path)?.list(path) ?? (kind(path) ? list(path) : undefined),
    read(path, limit) {
      const id = recorded.get(path)?.id;
      if (id === undefined) return kind(path) && (submoduleAt(path) ?? disk.vfs).read(path, limit);
      return refusingLfsPointer(blob(id, "--filters", `--path=${posix.relative(top, path)}`));
    },
    readLink(path) {
      const id = recorded.get(path)?.id;
      return id === undefined ? (submoduleAt(path) ?? disk.vfs).readLink?.(path) : blob(id, "blob").toString();
    },
    isExecutable: (path) => recorded.get(path)?.isExecutable ?? (submoduleAt(path) ?? disk.vfs).isExecutable?.(path),
  };
}

type Git = (...args: string[]) => Buffer;

function gitIn(cwd: string): Git {
  // Nothing is downloaded, and the index is not written.
  const env = { ...process.env, GIT_LFS_SKIP_SMUDGE: "1", GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0" };
  return (...args) => execFileSync("git", args, { cwd, env, maxBuffer: Infinity, stdio: "pipe" });
}

function commitOf(git: Git, name: string): string {
  const [from = "", to] = name.split("...");
  try {
    const found =
      to === undefined
        ? git("rev-parse", "--verify", "--end-of-options", `${name}^{commit}`)
        : git("merge-base", "--end-of-options", from || "HEAD", to || "HEAD");
    return found.toString().trim();
  } catch (cause) {
    const isShallow = git("rev-parse", "--is-shallow-repository").includes("true");
    const hint = isShallow ? "; the clone is shallow, so fetch more of its history" : "";
    throw new Error(`no git revision \`${name}\`${hint}`, { cause });
  }
}

/** For each folder that leads to one of `paths`, the names in it that do. */
function namesByFolder(paths: Iterable<string>): Map<string, Set<string>> {
  const names = new Map<string, Set<string>>();
  for (let path of paths) {
    for (; path !== "/"; path = posix.dirname(path)) {
      const folder = posix.dirname(path);
      names.set(folder, (names.get(folder) ?? new Set<string>()).add(posix.basename(path)));
    }
  }
  return names;
}
