// What the page shows, apart from the files.

import { batch, signal } from "@preact/signals";
import type { Location } from "gruntle";

export const VIEWS = ["config", "state", "graph", "changes", "plan"] as const;
export type View = (typeof VIEWS)[number];

/** On a narrow screen, one is shown at a time. */
export const PANES = ["files", "editor", "results"] as const;
export type Pane = (typeof PANES)[number];

export interface Notice {
  tone: "error" | "info";
  text: string;
  /** How much of a long task is done, from 0 to 1. Null while its size is not known. */
  progress?: number | null;
  /** Whether it tells of the change that Undo takes back. */
  offersUndo?: boolean;
}

export const view = signal<View>("state");
export const pane = signal<Pane>("results");
export const chosenUnit = signal<string>();
export const chosenPlan = signal<string>();
/** The unit that the chosen plan was made in, where the user has said so. Empty for none of the tree's. */
export const planUnit = signal<string>();
export const openFile = signal<string>();
/** A file that was opened, until Configuration has turned to its unit. */
export const fileToFollow = signal<string>();
/** The stretch that the editor was last asked to show. */
export const target = signal<{ location: Location; takesFocus: boolean }>();
export const notice = signal<Notice>();

export function showFile(path: string): void {
  batch(() => {
    openFile.value = fileToFollow.value = path;
    pane.value = "editor";
  });
}

export interface Jump {
  /** Whether Configuration stays with its unit. */
  keepsUnit?: boolean;
  /** By default a mouse moves the focus to the editor. A key does not, since pressing it again would edit the file. */
  takesFocus?: boolean;
}

// `:focus-visible` would not do: in Firefox it stays as it was when the element got the focus.
let wasKey = false;
for (const type of ["keydown", "pointerdown"]) {
  addEventListener(type, () => (wasKey = type === "keydown"), { capture: true });
}

export function showPlace(place: Partial<Location>, jump: Jump = {}): void {
  const { file, line = 1, column = 1, end_line = line, end_column = column } = place;
  const { keepsUnit = false, takesFocus = !wasKey } = jump;
  if (file === undefined) return;
  batch(() => {
    showFile(file);
    if (keepsUnit) fileToFollow.value = undefined;
    target.value = { location: { file, line, column, end_line, end_column }, takesFocus };
  });
}

export function chooseUnit(path: string | undefined): void {
  batch(() => {
    chosenUnit.value = path;
    fileToFollow.value = undefined;
  });
}

export function showUnit(path: string): void {
  batch(() => {
    chooseUnit(path);
    view.value = "config";
    pane.value = "results";
  });
}

export function complain(thrown: unknown): void {
  notice.value = { tone: "error", text: messageOf(thrown) };
}

/** Does `work`, and shows the reason if it is refused. */
export function attempt(work: () => void): void {
  try {
    work();
  } catch (thrown) {
    complain(thrown);
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
