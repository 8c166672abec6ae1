// What a program can supply to an engine: files, and answers that the files do not hold.

import { GruntleError, messageOf } from "./errors.js";
import { parseJson, stringifyJson } from "./json.js";
import { packAtHand } from "./packs.js";
import type { Value } from "./types.js";

/** Text, which is stored as UTF-8, or bytes. */
export type FileContent = string | Uint8Array;

/** What a path names. The engine never opens `other`, such as a pipe. */
export type FileKind = "file" | "dir" | "symlink" | "other";

/**
 * A source of files. Paths are absolute and clean, with `/`, and each is read or listed once.
 *
 * Methods answer at once, not with a promise. For a path that does not exist they return `undefined` or throw Node's
 * `ENOENT`. Anything else that they throw becomes an error on the units that needed the path.
 */
export interface Vfs {
  /** The content of a file. More than `limit` bytes will be refused. */
  read(path: string, limit: number): FileContent | undefined;
  /** The names in a folder, in any order, each with its kind. */
  list(path: string): Iterable<readonly [name: string, kind: FileKind]> | undefined;
  /** What a path names, without following a link. */
  kind(path: string): FileKind | undefined;
  /** The target of a path that was reported as a `symlink`. */
  readLink?(path: string): string | undefined;
  /** Whether a file has the executable bit, which `diff` compares where both sides know it. */
  isExecutable?(path: string): boolean | undefined;
}

/**
 * Answers what the files cannot. `undefined` declines, and the value is then unknown.
 *
 * Methods answer at once, not with a promise, and their answers must not change during an engine's life.
 */
export interface Host {
  /** An environment variable that the setup's `env` does not hold. */
  env?(name: string): string | undefined;
  /** The outputs of a unit. What it throws becomes an error on the units that depend on it. */
  outputs?(unit: string): Record<string, Value> | undefined;
  /** The result of an impure function such as `run_cmd`. What it throws becomes an error on the calling unit. */
  call?(name: string, args: Value[], dir: string): Value | undefined;
  /** The folder that holds a copy of a remote module or stack. */
  source?(source: string): string | undefined;
  /** Whether to stop. It is asked before each unit and during long evaluations. */
  isCancelled?(): boolean;
}

/** Thrown by `Vfs.read` for a file whose content cannot be had. Its message must change whenever the content does. */
export class UnavailableError extends Error {
  override readonly name = "UnavailableError";
}

export class TooLargeError extends Error {}

const encoder = new TextEncoder();

export function bytesOf(content: FileContent): Uint8Array {
  return typeof content === "string" ? encoder.encode(content) : content;
}

export function isContent(content: unknown): content is FileContent {
  // `instanceof` would refuse an array from another realm, such as a test runner's.
  return typeof content === "string" || Object.prototype.toString.call(content) === "[object Uint8Array]";
}

/** What the module calls. Only a `Failure` of `crates/wasm` may be thrown at it, since Rust cannot unwind there. */
export class Callbacks {
  /** Why the running call's answer must not be used. */
  spoiled?: GruntleError;

  constructor(
    private readonly vfs: Vfs | undefined,
    private readonly host: Host,
  ) {}

  read(path: string, limit: number): Uint8Array | undefined {
    return aboutPath(() => {
      const content = atOnce(this.vfs?.read(path, limit));
      if (content === undefined) return undefined;
      if (!isContent(content)) throw new TypeError("`read` must return a string or a Uint8Array");
      const bytes = bytesOf(content);
      if (bytes.length > limit) throw new TooLargeError();
      return bytes;
    });
  }

  list(path: string): unknown {
    return aboutPath(() => {
      const entries = atOnce(this.vfs?.list(path));
      return entries && [...entries];
    });
  }

  kind(path: string): unknown {
    return aboutPath(() => atOnce(this.vfs?.kind(path)));
  }

  readLink(path: string): unknown {
    return aboutPath(() => atOnce(this.vfs?.readLink?.(path)));
  }

  isExecutable(path: string): boolean | undefined {
    const answer = aboutPath(() => atOnce(this.vfs?.isExecutable?.(path)));
    return typeof answer === "boolean" ? answer : undefined;
  }

  env(name: string): string | undefined {
    return this.mustNotFail("env", () => text(this.host.env?.(name)));
  }

  outputs(unit: string): string | undefined {
    return json(() => this.host.outputs?.(unit) ?? undefined);
  }

  call(name: string, args: string, dir: string): string | undefined {
    return json(() => this.host.call?.(name, parseJson(args) as Value[], dir));
  }

  source(source: string): string | undefined {
    return this.mustNotFail("source", () => text(this.host.source?.(source)));
  }

  pack(name: string): Uint8Array | undefined {
    return packAtHand(name);
  }

  isCancelled(): boolean {
    if (this.mustNotFail("isCancelled", () => atOnce(this.host.isCancelled?.()))) {
      this.spoiled ??= new GruntleError("cancelled", "the call was cancelled");
    }
    return this.spoiled !== undefined;
  }

  private mustNotFail<T>(method: string, ask: () => T): T | undefined {
    try {
      return ask();
    } catch (cause) {
      this.spoiled ??= new GruntleError("callback-failed", `Host.${method} failed: ${messageOf(cause)}`, { cause });
      return undefined;
    }
  }
}

function atOnce<T>(answer: T): T {
  if (answer instanceof Promise) throw new TypeError("a callback must answer at once, not with a promise");
  return answer;
}

function text(answer: unknown): string | undefined {
  const given = atOnce(answer) ?? undefined;
  if (given === undefined || typeof given === "string") return given;
  throw new TypeError(`it must return a string, not a ${typeof given}`);
}

function json(ask: () => unknown): string | undefined {
  try {
    const answer = atOnce(ask());
    return answer === undefined ? undefined : stringifyJson(answer);
  } catch (thrown) {
    fail(thrown);
  }
}

function aboutPath<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch (thrown) {
    const code = (thrown as { code?: unknown } | undefined)?.code;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    fail(thrown);
  }
}

function fail(thrown: unknown): never {
  const cause =
    thrown instanceof TooLargeError ? "too-large" : thrown instanceof UnavailableError ? "unavailable" : "failed";
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- Rust catches it.
  throw [cause, messageOf(thrown)];
}
