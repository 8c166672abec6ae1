// Reads the files that were dropped on the page or picked.

import type { FileContent } from "gruntle";

import type { Files } from "./tree";

/** What the tools download or generate, which is often most of a checkout. */
const SKIPPED = new Set([".git", ".terraform", ".terragrunt-cache", "node_modules"]);
const MOST_FILES = 100_000;
const MOST_BYTES = 500_000_000;
/** Progress is told after this many files. */
const BATCH = 50;

/** Files by their paths, which start with the name of the folder that was given. */
export type Picked = [path: string, file: File][];

export function picked(list: Iterable<File>): Picked {
  const all = [...list].map((file): Picked[0] => [file.webkitRelativePath || file.name, file]);
  return all.filter(([path]) => !path.split("/").some((name) => SKIPPED.has(name)));
}

export async function dropped(transfer: DataTransfer, onFound: (count: number) => void): Promise<Picked> {
  // The items are gone once the event has been handled.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return picked(transfer.files);
  let count = 0;
  const onFile = () => {
    if (++count % BATCH === 0) onFound(count);
  };
  return (await Promise.all(entries.map((entry) => walk(entry, onFile)))).flat();
}

async function walk(entry: FileSystemEntry, onFile: () => void): Promise<Picked> {
  if (SKIPPED.has(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    onFile();
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.map((inner) => walk(inner, onFile)))));
  }
}

/** The name of the folder that holds all the files, if one does. */
export function commonFolder(files: Picked): string | undefined {
  const name = files[0]?.[0].split("/")[0];
  return files.every(([path]) => path.startsWith(`${name}/`)) ? name : undefined;
}

/** The contents, by their paths from the common folder. */
export async function read(files: Picked, onRead: (count: number) => void): Promise<Files> {
  if (files.length === 0) throw new Error("There are no files in that folder.");
  if (files.length > MOST_FILES || files.reduce((sum, [, file]) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error("That folder is too large: the playground holds 100,000 files and 500 MB.");
  }
  const start = (commonFolder(files)?.length ?? -1) + 1;
  const contents: Files = new Map();
  const queue = files.values();
  const reader = async () => {
    for (const [path, file] of queue) {
      const bytes = await file.arrayBuffer().catch((cause: unknown) => {
        throw new Error(`${path} cannot be read.`, { cause });
      });
      contents.set(path.slice(start), fromBytes(new Uint8Array(bytes)));
      if (contents.size % BATCH === 0) onRead(contents.size);
    }
  };
  await Promise.all(Array.from({ length: 32 }, reader));
  return contents;
}

// The byte order mark stays, so that an untouched file keeps its hash.
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Text where the bytes are text. */
function fromBytes(bytes: Uint8Array): FileContent {
  try {
    return bytes.includes(0) ? bytes : decoder.decode(bytes);
  } catch {
    return bytes;
  }
}
