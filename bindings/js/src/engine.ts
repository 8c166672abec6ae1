/// <reference lib="esnext.disposable" preserve="true" />

import { fromBase64, toBase64 } from "./base64.js";
import { type FileContent, type Host, isContent, type Vfs } from "./callbacks.js";
import { GruntleError, messageOf } from "./errors.js";
import { disk, placesOn } from "./disk.js";
import { type Edit, Instance, type Recipe } from "./instance.js";
import { parseJson, stringifyJson } from "./json.js";
import { load, type Url } from "./load.js";
import { Operations, type OperationTypes } from "./operations.js";
import type { DiffAnswer, DiffRequest, EditAnswer, EditRequest, Setup } from "./types.js";

/** Contents by path, as an object, a `Map` or any list of pairs. A relative path starts at `/`. */
export type Files = Readonly<Record<string, FileContent>> | Iterable<readonly [string, FileContent]>;

/** The setup, in which `columns` is `utf16` unless it is given, and a host. */
export interface Options extends Omit<Setup, "env"> {
  /** The environment, such as `process.env`. A variable that is `undefined` is not set. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Answers what the files cannot. */
  host?: Host;
}

/** Evaluates one tree, and keeps what it has read and computed. Calls are synchronous. */
export class Engine extends Operations {
  #instance?: Instance;

  private constructor(module: WebAssembly.Module, files: Recipe["files"], { host = {}, ...setup }: Options) {
    super();
    setup.columns ??= "utf16";
    this.#instance = new Instance({ module, setup: encode("setup", setup), files, host });
  }

  /** An engine for files in memory. */
  static async fromFiles(files: Files, options: Options = {}): Promise<Engine> {
    const contents = gather(files);
    return new Engine(await load(), contents, options);
  }

  /** An engine that asks `vfs` for each file when it needs it. */
  static async fromVfs(vfs: Vfs, options: Options = {}): Promise<Engine> {
    for (const method of ["read", "list", "kind"] as const) {
      if (!isObject(vfs) || typeof vfs[method] !== "function") {
        throw new GruntleError("invalid-request", `a Vfs needs the method \`${method}\``);
      }
    }
    return new Engine(await load(), vfs, options);
  }

  /** An engine for a folder on disk, in Node. Reading is confined to `root`, the git work tree or the tree itself. */
  static async fromDir(folder: string | Url, options: Omit<Options, "dir"> = {}): Promise<Engine> {
    let vfs: Vfs, places: Setup;
    try {
      const machine = await disk();
      [vfs, places] = [machine.vfs, placesOn(machine, folder as string | URL, options)];
    } catch (cause) {
      throw new GruntleError("cannot-open", `cannot open ${String(folder)}: ${messageOf(cause)}`, { cause });
    }
    return new Engine(await load(), vfs, { ...options, ...places });
  }

  /** Answers a request such as `{ operation: "check" }`. Each operation also has a method. */
  call<Name extends keyof OperationTypes>(
    request: { operation: Name } & OperationTypes[Name]["request"],
  ): OperationTypes[Name]["answer"] {
    return parseJson(this.callJson(encode("request", request))) as OperationTypes[Name]["answer"];
  }

  /** `call` with JSON text both ways, so that even fractions keep every digit. */
  callJson(request: string): string {
    if (typeof request !== "string") throw new GruntleError("invalid-request", "the request must be JSON text");
    const instance = this.#open();
    const answer = instance.call(request);
    const { operation, ...fields } = JSON.parse(request) as { operation: string };
    const isEdit = operation === "edit" && (JSON.parse(answer) as EditAnswer).diagnostics.length === 0;
    if (isEdit) for (const edit of editsOf(fields)) instance.remember(edit);
    return answer;
  }

  /**
   * `diff`, where the old version is another engine's tree with its edits, or files, which may be binary. Their
   * relative paths start at `/`, as in `fromFiles`, or at the root or the evaluated folder. Files that lack that
   * folder are refused.
   */
  diffAgainst(before: Engine | Files, request: Omit<DiffRequest, `before_${string}` | "key"> = {}): DiffAnswer {
    if (before instanceof Engine) {
      return parseJson(this.#open().diffAgainst(before.#open(), encode("request", request))) as DiffAnswer;
    }
    const [before_files, binary] = [new Map<string, string>(), new Map<string, string>()];
    for (const [path, content] of gather(before)) {
      if (typeof content === "string") before_files.set(path, content);
      else binary.set(path, toBase64(content));
    }
    const answer = this.diff({
      ...request,
      before_files: Object.fromEntries(before_files),
      before_files_base64: Object.fromEntries(binary),
    });
    const refusal = answer.diagnostics.find(({ code }) => code === "invalid-request");
    if (refusal) throw new GruntleError("invalid-request", refusal.message);
    return answer;
  }

  /** Makes `path`, from the evaluated folder, hold `content`. The next answer evaluates only the units that read it. */
  setFile(path: string, content: FileContent): void {
    this.#open().edit({ kind: "write", path: checkPath(path), content: keep(path, content) });
  }

  /** Makes a file or folder absent. Nothing is removed from a disk. */
  removeFile(path: string): void {
    this.#open().edit({ kind: "remove", path: checkPath(path) });
  }

  /** Says that a file or folder has changed on disk or in the `Vfs`, and drops any edits to it. */
  reload(path: string): void {
    this.#open().edit({ kind: "reload", path: checkPath(path) });
  }

  /** Lets go of the engine's memory. Dropping the engine does the same. */
  close(): void {
    this.#instance = undefined;
  }

  /** Closes the engine at the end of a `using` declaration's block. */
  [Symbol.dispose](): void {
    this.close();
  }

  #open(): Instance {
    if (!this.#instance) throw new GruntleError("closed", "the engine is closed");
    return this.#instance;
  }
}

/** In the order in which the engine makes them. */
function editsOf({ reload = [], remove = [], write = {}, write_base64 = {} }: EditRequest): Edit[] {
  return [
    ...reload.map((path): Edit => ({ kind: "reload", path })),
    ...remove.map((path): Edit => ({ kind: "remove", path })),
    ...Object.entries(write).map(([path, content]): Edit => ({ kind: "write", path, content })),
    ...Object.entries(write_base64).map(([path, text]): Edit => ({ kind: "write", path, content: fromBase64(text) })),
  ];
}

function gather(files: Files): Map<string, FileContent> {
  if (!isObject(files)) throw new GruntleError("invalid-request", "the files must be an object or a Map");
  const contents = new Map<string, FileContent>();
  for (const [path, content] of Symbol.iterator in files ? files : Object.entries(files)) {
    contents.set(checkPath(path), keep(path, content));
  }
  return contents;
}

function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null;
}

function checkPath(path: unknown): string {
  if (typeof path === "string") return path;
  throw new GruntleError("invalid-request", `a path must be a string, not ${typeof path}`);
}

/** The content as it is now, since the caller may reuse its buffer. */
function keep(path: string, content: unknown): FileContent {
  if (isContent(content)) return typeof content === "string" ? content : new Uint8Array(content);
  throw new GruntleError("invalid-request", `the content of ${path} must be a string or a Uint8Array`);
}

function encode(what: string, value: unknown): string {
  try {
    return stringifyJson(value);
  } catch (cause) {
    throw new GruntleError("invalid-request", `invalid ${what}: ${messageOf(cause)}`, { cause });
  }
}
