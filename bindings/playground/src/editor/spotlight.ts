// Marks the stretch that a jump led to. A selection would do too, but the next key would delete it.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

export const spotlight = StateEffect.define<{ from: number; to: number }>();

const mark = Decoration.mark({ class: "spotlight" });

/** The mark lasts until the cursor moves or the text changes. */
export const spotlights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, selection }) {
    const lit = effects.find((effect) => effect.is(spotlight))?.value;
    if (lit && lit.from < lit.to) return Decoration.set(mark.range(lit.from, lit.to));
    return docChanged || selection ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});
