// The files as they were loaded, and the edits made since.

import { batch, computed, signal } from "@preact/signals";
import type { FileContent } from "gruntle";

import { tell } from "../engine/client";
import { complain } from "../state";
import { storeEdits } from "./storage";
import { type Edits, type Files, isSame, NO_EDITS, patched } from "./tree";

export interface Workspace {
  /** The fragment of its address, under which its edits are kept. */
  key: string;
  title: string;
  loaded: Files;
  /** What turns `loaded` into the old side of Changes, for a link that has one. */
  toOldSide?: Edits;
}

export const workspace = signal<Workspace>();
export const edits = signal<Edits>(new Map());
/** Counts the trees that have been opened. */
export const generation = signal(0);
const listing = signal(0);

/** Sorted. Typing does not change it. */
export const paths = computed(() => {
  const loaded = listing.value ? workspace.peek()?.loaded.keys() : undefined;
  return [...new Set([...(loaded ?? []), ...edits.peek().keys()])].filter((path) => content(path) !== null).sort();
});

/** For each file that differs from the old side of Changes, what it was there. */
export const oldSide = computed<Edits>(() => {
  const reverted = [...edits.value.keys()].map((path) => [path, loadedContent(path)] as const);
  const old = new Map([...reverted, ...(workspace.value?.toOldSide ?? [])]);
  return new Map([...old].filter(([path, was]) => !isSame(was, content(path))));
});

export function loadedContent(path: string): FileContent | null {
  return workspace.peek()?.loaded.get(path) ?? null;
}

/** Null where there is no such file. */
export function content(path: string): FileContent | null {
  const edited = edits.peek().get(path);
  return edited === undefined ? loadedContent(path) : edited;
}

export function begin(next: Workspace, made: Edits): void {
  batch(() => {
    workspace.value = next;
    edits.value = made;
    generation.value++;
    listing.value++;
    tell("open", next.loaded, made, next.toOldSide ?? NO_EDITS);
  });
}

export function currentFiles(): Files {
  return patched(workspace.peek()?.loaded ?? new Map<string, FileContent>(), edits.peek());
}

/** Tabs that show one tree pass on their edits, so that none goes on from an older text. */
const otherTabs = new BroadcastChannel("gruntle-playground edits");
otherTabs.onmessage = ({ data }: MessageEvent<{ key: string; changes: Edits }>) => {
  if (data.key === workspace.peek()?.key) take(data.changes);
};

export function write(wanted: Edits): void {
  const key = workspace.peek()?.key;
  const changes = new Map([...wanted].filter(([path, next]) => !isSame(next, content(path))));
  if (key === undefined || changes.size === 0) return;
  take(changes);
  otherTabs.postMessage({ key, changes });
  storeEdits(key, [...changes.keys()], edits.peek()).catch(() => {
    complain("This browser would not store your edits, so they will be lost on reload.");
  });
}

function take(changes: Edits): void {
  const made = new Map(edits.peek());
  for (const [path, next] of changes) {
    if (isSame(next, loadedContent(path))) made.delete(path);
    else made.set(path, next);
  }
  const changesListing = [...changes].some(([path, next]) => next === null || content(path) === null);
  batch(() => {
    edits.value = made;
    if (changesListing) listing.value++;
    tell("write", changes);
  });
}
