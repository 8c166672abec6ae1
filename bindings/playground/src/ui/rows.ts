// Paths as the rows of a tree.

import { signal } from "@preact/signals";

/** The path of the row that has the focus, or had it last. */
export const currentRow = signal<string>();

export interface Folder {
  folders: Map<string, Folder>;
  files: string[];
}

export interface Row {
  path: string;
  name: string;
  depth: number;
  isFolder: boolean;
}

export function treeOf(paths: string[]): Folder {
  const top: Folder = { folders: new Map(), files: [] };
  for (const path of paths) {
    const names = path.split("/");
    let folder = top;
    for (const name of names.slice(0, -1)) {
      const inner = folder.folders.get(name) ?? { folders: new Map(), files: [] };
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(...names.slice(-1));
  }
  return top;
}

/** The rows that are not folded away, folders first. */
export function rowsOf(folder: Folder, isOpen: (path: string) => boolean, prefix = "", depth = 0): Row[] {
  const folders = [...folder.folders].flatMap(([name, inner]) => {
    const path = prefix + name;
    return [
      { path, name, depth, isFolder: true },
      ...(isOpen(path) ? rowsOf(inner, isOpen, `${path}/`, depth + 1) : []),
    ];
  });
  return [...folders, ...folder.files.map((name) => ({ path: prefix + name, name, depth, isFolder: false }))];
}
