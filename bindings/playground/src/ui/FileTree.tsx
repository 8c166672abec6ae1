import { useComputed, useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";

import { findings } from "../engine/answers";
import { attempt, openFile, showFile } from "../state";
import { passes } from "../text";
import { remove, steps, undo } from "../workspace/actions";
import { paths, workspace } from "../workspace/files";
import { foldersOf, isWithin } from "../workspace/tree";
import { dropsInto, FileRow } from "./FileRow";
import { IconButton } from "./Icon";
import { Filter, NoMatch, Some } from "./parts";
import { askForNewFile, askToMove } from "./PathDialog";
import { currentRow, type Row, rowsOf, treeOf } from "./rows";

/** A tree with no more files starts unfolded. */
const FEW_FILES = 30;
const FIRST_ROWS = 200;

export function FileTree() {
  const filter = useSignal("");
  const chosen = useSignal(new Map<string, boolean>());
  const tree = useComputed(() => treeOf(paths.value.filter((path) => passes(path, filter.value))));
  const isOpen = (folder: string) =>
    filter.value !== "" || (chosen.value.get(folder) ?? paths.value.length <= FEW_FILES);
  const rows = useComputed(() => rowsOf(tree.value, isOpen)).value;
  const setOpen = (folders: string[], open: boolean) => {
    chosen.value = new Map([...chosen.value, ...folders.map((folder) => [folder, open] as const)]);
  };

  useLayoutEffect(() => {
    filter.value = "";
    chosen.value = new Map();
  }, [workspace.value]);
  useLayoutEffect(() => setOpen(foldersOf(openFile.value ?? ""), true), [openFile.value, workspace.value]);

  const { answer } = findings.value;
  const severities = useMemo(() => {
    // Errors come first, so they are set last.
    const worstLast = answer?.diagnostics.toReversed() ?? [];
    return new Map(
      worstLast.flatMap(({ file = "", severity }) => [file, ...foldersOf(file)].map((path) => [path, severity])),
    );
  }, [answer]);

  const activate = ({ path, isFolder }: Row) => (isFolder ? setOpen([path], !isOpen(path)) : showFile(path));

  function deleteRow({ path }: Row, index: number): void {
    attempt(() => remove(path));
    // Folders that it leaves empty go too.
    const remains = (row: Row) => paths.value.some((file) => isWithin(file, row.path));
    currentRow.value = (rows.slice(index).find(remains) ?? rows.findLast(remains))?.path;
  }

  function onKeyDown(event: KeyboardEvent, row: Row, index: number): void {
    const items = (event.currentTarget as HTMLElement).parentElement?.querySelectorAll<HTMLElement>(":scope > *");
    const go = (to: number) => items?.[Math.min(to, items.length - 1)]?.focus();
    const parent = () => go(rows.findLastIndex(({ depth }, other) => other < index && depth < row.depth));
    const hasModifier = event.ctrlKey || event.metaKey;
    const actions: Partial<Record<string, () => void>> = hasModifier
      ? { z: () => attempt(undo), Backspace: () => deleteRow(row, index) }
      : {
          ArrowDown: () => go(index + 1),
          ArrowUp: () => go(index - 1),
          Home: () => go(0),
          End: () => go(Infinity),
          ArrowRight: () => (row.isFolder && !isOpen(row.path) ? activate(row) : go(index + 1)),
          ArrowLeft: () => (row.isFolder && isOpen(row.path) ? activate(row) : parent()),
          Enter: () => activate(row),
          " ": () => activate(row),
          F2: () => askToMove(row.path),
          Delete: () => deleteRow(row, index),
        };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  const isDrawn = (path?: string) => rows.slice(0, FIRST_ROWS).some((row) => row.path === path);
  const current = [currentRow.value, openFile.value].find(isDrawn) ?? rows[0]?.path;
  const lastStep = steps.value.at(-1);
  return (
    <nav class="pane files" aria-label="Files">
      <div class="bar">
        <Filter label="Find a file" value={filter.value} onInput={(text) => (filter.value = text)} />
        {lastStep && <IconButton icon="undo" label={`Undo: ${lastStep.title}`} onClick={() => attempt(undo)} />}
        <IconButton icon="plus" label="Add a file" onClick={() => askForNewFile()} />
      </div>
      {rows.length === 0 && filter.value && <NoMatch noun="file" filter={filter.value} />}
      <div class="scroll" role="tree" aria-label="Files" {...dropsInto("")}>
        <Some of={rows} step={FIRST_ROWS}>
          {(row, index) => (
            <FileRow
              key={row.path}
              row={row}
              isOpen={isOpen(row.path)}
              isCurrent={row.path === current}
              severity={severities.get(row.path)}
              onActivate={() => activate(row)}
              onDelete={() => deleteRow(row, index)}
              onKeyDown={(event) => onKeyDown(event, row, index)}
            />
          )}
        </Some>
      </div>
    </nav>
  );
}
