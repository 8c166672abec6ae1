// Which file, view and unit the page is turned to. An example and a link each open on one.

import { batch, effect } from "@preact/signals";

import * as state from "../state";
import { content, edits, paths, workspace } from "./files";

export interface Scene {
  view?: state.View;
  pane?: state.Pane;
  file?: string;
  unit?: string;
  plan?: string;
  planUnit?: string;
}

/** A file or unit that is gone is left out, since even its name may be private. */
export function currentScene(units: string[]): Scene {
  const ifFile = (path?: string) => (content(path ?? "") === null ? undefined : path);
  const ifUnit = (path?: string) => [...units, ""].find((unit) => unit === path);
  return {
    view: state.view.value,
    pane: state.pane.value,
    file: ifFile(state.openFile.value),
    unit: state.fileToFollow.value === undefined ? ifUnit(state.chosenUnit.value) : undefined,
    plan: ifFile(state.chosenPlan.value),
    planUnit: ifUnit(state.planUnit.value),
  };
}

/** A scene from a link, which may hold anything. */
export function readScene(given: Partial<Record<keyof Scene, unknown>>): Scene {
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  return {
    view: state.VIEWS.find((view) => view === given.view),
    pane: state.PANES.find((pane) => pane === given.pane),
    file: text(given.file),
    unit: text(given.unit),
    plan: text(given.plan),
    planUnit: text(given.planUnit),
  };
}

export function showScene(scene: Scene): void {
  const likely = paths.value.find((path) => /^[^/]*\.(hcl|tf)$/.test(path));
  const config = paths.value.find((path) => /\.(hcl|tf|tfvars)(\.json)?$/.test(path));
  const candidates = [scene.file, ...edits.value.keys(), likely, config, paths.value[0]];
  batch(() => {
    state.openFile.value = candidates.find((path) => content(path ?? "") !== null);
    state.fileToFollow.value = scene.unit === undefined ? state.openFile.value : undefined;
    state.view.value = scene.view ?? "config";
    state.pane.value = scene.pane ?? state.pane.value;
    state.chosenUnit.value = scene.unit;
    state.chosenPlan.value = scene.plan;
    state.planUnit.value = scene.planUnit;
    state.notice.value = state.target.value = undefined;
  });
}

const KEY = "gruntle-playground scene";

/** From now on, the tab notes its scene, so that a reload comes back to it. */
export function keepScene(): void {
  effect(() => {
    const [key, units] = [workspace.value?.key, [state.chosenUnit.value ?? "", state.planUnit.value ?? ""]];
    const noted = JSON.stringify({ key, scene: currentScene(units) });
    try {
      if (key !== undefined) sessionStorage.setItem(KEY, noted);
    } catch {
      // A browser that refuses storage starts again from the tree's own scene.
    }
  });
}

/** The scene that this tab had when it was reloaded, if it showed the tree of `key`. */
export function keptScene(key: string): Scene | undefined {
  try {
    const noted = JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as { key?: string; scene: Scene };
    return noted.key === key ? readScene(noted.scene) : undefined;
  } catch {
    return undefined;
  }
}
