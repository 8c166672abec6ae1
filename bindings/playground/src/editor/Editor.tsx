import { setDiagnostics } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { findings } from "../engine/answers";
import { revision } from "../engine/client";
import { target } from "../state";
import { generation, write } from "../workspace/files";
import { markOf, rangeOf } from "./places";
import { stateFor } from "./setup";

/** The text of one file. Each file keeps its own selection and undo history. */
export function Editor({ path, text }: { path: string; text: string }) {
  const frame = useRef<HTMLDivElement>(null);
  const editor = useMemo(() => new EditorView(), []);
  const states = useMemo(() => new Map<string, EditorState>(), [generation.value]);
  const typed = useRef<string | undefined>(undefined);
  const { answer, revision: checked } = findings.value;
  const place = target.value;

  useLayoutEffect(() => {
    frame.current?.append(editor.dom);
    return () => editor.destroy();
  }, [editor]);

  const fresh = () => stateFor(path, text, (next) => write(path, (typed.current = next)));

  useLayoutEffect(() => {
    const kept = states.get(path);
    editor.setState(kept?.sliceDoc() === text ? kept : fresh());
    editor.dispatch({ scrollIntoView: true });
    typed.current = text;
    return () => void states.set(path, editor.state);
  }, [path, states]);

  // A dropped file can take the place of the open one.
  useLayoutEffect(() => {
    if (text === typed.current) return;
    editor.setState(fresh());
    typed.current = text;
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
    if (place?.file !== path) return;
    const { from, to } = rangeOf(editor.state.doc, place);
    editor.dispatch({
      selection: { anchor: to, head: from },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    editor.focus();
    target.value = undefined;
  }, [place, path]);

  return <div class="editor" ref={frame} />;
}
