import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";

import { attempt, notice, type Pane, pane, PANES } from "../state";
import { Results } from "../views/Results";
import { undo } from "../workspace/actions";
import { workspace } from "../workspace/files";
import { dropped } from "../workspace/folder";
import { hint, openFiles } from "../workspace/open";
import { FilePane } from "./FilePane";
import { FileTree } from "./FileTree";
import { Header } from "./Header";
import { IconButton } from "./Icon";
import { Prose } from "./parts";
import { PathDialog } from "./PathDialog";
import { Problems } from "./Problems";

const TITLES: Record<Pane, string> = { files: "Files", editor: "Editor", results: "Results" };

export function App() {
  return (
    <div class="app" data-open={workspace.value?.key}>
      <Header />
      <Banners />
      {workspace.value && (
        <main data-pane={pane.value}>
          <FileTree />
          <div class="pane middle">
            <FilePane />
            <Problems />
          </div>
          <Results />
        </main>
      )}
      <nav class="panes" aria-label="Panes">
        {PANES.map((id) => (
          <button key={id} aria-pressed={pane.value === id} onClick={() => (pane.value = id)}>
            {TITLES[id]}
          </button>
        ))}
      </nav>
      <DropZone />
      <PathDialog />
    </div>
  );
}

function Banners() {
  const said = notice.value;
  return (
    <div>
      {said && (
        <div class={`banner ${said.tone}`} role={said.tone === "error" ? "alert" : "status"}>
          <p>{said.text}</p>
          {said.progress !== undefined && <progress aria-label="Progress" value={said.progress ?? undefined} />}
          {said.offersUndo && (
            <button class="button small" onClick={() => attempt(undo)}>
              Undo
            </button>
          )}
          <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = undefined)} />
        </div>
      )}
      {!said && hint.value && (
        <div class="banner info">
          <p>
            <Prose text={hint.value} />
          </p>
          <IconButton icon="close" label="Dismiss the hint" onClick={() => (hint.value = undefined)} />
        </div>
      )}
    </div>
  );
}

function DropZone() {
  const isOver = useSignal(false);
  useEffect(() => {
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      const handle = (event: DragEvent) => {
        const transfer = event.dataTransfer;
        if (!transfer?.types.includes("Files")) return;
        // The editor would insert a dropped file as text.
        event.stopPropagation();
        event.preventDefault();
        isOver.value = type === "dragover";
        if (type === "drop") void openFiles((onFound) => dropped(transfer, onFound));
      };
      addEventListener(type, handle, { capture: true, signal: stop.signal });
    }
    return () => stop.abort();
  }, []);
  return (
    <div class="drop" hidden={!isOver.value}>
      <strong>Drop a folder to open it, or files to add them</strong>
      <span>They never leave this browser.</span>
    </div>
  );
}
