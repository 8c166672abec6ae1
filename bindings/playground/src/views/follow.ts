// Turns Configuration to the unit of the file that was opened.

import { useLayoutEffect } from "preact/hooks";

import { ask } from "../engine/client";
import { chooseUnit, complain, fileToFollow } from "../state";
import { folderAround, foldersOf } from "../workspace/tree";
import { currentUnit } from "./UnitPicker";

export function useUnitOfOpenFile(units: string[] | undefined): void {
  const file = fileToFollow.value;
  useLayoutEffect(() => {
    if (file === undefined || !units) return;
    const folder = foldersOf(file).at(-1) ?? ".";
    if (units.includes(folder)) chooseUnit(folder);
    else followSharedFile(file, units).catch(complain);
  }, [file, units]);
}

/** The unit that is shown stays if it reads the file, so that a shared file can be studied through any unit. */
async function followSharedFile(file: string, units: string[]): Promise<void> {
  const readers = await readersOf(file);
  if (fileToFollow.value !== file) return;
  const shown = currentUnit(units);
  chooseUnit(
    readers.find((unit) => unit === shown) ??
      folderAround(file, readers) ??
      readers[0] ??
      folderAround(file, units) ??
      shown,
  );
}

export async function readersOf(file: string): Promise<string[]> {
  return Object.keys((await ask("list", { reading: [file] })).units);
}
