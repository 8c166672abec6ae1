// The engine, off the page's thread. Messages are handled in order, so an answer takes in every earlier edit.

import { type DiffAnswer, Engine, type FileContent, loadPacks, type OperationTypes } from "gruntle";

import { type Edits, type Files, foldersOf, patched } from "../workspace/tree";

/** What `get_repo_root()` returns. */
const ROOT = "/repo";

let current: { engine: Engine; paths: Set<string>; oldSide: Engine } | undefined;

/** Those that have been fetched. */
const packs = new Set<string>();

function opened() {
  if (!current) throw new Error("the engine could not be started");
  return current;
}

/** A folder exists only through its files, so even an empty tree has one. */
function engineOf(files: Files): Promise<Engine> {
  const all: [string, FileContent][] = [[".git/description", ""], ...files];
  const mounted = all.map(([path, content]) => [`${ROOT}/${path}`, content] as const);
  return Engine.fromFiles(mounted, { dir: ROOT, root: ROOT });
}

const service = {
  async open(loaded: Files, edits: Edits, toOldSide: Edits): Promise<void> {
    current = undefined;
    const files = patched(loaded, edits);
    const [engine, oldSide] = [await engineOf(files), await engineOf(patched(loaded, toOldSide))];
    current = { engine, paths: new Set(files.keys()), oldSide };
  },

  write(changes: Edits): void {
    const { engine, paths } = opened();
    const removed = [...changes.keys()].filter((path) => changes.get(path) === null);
    if (removed.length > 0) {
      for (const path of removed) paths.delete(path);
      // A folder goes with its last file.
      const inUse = new Set([...paths].flatMap(foldersOf));
      const outermost = removed.map((path) => foldersOf(path).find((folder) => !inUse.has(folder)) ?? path);
      engine.edit({ remove: [...new Set(outermost)] });
    }
    for (const [path, content] of changes) {
      if (content === null) continue;
      paths.add(path);
      engine.setFile(path, content);
    }
  },

  async changes(): Promise<DiffAnswer> {
    const { engine, oldSide } = opened();
    for (;;) {
      const answer = engine.diffAgainst(oldSide);
      // What one provider makes of a change can bring in another. If a pack cannot be had, the view says so.
      const wanted = answer.missing_packs?.filter((name) => !packs.has(name)) ?? [];
      if (
        wanted.length === 0 ||
        !(await loadPacks(wanted).then(
          () => true,
          () => false,
        ))
      )
        return answer;
      for (const name of wanted) packs.add(name);
    }
  },

  call: (request: { operation: keyof OperationTypes }): unknown => opened().engine.call(request),
};

export type Service = typeof service;
export type Question = { id: number; method: keyof Service; args: unknown[] };
export type Reply = { id: number; answer?: unknown; error?: string };

let queue = Promise.resolve();
onmessage = ({ data: { id, method, args } }: MessageEvent<Question>) => {
  queue = queue.then(async () => {
    try {
      const answer: unknown = await (service[method] as (...args: unknown[]) => unknown).call(service, ...args);
      postMessage({ id, answer } satisfies Reply);
    } catch (thrown) {
      postMessage({ id, error: (thrown as Error).message } satisfies Reply);
    }
  });
};
