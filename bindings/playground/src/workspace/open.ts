// The address says which files are open: `#example=NAME`, `#folder` for the last one given, or `#files=...`.
// Each keeps its own edits, so that opening one never costs the work on another.

import { batch, signal } from "@preact/signals";

import { chosenUnit, complain, notice, openFile, showFile, target, view } from "../state";
import { examples, FIRST_EXAMPLE, TOURS } from "./examples";
import { begin, content, type Edits, keep, paths, type Workspace, workspace, write } from "./files";
import { commonFolder, type Picked, read } from "./folder";
import { fromFragment, LINK } from "./link";
import { store, stored } from "./storage";

export const EXAMPLE = "example=";
export const FOLDER = "folder";
export const folder = signal<Workspace>();
export const hint = signal<string>();

/** Reading takes time, and only the latest wish counts. */
let wishes = 0;

export async function followAddress(): Promise<void> {
  const [key, wish] = [location.hash.slice(1) || EXAMPLE + FIRST_EXAMPLE, ++wishes];
  try {
    folder.value ??= await stored<Workspace>(FOLDER);
    const [found, given] = await find(key);
    const edits = (await stored<Edits>(`edits ${key}`)) ?? given;
    if (wish === wishes) show(found, edits);
  } catch (thrown) {
    const open = workspace.value;
    history.replaceState(null, "", `#${open?.key ?? EXAMPLE + FIRST_EXAMPLE}`);
    if (!open) await followAddress();
    complain(thrown);
  }
}

async function find(key: string): Promise<[Workspace, Edits]> {
  if (key.startsWith(LINK)) {
    const { loaded, edits } = await fromFragment(key);
    return [{ key, title: "Shared link", loaded }, edits];
  }
  if (key === FOLDER) {
    if (!folder.value) throw new Error("A folder stays in the browser that opened it. To pass files on, use Share.");
    return [folder.value, new Map()];
  }
  const title = key.slice(EXAMPLE.length);
  const loaded = key.startsWith(EXAMPLE) && examples.get(title);
  if (!loaded) throw new Error("This link is damaged: it names no example and holds no files.");
  return [{ key, title, loaded }, new Map()];
}

function show(found: Workspace, edits: Edits): void {
  const tour = found.key.startsWith(EXAMPLE) ? TOURS[found.title] : undefined;
  batch(() => {
    begin(found, edits);
    const likely = paths.value.find((path) => /^[^/]*\.(hcl|tf)$/.test(path));
    const config = paths.value.find((path) => /\.(hcl|tf|tfvars)(\.json)?$/.test(path));
    const candidates = [...edits.keys(), tour?.file, likely, config, paths.value[0]];
    openFile.value = candidates.find((path) => path !== undefined && content(path) !== undefined);
    view.value = tour?.view ?? "config";
    hint.value = tour?.hint;
    notice.value = chosenUnit.value = target.value = undefined;
  });
}

/** A folder takes the place of what is open. Loose files, such as a plan, are added to it. */
export async function openFiles(given: Picked | Promise<Picked>): Promise<void> {
  try {
    notice.value = { tone: "info", text: "Reading files…" };
    const files = await given;
    const [loaded, title] = [await read(files), commonFolder(files)];
    if (files.some(([path]) => path.includes("/"))) {
      await openFolder({ key: FOLDER, title: title ?? "Dropped files", loaded });
      return;
    }
    for (const [path, added] of loaded) {
      write(path, added);
      showFile(path);
    }
    notice.value = {
      tone: "info",
      text: `Added ${[...loaded.keys()].slice(0, 5).join(", ")}${loaded.size > 5 ? "…" : ""}`,
    };
  } catch (thrown) {
    complain(thrown);
  }
}

export async function openFolder(opened: Workspace): Promise<void> {
  wishes++;
  keep(opened, new Map());
  const isKept = await store(FOLDER, opened).then(
    () => true,
    () => false,
  );
  folder.value = opened;
  history.pushState(null, "", `#${FOLDER}`);
  show(opened, new Map());
  if (!isKept) complain("This browser would not store the folder, so it will be lost on reload.");
}
