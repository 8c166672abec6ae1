import { Editor } from "../editor/Editor";
import { attempt, openFile } from "../state";
import { counted } from "../text";
import { remove } from "../workspace/actions";
import { content, edits, paths } from "../workspace/files";
import { IconButton } from "./Icon";
import { Badge, Empty } from "./parts";
import { askForNewFile, askToMove } from "./PathDialog";

/** The open file, or why it cannot be shown. */
export function FilePane() {
  const path = openFile.value;
  const isEdited = edits.value.has(path ?? "");
  const file = content(path ?? "");
  if (path === undefined || file === null) {
    const isEmpty = paths.value.length === 0;
    return (
      <section class="file" aria-label="Editor">
        <Empty title={isEmpty ? "There are no files yet" : path ? `${path} is not among the files` : "No file is open"}>
          {isEmpty ? "Start with a file" : "Choose a file"}, or drop a folder on this page.
          <button class="button" onClick={() => askForNewFile()}>
            New file
          </button>
        </Empty>
      </section>
    );
  }

  const name = path.lastIndexOf("/") + 1;
  return (
    <section class="file" aria-label="Editor">
      <div class="bar">
        <h2 class="path" title={path}>
          <span>{path.slice(0, name)}</span>
          {path.slice(name)}
        </h2>
        {isEdited && <Badge tone="accent">edited</Badge>}
        <span class="aside" />
        <IconButton icon="rename" label="Rename or move this file" onClick={() => askToMove(path)} />
        <IconButton icon="trash" label="Delete this file" onClick={() => attempt(() => remove(path))} />
      </div>
      {typeof file === "string" ? (
        <Editor path={path} text={file} />
      ) : (
        <Empty title="This is a binary file">
          Its {counted(file.length, "byte")} are not UTF-8 text, so they cannot be edited here. Functions such as{" "}
          <code>filesha256</code> still read them.
        </Empty>
      )}
    </section>
  );
}
