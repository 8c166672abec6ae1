// The engine, off the page's thread. Messages are handled in order, so an answer takes in every earlier edit.

import { Engine, type FileContent, type OperationTypes } from "gruntle";

import type { Edits, Files } from "../workspace/files";

/** What `get_repo_root()` returns. */
const ROOT = "/repo";

let current: { engine: Engine; mounted: [string, FileContent][] } | undefined;

function opened() {
  if (!current) throw new Error("the engine could not be started");
  return current;
}

const service = {
  async open(loaded: Files, edits: Edits): Promise<void> {
    current = undefined;
    const mounted = [...loaded].map(([path, content]): [string, FileContent] => [`${ROOT}/${path}`, content]);
    current = { engine: await Engine.fromFiles(mounted, { dir: ROOT, root: ROOT }), mounted };
    for (const [path, content] of edits) service.write(path, content);
  },

  write(path: string, content: FileContent | null): void {
    if (content === null) opened().engine.removeFile(path);
    else opened().engine.setFile(path, content);
  },

  changes: () => opened().engine.diffAgainst(opened().mounted),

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
