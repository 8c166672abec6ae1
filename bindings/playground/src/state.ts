// What the page shows, apart from the files.

import { batch, signal } from "@preact/signals";
import type { Location } from "gruntle";

export type View = "config" | "state" | "graph" | "changes" | "plan";

/** On a narrow screen, one is shown at a time. */
export type Pane = "files" | "editor" | "results";

export const view = signal<View>("state");
export const pane = signal<Pane>("results");
export const chosenUnit = signal<string>();
export const openFile = signal<string>();
/** The stretch that the editor was last asked to show. */
export const target = signal<Location>();
export const notice = signal<{ tone: "error" | "info"; text: string }>();

export function showFile(path: string): void {
  batch(() => {
    openFile.value = path;
    pane.value = "editor";
  });
}

export function showPlace(place: Partial<Location>): void {
  const { file, line = 1, column = 1, end_line = line, end_column = column } = place;
  if (file === undefined) return;
  batch(() => {
    showFile(file);
    target.value = { file, line, column, end_line, end_column };
  });
}

export function showUnit(path: string): void {
  batch(() => {
    chosenUnit.value = path;
    view.value = "config";
    pane.value = "results";
  });
}

export function complain(thrown: unknown): void {
  notice.value = { tone: "error", text: messageOf(thrown) };
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
