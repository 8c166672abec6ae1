// The files as they were loaded, and the edits made since.

import { batch, computed, signal } from "@preact/signals";
import type { FileContent } from "gruntle";

import { tell } from "../engine/client";
import { complain } from "../state";
import { store } from "./storage";

export type Files = Map<string, FileContent>;
/** Null stands for a removed file. */
export type Edits = Map<string, FileContent | null>;

export interface Workspace {
  /** The fragment of its address, under which its edits are kept. */
  key: string;
  title: string;
  loaded: Files;
}

export const workspace = signal<Workspace>();
export const edits = signal<Edits>(new Map());
/** Counts the changes that did not come from the editor. */
export const generation = signal(0);
const listing = signal(0);

/** Sorted. Typing does not change it. */
export const paths = computed(() => {
  const loaded = listing.value ? workspace.peek()?.loaded.keys() : undefined;
  return [...new Set([...(loaded ?? []), ...edits.peek().keys()])].filter((path) => content(path) !== undefined).sort();
});

export function content(path: string): FileContent | undefined {
  const edited = edits.peek().get(path);
  return edited === null ? undefined : (edited ?? workspace.peek()?.loaded.get(path));
}

export function begin(next: Workspace, made: Edits): void {
  batch(() => {
    workspace.value = next;
    edits.value = made;
    generation.value++;
    listing.value++;
    tell("open", next.loaded, made);
  });
}

export function write(path: string, next: FileContent | null): void {
  const current = workspace.peek();
  if (!current) return;
  const made = new Map(edits.peek());
  if (next === (current.loaded.get(path) ?? null)) made.delete(path);
  else made.set(path, next);
  const changesListing = next === null || content(path) === undefined;
  batch(() => {
    edits.value = made;
    if (changesListing) listing.value++;
    tell("write", path, next);
  });
  keep(current, made);
}

export function discardEdits(): void {
  const current = workspace.peek();
  if (!current) return;
  begin(current, new Map());
  keep(current, new Map());
}

export function keep({ key }: Workspace, made: Edits): void {
  store(`edits ${key}`, made.size > 0 ? made : undefined).catch(() => {
    complain("This browser would not store your edits, so they will be lost on reload.");
  });
}

/** Whether `path` is relative, and has no empty, `.` or `..` segment. */
export function isCleanPath(path: string): boolean {
  return path.split("/").every((segment) => !["", ".", ".."].includes(segment));
}

// The byte order mark stays, so that an untouched file keeps its hash.
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Text where the bytes are text. */
export function fromBytes(bytes: Uint8Array): FileContent {
  try {
    return bytes.includes(0) ? bytes : decoder.decode(bytes);
  } catch {
    return bytes;
  }
}
