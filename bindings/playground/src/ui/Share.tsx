// Makes a link, and shows all that goes into it.

import { useSignal } from "@preact/signals";
import type { FileContent } from "gruntle";
import { useRef } from "preact/hooks";

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { counted } from "../text";
import { content, currentFiles, oldSide, paths } from "../workspace/files";
import { toFragment } from "../workspace/link";
import { currentScene } from "../workspace/scene";
import { NO_EDITS } from "../workspace/tree";
import { Icon } from "./Icon";
import { Modal } from "./Modal";
import { Some } from "./parts";

export function Share() {
  const isOpen = useSignal(false);
  return (
    <>
      <button class="button primary" aria-label="Share" onClick={() => (isOpen.value = true)}>
        <Icon name="link" /> <span>Share</span>
      </button>
      {isOpen.value && (
        <Modal title="Share these files" onClose={() => (isOpen.value = false)}>
          {(close) => <Contents close={close} />}
        </Modal>
      )}
    </>
  );
}

async function makeLink(hasOldSide: boolean): Promise<string> {
  const scene = currentScene(Object.keys((await ask("graph", {})).units));
  const fragment = await toFragment({
    files: currentFiles(),
    toOldSide: hasOldSide ? oldSide.peek() : NO_EDITS,
    scene,
  });
  return new URL(`#${fragment}`, location.href).href;
}

function Contents({ close }: { close: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  const [hasOldSide, copied] = [useSignal(false), useSignal<string>()];
  const isIncluded = hasOldSide.value;
  const { answer: link, error } = useAnswer(() => makeLink(isIncluded), [isIncluded]);

  async function copy(text: string): Promise<void> {
    await navigator.clipboard.writeText(text);
    copied.value = text;
  }

  return (
    <>
      <p>
        The link itself holds the files as they are now, so anyone who has it can read them. Look for secrets first.
      </p>
      <input
        ref={field}
        aria-label="Link"
        readOnly
        value={link ?? ""}
        onFocus={(event) => event.currentTarget.select()}
      />
      {error !== undefined && <p role="alert">{error}</p>}
      <details class="held">
        <summary>{counted(paths.value.length, "file")}</summary>
        <div>
          <Some of={paths.value} step={200}>
            {(path) => <div key={path}>{path}</div>}
          </Some>
        </div>
      </details>
      {oldSide.value.size > 0 && (
        <label class="choice">
          <input type="checkbox" checked={isIncluded} onChange={() => (hasOldSide.value = !isIncluded)} />
          Include the old side, so that the reader sees the same Changes
        </label>
      )}
      {isIncluded && (
        <div class="held" role="group" aria-label="Old side">
          <div>
            <Some of={[...oldSide.value]}>{([path, was]) => <OldFile key={path} path={path} was={was} />}</Some>
          </div>
        </div>
      )}
      <div class="actions">
        <button class="button" onClick={close}>
          Close
        </button>
        {/* Where the clipboard is withheld, the link is left selected. */}
        <button
          class="button primary"
          disabled={link === undefined}
          onClick={() => void copy(link ?? "").catch(() => field.current?.focus())}
        >
          {link !== undefined && copied.value === link ? "Copied" : "Copy link"}
        </button>
      </div>
    </>
  );
}

function OldFile({ path, was }: { path: string; was: FileContent | null }) {
  const fate = was === null ? "was not there" : content(path) === null ? "before it was deleted" : "before the edits";
  return (
    <div>
      <strong>{path}</strong> {fate}
      {was !== null && <pre>{typeof was === "string" ? was : counted(was.length, "byte")}</pre>}
    </div>
  );
}
