import { Editor } from "../editor/Editor";
import { openFile } from "../state";
import { content, edits, write } from "../workspace/files";
import { IconButton } from "./Icon";
import { Badge, counted, Empty } from "./parts";

/** The open file, or why it cannot be shown. */
export function FilePane() {
  const path = openFile.value;
  const isEdited = edits.value.has(path ?? "");
  const file = path === undefined ? undefined : content(path);
  if (path === undefined || file === undefined) {
    return (
      <section class="file" aria-label="Editor">
        <Empty title={path === undefined ? "No file is open" : `${path} is not among the files`}>
          Choose or add a file, or drop a folder on this page.
        </Empty>
      </section>
    );
  }

  function remove(path: string): void {
    if (!confirm(`Delete ${path} from the playground?`)) return;
    write(path, null);
    openFile.value = undefined;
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
        <IconButton icon="trash" label="Delete this file" onClick={() => remove(path)} />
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
