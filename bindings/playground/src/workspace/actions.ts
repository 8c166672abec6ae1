// Changes to whole files, each of which can be undone. One that is refused throws the reason.

import { batch, effect, signal } from "@preact/signals";

import { notice, openFile, showFile } from "../state";
import { counted, listed } from "../text";
import { content, edits, loadedContent, paths, workspace, write } from "./files";
import { type Edits, type Files, foldersOf, isCleanPath, isSame, isWithin } from "./tree";

interface Step {
  title: string;
  before: Edits;
  after: Edits;
  /** The file that was open. */
  file?: string;
}

/** Oldest first. */
export const steps = signal<Step[]>([]);
effect(() => {
  if (workspace.value) steps.value = [];
});

/** Makes `after` the contents of its paths, and says so with `title`. */
export function perform(title: string, after: Edits): void {
  refuseClash(after);
  const before: Edits = new Map([...after.keys()].map((path) => [path, content(path)]));
  batch(() => {
    steps.value = [...steps.value, { title, before, after, file: openFile.value }];
    write(after);
    if (after.get(openFile.value ?? "") === null) openFile.value = undefined;
    notice.value = { tone: "info", text: `${title}.`, offersUndo: true };
  });
}

export function undo(): void {
  const step = steps.value.at(-1);
  if (!step) return;
  refuseClash(step.before);
  const editedSince = [...step.after].filter(([path, left]) => !isSame(left, content(path))).map(([path]) => path);
  if (editedSince.length > 0 && !confirm(`This also takes back your later edits to ${listed(editedSince)}. Go on?`))
    return;
  batch(() => {
    steps.value = steps.value.slice(0, -1);
    write(step.before);
    if (content(openFile.value ?? "") === null) openFile.value = step.file;
    notice.value = { tone: "info", text: `Undone: ${step.title}.` };
  });
}

function refuseClash(changes: Edits): void {
  const files = [...new Set([...paths.value, ...changes.keys()])].filter((path) => changes.get(path) !== null);
  const folders = new Set(files.flatMap(foldersOf));
  const clash = files.find((path) => folders.has(path));
  if (clash !== undefined) throw new Error(`${clash} would be both a file and a folder.`);
}

function refuseUnclean(path: string): void {
  if (!isCleanPath(path)) throw new Error("Give a path from the top folder, such as prod/app/terragrunt.hcl.");
}

const filesAt = (path: string) => paths.value.filter((file) => isWithin(file, path));

/** Makes an empty file, unless there is one at `path`. */
export function create(path: string): void {
  refuseUnclean(path);
  const empty: Edits = new Map([[path, ""]]);
  refuseClash(empty);
  if (content(path) === null) write(empty);
}

/** Deletes a file or a folder. */
export function remove(path: string): void {
  perform(`Deleted ${path}`, new Map(filesAt(path).map((file) => [file, null])));
}

/** Renames or moves a file or a folder. It never takes the place of another file. */
export function move(from: string, to: string): void {
  refuseUnclean(to);
  if (from === to) return;
  const [moving, open] = [filesAt(from), openFile.value];
  const moved = (file: string) => to + file.slice(from.length);
  const taken = moving.map(moved).find((file) => content(file) !== null && !isWithin(file, from));
  if (taken !== undefined) throw new Error(`${taken} is there already.`);
  const changes: Edits = new Map(moving.map((file) => [file, null]));
  for (const file of moving) changes.set(moved(file), content(file));
  batch(() => {
    perform(`Moved ${from} to ${to}`, changes);
    if (open !== undefined && isWithin(open, from)) openFile.value = moved(open);
  });
}

/** Adds files from outside, asking before one takes the place of an edited file. */
export function add(files: Files): void {
  const names = [...files.keys()];
  const edited = [...files].filter(
    ([path, next]) => (edits.value.get(path) ?? null) !== null && !isSame(next, content(path)),
  );
  if (edited.length > 0 && !confirm(`Replace ${listed(edited.map(([path]) => path))}, which you have edited?`)) return;
  perform(`${names.some((path) => content(path) !== null) ? "Replaced" : "Added"} ${listed(names)}`, files);
  for (const path of names.slice(-1)) showFile(path);
}

export function discardEdits(): void {
  const edited = [...edits.value.keys()];
  const what = `your edits to ${counted(edited.length, "file")}`;
  if (confirm(`Discard ${what}?`))
    perform(`Discarded ${what}`, new Map(edited.map((path) => [path, loadedContent(path)])));
}
