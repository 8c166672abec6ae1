// The address says which files are open: `#example=NAME`, `#empty`, `#folder=...` for one that this browser keeps, or
// `#files=...`. Each has its own edits, so that opening one never costs the work on another.

import { batch, signal } from "@preact/signals";

import { complain, notice } from "../state";
import { counted } from "../text";
import { add } from "./actions";
import { examples, FIRST_EXAMPLE, TOURS } from "./examples";
import { begin, type Workspace, workspace } from "./files";
import { commonFolder, type Picked, read } from "./folder";
import { fromFragment, LINK } from "./link";
import { keptScene, type Scene, showScene } from "./scene";
import { dropFolder, storedEdits, storedFolder, storedFolderKeys, storeFolder } from "./storage";
import type { Edits } from "./tree";

export const EXAMPLE = "example=";
export const EMPTY = "empty";
export const FOLDER = "folder";
const HOME = EXAMPLE + FIRST_EXAMPLE;

/** The keys of the folders that this browser keeps, oldest first. */
export const folders = signal<string[]>([]);
export const hint = signal<string>();

interface Found {
  tree: Workspace;
  scene?: Scene;
  hint?: string;
}

/** Reading takes time, and only the latest wish counts. */
let wishes = 0;

/** Told of each folder that is stored or forgotten. */
const otherTabs = new BroadcastChannel("gruntle-playground folders");
otherTabs.onmessage = ({ data }: MessageEvent<{ forgotten?: string }>) => void refresh(data.forgotten);

async function refresh(forgotten?: string): Promise<void> {
  folders.value = await storedFolderKeys();
  if (forgotten === undefined || forgotten !== workspace.value?.key) return;
  history.replaceState(null, "", `#${HOME}`);
  await followAddress();
}

export async function followAddress(): Promise<void> {
  const [key, wish] = [location.hash.slice(1) || HOME, ++wishes];
  try {
    const [found] = await Promise.all([find(key), refresh()]);
    const edits = await storedEdits(key);
    if (wish === wishes) show(found, edits);
  } catch (thrown) {
    const open = workspace.value;
    history.replaceState(null, "", `#${open?.key ?? HOME}`);
    if (!open) await followAddress();
    complain(thrown);
  }
}

async function find(key: string): Promise<Found> {
  if (key.startsWith(LINK)) {
    const { files, toOldSide, scene } = await fromFragment(key);
    return { tree: { key, title: "Shared link", loaded: files, toOldSide }, scene };
  }
  if (key === EMPTY) return { tree: { key, title: "Empty tree", loaded: new Map() }, scene: { pane: "editor" } };
  if (key.startsWith(FOLDER)) {
    const loaded = await storedFolder(key);
    if (!loaded) throw new Error("A folder stays in the browser that opened it. To pass files on, use Share.");
    return { tree: { key, title: folderTitle(key), loaded } };
  }
  const title = key.slice(EXAMPLE.length);
  const loaded = key.startsWith(EXAMPLE) && examples.get(title);
  if (!loaded) throw new Error("This link is damaged: it names no example and holds no files.");
  return { tree: { key, title, loaded }, scene: TOURS[title], hint: TOURS[title]?.hint };
}

function show(found: Found, edits: Edits): void {
  batch(() => {
    begin(found.tree, edits);
    showScene(keptScene(found.tree.key) ?? found.scene ?? {});
    hint.value = found.hint;
  });
}

/** The key holds the title, so that folders can be listed without reading their files. */
function folderKey(name: string): string {
  const taken = new Set(folders.value.map(folderTitle));
  let title = name;
  for (let copy = 2; taken.has(title); copy++) title = `${name} (${copy})`;
  return `${FOLDER}=${Date.now().toString(36)}/${encodeURIComponent(title)}`;
}

export function folderTitle(key: string): string {
  return decodeURIComponent(key.split("/")[1] ?? "Folder");
}

/** A folder opens as a tree of its own. Loose files, such as a plan, are added to the open one. */
export async function openFiles(list: (onFound: (count: number) => void) => Picked | Promise<Picked>): Promise<void> {
  const wish = wishes;
  const report = (text: string, progress: number | null) => {
    if (wish === wishes) notice.value = { tone: "info", text, progress };
  };
  try {
    report("Looking for files…", null);
    const files = await list((count) => report(`Found ${counted(count, "file")}…`, null));
    const loaded = await read(files, (done) =>
      report(`Reading ${counted(files.length, "file")}…`, done / files.length),
    );
    const isFolder = files.some(([path]) => path.includes("/"));
    if (isFolder) {
      const key = folderKey(commonFolder(files) ?? "Dropped files");
      await openFolder({ key, title: folderTitle(key), loaded }, wish);
    } else if (wish === wishes) {
      notice.value = undefined;
      add(loaded);
    }
  } catch (thrown) {
    complain(thrown);
  }
}

/** If another tree has been opened since `wish`, the folder is only added to the list. */
async function openFolder(tree: Workspace, wish: number): Promise<void> {
  const isKept = await storeFolder(tree.key, tree.loaded).then(
    () => true,
    () => false,
  );
  otherTabs.postMessage({});
  await refresh();
  if (wish !== wishes) return;
  wishes++;
  history.pushState(null, "", `#${tree.key}`);
  show({ tree }, new Map());
  if (!isKept) complain("This browser would not store the folder, so it will be lost when you leave it.");
}

export async function forgetFolder({ key, title }: Workspace): Promise<void> {
  if (!confirm(`Remove ${title} and your edits to it from this browser? The folder on your disk stays.`)) return;
  await dropFolder(key);
  otherTabs.postMessage({ forgotten: key });
  await refresh(key);
}
