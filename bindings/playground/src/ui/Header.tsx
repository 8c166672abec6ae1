import { useRef } from "preact/hooks";

import { attempt, complain } from "../state";
import logo from "../styles/icon.svg";
import { discardEdits } from "../workspace/actions";
import { examples } from "../workspace/examples";
import { edits, workspace } from "../workspace/files";
import { picked } from "../workspace/folder";
import { EMPTY, EXAMPLE, FOLDER, folders, folderTitle, forgetFolder, openFiles } from "../workspace/open";
import { Icon, IconButton } from "./Icon";
import { Share } from "./Share";
import { switchTheme } from "./theme";

export function Header() {
  const picker = useRef<HTMLInputElement>(null);
  const open = workspace.value;
  return (
    <header>
      <h1>
        <img src={logo} alt="" />
        <span>
          gruntle <small>playground</small>
        </span>
      </h1>
      <Chooser />
      {open?.key.startsWith(FOLDER) && (
        <IconButton
          icon="close"
          label="Remove this folder from the browser"
          onClick={() => void forgetFolder(open).catch(complain)}
        />
      )}
      <button class="button" aria-label="Open folder" onClick={() => picker.current?.click()}>
        <Icon name="folder" /> <span>Open folder</span>
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        {...{ webkitdirectory: true }}
        onChange={({ currentTarget: input }) => {
          const files = picked(input.files ?? []);
          input.value = "";
          void openFiles(() => files);
        }}
      />
      {edits.value.size > 0 && (
        <button class="button" aria-label="Discard edits" onClick={() => attempt(discardEdits)}>
          <Icon name="restart" /> <span>Discard edits</span>
        </button>
      )}
      <p class="promise">Runs in your browser. Nothing is uploaded.</p>
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      <Share />
    </header>
  );
}

function Chooser() {
  const open = workspace.value;
  const isListed = open?.key.startsWith(EXAMPLE) || [EMPTY, ...folders.value].includes(open?.key ?? "");
  return (
    <select aria-label="Tree" value={open?.key} onChange={(event) => (location.hash = event.currentTarget.value)}>
      {open && !isListed && <option value={open.key}>{open.title}</option>}
      <option value={EMPTY}>Empty tree</option>
      {folders.value.length > 0 && (
        <optgroup label="Your folders">
          {folders.value.map((key) => (
            <option key={key} value={key}>
              {folderTitle(key)}
            </option>
          ))}
        </optgroup>
      )}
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
