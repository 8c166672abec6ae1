// Reads the files that were dropped on the page or picked.

import { type Files, fromBytes } from "./files";

/** What the tools download or generate, which is often most of a checkout. */
const SKIPPED = new Set([".git", ".terraform", ".terragrunt-cache", "node_modules"]);
const MOST_FILES = 100_000;
const MOST_BYTES = 500_000_000;

/** Files by their paths, which start with the name of the folder that was given. */
export type Picked = [path: string, file: File][];

export function picked(list: FileList): Picked {
  const all = [...list].map((file): Picked[0] => [file.webkitRelativePath || file.name, file]);
  return all.filter(([path]) => !path.split("/").some((name) => SKIPPED.has(name)));
}

export async function dropped(transfer: DataTransfer): Promise<Picked> {
  // The items are gone once the event has been handled.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length > 0 ? (await Promise.all(entries.map(walk))).flat() : picked(transfer.files);
}

async function walk(entry: FileSystemEntry): Promise<Picked> {
  if (SKIPPED.has(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.map(walk))));
  }
}

/** The name of the folder that holds all the files, if one does. */
export function commonFolder(files: Picked): string | undefined {
  const name = files[0]?.[0].split("/")[0];
  return files.every(([path]) => path.startsWith(`${name}/`)) ? name : undefined;
}

/** The contents, by their paths from the common folder. */
export async function read(files: Picked): Promise<Files> {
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
    }
  };
  await Promise.all(Array.from({ length: 32 }, reader));
  return contents;
}
