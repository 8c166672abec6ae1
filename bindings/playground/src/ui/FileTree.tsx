import { useComputed, useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";

import { findings } from "../engine/answers";
import { complain, notice, openFile, showFile, showPlace } from "../state";
import { content, edits, isCleanPath, paths, workspace, write } from "../workspace/files";
import { Icon, IconButton } from "./Icon";
import { Filter, Some } from "./parts";
import { foldersOf, type Row, rowsOf, treeOf } from "./rows";

/** A tree with no more files starts unfolded. */
const FEW_FILES = 30;

export function FileTree() {
  const [filter, isAdding, focus] = [useSignal(""), useSignal(false), useSignal<string>()];
  const chosen = useSignal(new Map<string, boolean>());
  const tree = useComputed(() => treeOf(paths.value.filter((path) => path.includes(filter.value))));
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

  function onKeyDown(event: KeyboardEvent, row: Row, index: number): void {
    const items = (event.currentTarget as HTMLElement).parentElement?.querySelectorAll<HTMLElement>(":scope > *");
    const go = (to: number) => items?.[Math.min(to, items.length - 1)]?.focus();
    const parent = () => go(rows.findLastIndex(({ depth }, other) => other < index && depth < row.depth));
    const actions: Partial<Record<string, () => void>> = {
      ArrowDown: () => go(index + 1),
      ArrowUp: () => go(index - 1),
      Home: () => go(0),
      End: () => go(Infinity),
      ArrowRight: () => (row.isFolder && !isOpen(row.path) ? activate(row) : go(index + 1)),
      ArrowLeft: () => (row.isFolder && isOpen(row.path) ? activate(row) : parent()),
    };
    const action = actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  const STEP = 200;
  const reachable =
    [focus.value, openFile.value].find((path) => rows.slice(0, STEP).some((row) => row.path === path)) ?? rows[0]?.path;
  return (
    <nav class="pane files" aria-label="Files">
      <div class="bar">
        <Filter label="Find a file" value={filter.value} onInput={(text) => (filter.value = text)} />
        <IconButton icon="plus" label="Add a file" onClick={() => (isAdding.value = !isAdding.value)} />
      </div>
      {isAdding.value && <NewFile onDone={() => (isAdding.value = false)} />}
      <div class="scroll" role="tree" aria-label="Files">
        <Some of={rows} step={STEP}>
          {(row, index) => (
            <button
              key={row.path}
              role="treeitem"
              class={severities.get(row.path)}
              title={row.path}
              style={{ "--depth": row.depth }}
              tabIndex={row.path === reachable ? 0 : -1}
              aria-level={row.depth + 1}
              aria-expanded={row.isFolder ? isOpen(row.path) : undefined}
              aria-selected={row.path === openFile.value}
              onClick={() => activate(row)}
              onFocus={() => (focus.value = row.path)}
              onKeyDown={(event) => onKeyDown(event, row, index)}
            >
              {row.isFolder && <Icon name="chevron" />}
              <span>{row.name}</span>
              {edits.value.has(row.path) && <i class="edited" title="Edited" />}
            </button>
          )}
        </Some>
      </div>
    </nav>
  );
}

function NewFile({ onDone }: { onDone: () => void }) {
  function add(path: string): void {
    const clashes = paths.value.some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`));
    if (!isCleanPath(path)) complain("Give a path from the top folder, such as prod/app/terragrunt.hcl.");
    else if (clashes) complain(`${path} would make one name both a file and a folder.`);
    else {
      if (content(path) === undefined) write(path, "");
      notice.value = undefined;
      showPlace({ file: path });
      onDone();
    }
  }

  const focus = useMemo(() => (input: HTMLInputElement | null) => input?.focus(), []);
  return (
    <div class="bar">
      <input
        ref={focus}
        aria-label="Path of the new file"
        placeholder="app/terragrunt.hcl"
        autocapitalize="off"
        onKeyDown={(event) => {
          if (event.key === "Escape") onDone();
          if (event.key !== "Enter") return;
          // The editor gets the focus, and must not get the key.
          event.preventDefault();
          add(event.currentTarget.value.trim());
        }}
      />
    </div>
  );
}
