// One file or folder of the tree, with its buttons. It can be dragged onto a folder.

import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";

import { attempt, openFile } from "../state";
import { move } from "../workspace/actions";
import { edits } from "../workspace/files";
import { foldersOf, isWithin, nameOf } from "../workspace/tree";
import { Icon, IconButton } from "./Icon";
import { askForNewFile, askToMove } from "./PathDialog";
import { currentRow, type Row } from "./rows";

let dragged: string | undefined;
const folderUnderDrag = signal<string>();

/** Lets an element take a dragged row into `folder`, which is empty for the top. */
export function dropsInto(folder: string) {
  return {
    onDragOver(event: DragEvent) {
      event.stopPropagation();
      const isAllowed = dragged !== undefined && !isWithin(folder, dragged);
      folderUnderDrag.value = isAllowed ? folder : undefined;
      if (isAllowed) event.preventDefault();
    },
    onDrop(event: DragEvent) {
      event.stopPropagation();
      event.preventDefault();
      const from = dragged;
      dragged = folderUnderDrag.value = undefined;
      if (from !== undefined) attempt(() => move(from, folder ? `${folder}/${nameOf(from)}` : nameOf(from)));
    },
  };
}

interface Props {
  row: Row;
  isOpen: boolean;
  /** Whether Tab leads to it. */
  isCurrent: boolean;
  severity?: string;
  onActivate: () => void;
  onDelete: () => void;
  onKeyDown: (event: KeyboardEvent) => void;
}

export function FileRow({ row, isOpen, isCurrent, severity = "", onActivate, onDelete, onKeyDown }: Props) {
  const { path, name, depth, isFolder } = row;
  const [element, isSelected] = [useRef<HTMLDivElement>(null), path === openFile.value];
  useEffect(() => {
    if (isSelected) element.current?.scrollIntoView({ block: "nearest" });
  }, [isSelected]);
  return (
    <div
      ref={element}
      role="treeitem"
      class={folderUnderDrag.value === path ? `${severity} receiving` : severity}
      title={path}
      style={{ "--depth": depth }}
      tabIndex={isCurrent ? 0 : -1}
      aria-label={name}
      aria-level={depth + 1}
      aria-expanded={isFolder ? isOpen : undefined}
      aria-selected={isSelected}
      onClick={onActivate}
      onFocus={() => (currentRow.value = path)}
      onKeyDown={onKeyDown}
      draggable
      onDragStart={(event) => {
        dragged = path;
        event.dataTransfer?.setData("application/x-gruntle-path", path);
      }}
      onDragEnd={() => (dragged = folderUnderDrag.value = undefined)}
      {...dropsInto(isFolder ? path : (foldersOf(path).at(-1) ?? ""))}
    >
      {isFolder && <Icon name="chevron" />}
      <span>{name}</span>
      {edits.value.has(path) && <i class="edited" title="Edited" />}
      {/* The keyboard has F2 and Delete for these. The row keeps the focus, since its buttons come and go. */}
      <div
        class="row-actions"
        onClickCapture={(event) => event.currentTarget.parentElement?.focus()}
        onClick={(event) => event.stopPropagation()}
      >
        {isFolder && (
          <IconButton icon="plus" label={`New file in ${path}`} isSkipped onClick={() => askForNewFile(path)} />
        )}
        <IconButton icon="rename" label={`Rename or move ${path}`} isSkipped onClick={() => askToMove(path)} />
        <IconButton icon="trash" label={`Delete ${path}`} isSkipped onClick={onDelete} />
      </div>
    </div>
  );
}
