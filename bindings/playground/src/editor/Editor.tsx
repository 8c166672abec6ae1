import { isolateHistory } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { findings } from "../engine/answers";
import { revision } from "../engine/client";
import { target } from "../state";
import { generation, write } from "../workspace/files";
import { markOf, rangeOf, separatorOf } from "./places";
import { stateFor } from "./setup";
import { spotlight } from "./spotlight";

/** The text of one file. Each file keeps its own selection and undo history. */
export function Editor({ path, text }: { path: string; text: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const editor = useMemo(() => new EditorView(), []);
  const states = useMemo(() => new Map<string, EditorState>(), [generation.value]);
  const typed = useRef<string | undefined>(undefined);
  const { answer, revision: checked } = findings.value;
  const wanted = target.value;

  useLayoutEffect(() => {
    frame.current?.append(editor.dom);
    // The findings take their room from the editor, and would hide the line being typed.
    const resizes = new ResizeObserver(() => editor.hasFocus && editor.dispatch({ scrollIntoView: true }));
    resizes.observe(editor.dom);
    return () => {
      resizes.disconnect();
      editor.destroy();
    };
  }, [editor]);

  const fresh = () => stateFor(path, text, (next) => write(new Map([[path, (typed.current = next)]])));

  useLayoutEffect(() => {
    const kept = states.get(path);
    editor.setState(kept?.sliceDoc() === text ? kept : fresh());
    editor.dispatch({ scrollIntoView: true });
    typed.current = text;
    return () => void states.set(path, editor.state);
  }, [path, states]);

  // A fix, a dropped file or another tab can change the open file.
  useLayoutEffect(() => {
    if (text === typed.current) return;
    typed.current = text;
    if (separatorOf(text) === editor.state.lineBreak) replaceText(editor, text);
    else editor.setState(fresh());
  }, [text]);

  useLayoutEffect(() => {
    // Older findings would land on the wrong text. The marks that are there move with it meanwhile.
    if (checked !== revision.peek()) return;
    const here = answer?.diagnostics.filter(({ file }) => file === path) ?? [];
    editor.dispatch(
      setDiagnostics(
        editor.state,
        here.map((finding) => markOf(editor.state.doc, finding)),
      ),
    );
  }, [path, answer]);

  useLayoutEffect(() => {
    if (wanted?.location.file !== path) return;
    const range = rangeOf(editor.state.doc, wanted.location);
    editor.dispatch({
      selection: { anchor: range.from },
      effects: [spotlight.of(range), EditorView.scrollIntoView(range.from, { y: "center" })],
    });
    if (wanted.takesFocus) editor.focus();
    target.value = undefined;
  }, [wanted, path]);

  return <div class="editor" ref={frame} />;
}

/** Changes only the part that differs, which keeps the cursor, the scroll position and the history. */
function replaceText(editor: EditorView, text: string): void {
  const next = editor.state.toText(text);
  const [was, is] = [editor.state.doc.toString(), next.toString()];
  const shorter = Math.min(was.length, is.length);
  let [start, end] = [0, 0];
  while (start < shorter && was[start] === is[start]) start++;
  while (end < shorter - start && was.at(-1 - end) === is.at(-1 - end)) end++;
  editor.dispatch({
    changes: { from: start, to: was.length - end, insert: next.slice(start, is.length - end) },
    annotations: isolateHistory.of("full"),
  });
}
