// Keeps an instance of the module alive: after a trap, the next call builds another from the same files and edits.

import { bytesOf, Callbacks, type FileContent, type Host, type Vfs } from "./callbacks.js";
import { GruntleError, messageOf } from "./errors.js";
import { type Exports, instantiate } from "./glue.js";

export interface Recipe {
  module: WebAssembly.Module;
  setup: string;
  files: Map<string, FileContent> | Vfs;
  host: Host;
}

export type Edit = { kind: "write"; path: string; content: FileContent } | { kind: "remove" | "reload"; path: string };

export class Instance {
  readonly #recipe: Recipe;
  /** Oldest first. An edit hides all that an earlier one of its kind did to the same path. */
  readonly #edits = new Map<string, Edit>();
  #live?: { exports: Exports; callbacks: Callbacks };
  #busy = false;

  constructor(recipe: Recipe) {
    this.#recipe = recipe;
    this.#enter(() => undefined);
  }

  call(request: string): string {
    return this.#enter((exports) => exports.call(request));
  }

  /** The old version is the files and edits of `before`, which are copied for the call. */
  diffAgainst(before: Instance, request: string): string {
    return this.#enter((exports) => {
      mount(exports, before.#recipe, before.#edits.values());
      return exports.diffAgainstLast(request);
    });
  }

  edit(edit: Edit): void {
    this.#enter((exports) => {
      apply(exports, edit);
    });
    this.remember(edit);
  }

  /** Notes an edit that the module has made. */
  remember(edit: Edit): void {
    const key = `${edit.kind} ${edit.path}`;
    this.#edits.delete(key);
    this.#edits.set(key, edit);
  }

  #enter<T>(work: (exports: Exports) => T): T {
    if (this.#busy) throw new GruntleError("reentrant", "a callback called the engine that was waiting for it");
    this.#busy = true;
    let result: T;
    try {
      this.#live ??= this.#start();
      result = work(this.#live.exports);
    } catch (thrown) {
      if (typeof thrown === "string") throw new GruntleError("invalid-request", thrown);
      this.#live = undefined;
      throw new GruntleError("crashed", `the engine crashed, and will start afresh: ${messageOf(thrown)}`, {
        cause: thrown,
      });
    } finally {
      this.#busy = false;
    }
    const { spoiled } = this.#live.callbacks;
    if (!spoiled) return result;
    // Its caches hold what it made of the missing answer.
    this.#live = undefined;
    throw spoiled;
  }

  #start(): { exports: Exports; callbacks: Callbacks } {
    const exports = instantiate(this.#recipe.module);
    return { exports, callbacks: mount(exports, this.#recipe, this.#edits.values()) };
  }
}

/** Opens an engine in the module. */
function mount(exports: Exports, { setup, files, host }: Recipe, edits: Iterable<Edit>): Callbacks {
  const vfs = files instanceof Map ? undefined : files;
  if (files instanceof Map) add(exports, files);
  const callbacks = new Callbacks(vfs, host);
  exports.open(setup, callbacks, vfs !== undefined, host.isCancelled !== undefined);
  for (const edit of edits) apply(exports, edit);
  return callbacks;
}

function add(exports: Exports, files: Map<string, FileContent>): void {
  for (const [path, content] of files) {
    if (typeof content === "string") exports.addText(path, content);
    else exports.addFile(path, content);
  }
}

function apply(exports: Exports, edit: Edit): void {
  if (edit.kind === "write") exports.setFile(edit.path, bytesOf(edit.content));
  else exports.call(JSON.stringify({ operation: "edit", [edit.kind]: [edit.path] }));
}
