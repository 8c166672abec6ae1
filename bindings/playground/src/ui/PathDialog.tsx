// Asks for the path of a new file, or for the new path of a file or folder.

import { signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

import { messageOf, showPlace } from "../state";
import { create, move } from "../workspace/actions";
import { nameOf } from "../workspace/tree";
import { Modal } from "./Modal";
import { currentRow } from "./rows";

interface Question {
  kind: "create" | "move";
  /** What the field starts with. */
  path: string;
}

const question = signal<Question>();

export function askForNewFile(folder?: string): void {
  question.value = { kind: "create", path: folder === undefined ? "" : `${folder}/` };
}

export function askToMove(path: string): void {
  question.value = { kind: "move", path };
}

export function PathDialog() {
  const asked = question.value;
  if (!asked) return null;
  return (
    <Modal
      title={asked.kind === "create" ? "Add a file" : "Rename or move"}
      onClose={() => (question.value = undefined)}
    >
      {(close) => <PathForm {...asked} close={close} />}
    </Modal>
  );
}

function PathForm({ kind, path, close }: Question & { close: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  const refusal = useSignal<string>();
  useLayoutEffect(() => field.current?.setSelectionRange(path.length - nameOf(path).length, path.length), []);

  function submit(event: Event): void {
    event.preventDefault();
    const given = field.current?.value.trim() ?? "";
    try {
      if (kind === "create") create(given);
      else move(path, given.endsWith("/") ? given + nameOf(path) : given);
    } catch (thrown) {
      refusal.value = messageOf(thrown);
      return;
    }
    close();
    currentRow.value = given.endsWith("/") ? given + nameOf(path) : given;
    if (kind === "create") showPlace({ file: given }, { takesFocus: true });
  }

  return (
    <form onSubmit={submit}>
      <p>The path starts at the top folder. Folders on the way are made as needed.</p>
      <input
        ref={field}
        aria-label="Path"
        defaultValue={path}
        placeholder="app/terragrunt.hcl"
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
      />
      {refusal.value && <p role="alert">{refusal}</p>}
      <div class="actions">
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
        <button class="button primary">{kind === "create" ? "Add" : "Move"}</button>
      </div>
    </form>
  );
}
