import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";

import { complain } from "../state";
import logo from "../styles/icon.svg";
import { examples } from "../workspace/examples";
import { discardEdits, edits, workspace } from "../workspace/files";
import { picked } from "../workspace/folder";
import { LINK, toFragment } from "../workspace/link";
import { EXAMPLE, FOLDER, folder, openFiles } from "../workspace/open";
import { Icon, IconButton } from "./Icon";
import { counted } from "./parts";

export function Header() {
  const picker = useRef<HTMLInputElement>(null);
  const edited = edits.value.size;
  return (
    <header>
      <h1>
        <img src={logo} alt="" />
        <span>
          gruntle <small>playground</small>
        </span>
      </h1>
      <Chooser />
      <button class="button" aria-label="Open folder" onClick={() => picker.current?.click()}>
        <Icon name="folder" /> <span>Open folder</span>
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        {...{ webkitdirectory: true }}
        onChange={({ currentTarget: input }) => {
          if (input.files) void openFiles(picked(input.files));
          input.value = "";
        }}
      />
      {edited > 0 && (
        <button
          class="button"
          aria-label="Discard edits"
          onClick={() => {
            if (confirm(`Discard your edits to ${counted(edited, "file")}?`)) discardEdits();
          }}
        >
          <Icon name="undo" /> <span>Discard edits</span>
        </button>
      )}
      <p class="promise">Runs in your browser. Nothing is uploaded.</p>
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      <Share />
    </header>
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function Chooser() {
  const open = workspace.value;
  return (
    <select aria-label="Tree" value={open?.key} onChange={(event) => (location.hash = event.currentTarget.value)}>
      {open?.key.startsWith(LINK) && <option value={open.key}>{open.title}</option>}
      {folder.value && <option value={FOLDER}>{folder.value.title}</option>}
      <optgroup label="Examples">
        {[...examples.keys()].map((name) => (
          <option key={name} value={EXAMPLE + name}>
            {name}
          </option>
        ))}
      </optgroup>
    </select>
  );
}

function Share() {
  const dialog = useRef<HTMLDialogElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const [link, isCopied] = [useSignal(""), useSignal(false)];

  async function open(): Promise<void> {
    if (!workspace.value) return;
    link.value = new URL(`#${await toFragment(workspace.value.loaded, edits.value)}`, location.href).href;
    isCopied.value = false;
    dialog.current?.showModal();
  }

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(link.value);
    isCopied.value = true;
  }

  return (
    <>
      <button class="button primary" aria-label="Share" onClick={() => void open().catch(complain)}>
        <Icon name="link" /> <span>Share</span>
      </button>
      <dialog ref={dialog} aria-labelledby="share-title">
        <h2 id="share-title">Share these files</h2>
        <p>
          The link itself holds every file and your edits, so anyone who has it can read them. Look for secrets first.
        </p>
        <input ref={field} aria-label="Link" readOnly value={link} onFocus={(event) => event.currentTarget.select()} />
        <div class="actions">
          <button class="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          {/* Where the clipboard is withheld, the link is left selected. */}
          <button class="button primary" onClick={() => void copy().catch(() => field.current?.focus())}>
            {isCopied.value ? "Copied" : "Copy link"}
          </button>
        </div>
      </dialog>
    </>
  );
}
