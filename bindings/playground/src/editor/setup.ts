// What the editor can do, and how it looks.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { hcl } from "codemirror-lang-hcl";

import { assistance } from "./assist";
import { separatorOf } from "./places";
import { spotlights } from "./spotlight";

const highlighting = HighlightStyle.define([
  { tag: [tags.typeName, tags.keyword, tags.special(tags.brace)], class: "keyword" },
  { tag: [tags.string, tags.labelName], class: "string" },
  { tag: [tags.number, tags.bool, tags.null], class: "number" },
  { tag: tags.function(tags.variableName), class: "function" },
  { tag: tags.comment, class: "comment" },
]);

function language(path: string): Extension {
  if (path.endsWith(".json")) return json();
  if (/\.ya?ml$/.test(path)) return yaml();
  return /\.(hcl|tf|tofu|tfvars|tfbackend)$/.test(path) ? [hcl(), assistance(path)] : [];
}

/** Tab is not bound, so that it leaves the editor like any other control. */
export function stateFor(path: string, text: string, onChange: (text: string) => void): EditorState {
  const separator = separatorOf(text);
  return EditorState.create({
    doc: text,
    extensions: [
      EditorState.lineSeparator.of(separator),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r?\n/g, separator)),
      EditorView.lineWrapping,
      EditorView.scrollMargins.of(() => ({ bottom: 16 })),
      lintGutter(),
      lineNumbers(),
      history(),
      spotlights,
      drawSelection(),
      highlightActiveLine(),
      highlightSpecialChars(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      // Not quotes: in a half-typed HCL string, the closing one would be doubled instead of stepped over.
      Prec.highest(EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["(", "[", "{"] } }])),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      syntaxHighlighting(highlighting),
      language(path),
      EditorView.contentAttributes.of({ "aria-label": path }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.sliceDoc());
      }),
    ],
  });
}
