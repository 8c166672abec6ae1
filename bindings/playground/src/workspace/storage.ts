// What outlives the page. IndexedDB holds maps and bytes as they are, and has room for a large tree.
// Each edited file is a record of its own, so that a tab never writes a file that it has not changed.

import type { FileContent } from "gruntle";

import type { Edits, Files } from "./tree";

interface EditRecord {
  key: string;
  path: string;
  content: FileContent | null;
}

let database: Promise<IDBDatabase> | undefined;

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("storage failed"));
  });
}

function open(): Promise<IDBDatabase> {
  const request = indexedDB.open("gruntle-playground", 2);
  request.onupgradeneeded = ({ oldVersion }) => {
    const folders = request.result.createObjectStore("folders");
    const edits = request.result.createObjectStore("edits", { keyPath: ["key", "path"] });
    if (oldVersion === 1) carryOver(folders, edits);
  };
  return new Promise((resolve, reject) => {
    request.onblocked = () => reject(new Error("an older page holds the storage"));
    settled(request).then(resolve, reject);
  });
}

/** The first version kept one folder, and all the edits of a tree in one value. */
function carryOver(folders: IDBObjectStore, edits: IDBObjectStore): void {
  const walk = folders.transaction.objectStore("values").openCursor();
  walk.onsuccess = () => {
    const cursor = walk.result;
    if (!cursor) {
      folders.transaction.db.deleteObjectStore("values");
      return;
    }
    const name = cursor.key as string;
    if (name === "folder") folders.put((cursor.value as { loaded: Files }).loaded, name);
    else
      for (const [path, content] of cursor.value as Edits)
        edits.put({ key: name.slice("edits ".length), path, content });
    cursor.continue();
  };
}

async function change(work: (folders: IDBObjectStore, edits: IDBObjectStore) => void): Promise<void> {
  const transaction = (await (database ??= open())).transaction(["folders", "edits"], "readwrite");
  work(transaction.objectStore("folders"), transaction.objectStore("edits"));
  // The page may be about to go.
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(new Error("storage failed"));
  });
}

/** A browser that refuses storage has nothing stored. */
async function lookUp<T>(name: string, ask: (store: IDBObjectStore) => IDBRequest): Promise<T | undefined> {
  try {
    return (await settled(ask((await (database ??= open())).transaction(name).objectStore(name)))) as T | undefined;
  } catch {
    return undefined;
  }
}

const editsOf = (key: string) => IDBKeyRange.bound([key], [key, []]);

export async function storedFolderKeys(): Promise<string[]> {
  return (await lookUp<string[]>("folders", (folders) => folders.getAllKeys())) ?? [];
}

export function storedFolder(key: string): Promise<Files | undefined> {
  return lookUp("folders", (folders) => folders.get(key));
}

export function storeFolder(key: string, files: Files): Promise<void> {
  return change((folders) => folders.put(files, key));
}

export function dropFolder(key: string): Promise<void> {
  return change((folders, edits) => {
    folders.delete(key);
    edits.delete(editsOf(key));
  });
}

export async function storedEdits(key: string): Promise<Edits> {
  const records = await lookUp<EditRecord[]>("edits", (edits) => edits.getAll(editsOf(key)));
  return new Map(records?.map(({ path, content }) => [path, content]));
}

/** Stores what `all` says of `paths`. A path that it lacks is no longer edited. */
export function storeEdits(key: string, paths: string[], all: Edits): Promise<void> {
  return change((_, edits) => {
    for (const path of paths) {
      const content = all.get(path);
      if (content === undefined) edits.delete([key, path]);
      else edits.put({ key, path, content } satisfies EditRecord);
    }
  });
}
