// What the engine knows about the place under the pointer or the cursor.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";
import type { HoverAnswer, PositionRequest } from "gruntle";
import { render } from "preact";

import { ask } from "../engine/client";
import { chosenUnit, complain, showPlace } from "../state";
import { Badge } from "../ui/parts";
import { Literal } from "../ui/values";
import { readersOf } from "../views/follow";
import { Story } from "../views/Provenance";
import { foldersOf } from "../workspace/tree";
import { placeOf, rangeOf } from "./places";

/** Hover, completion and going to a definition, in `file`. */
export function assistance(file: string): Extension {
  const goTo = (view: EditorView, at: number) => {
    showDefinition(file, view.state.doc, at).catch(complain);
    return true;
  };
  return [
    hoverTooltip((view, at) => hover(file, view.state.doc, at), { hideOnChange: true }),
    // Enter starts a new line until the user has moved to a completion.
    autocompletion({ override: [(context) => complete(file, context)], icons: false, selectOnOpen: false }),
    keymap.of([{ key: "F12", run: (view) => goTo(view, view.state.selection.main.head) }]),
    EditorView.domEventHandlers({
      mousedown(event, view) {
        const at = (event.ctrlKey || event.metaKey) && event.button === 0 ? view.posAtCoords(event) : null;
        return at !== null && goTo(view, at);
      },
    }),
  ];
}

/** A shared file is read for the unit that Configuration shows, if that is among those that read it. */
async function requestFor(file: string, doc: Text, at: number): Promise<PositionRequest> {
  const [chosen, own] = [chosenUnit.peek(), foldersOf(file).at(-1) ?? "."];
  const readers = chosen === undefined || chosen === own ? [] : await readersOf(file);
  return { file, ...placeOf(doc, at), unit: [own, chosen].find((unit) => readers.some((it) => it === unit)) };
}

async function showDefinition(file: string, doc: Text, at: number): Promise<void> {
  const { location } = await ask("definition", await requestFor(file, doc, at));
  if (location) showPlace(location, { keepsUnit: true, takesFocus: true });
}

async function complete(file: string, { state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
  if (!explicit && !/[\w.]/.test(state.sliceDoc(pos - 1, pos))) return null;
  const { typed, completions } = await ask("complete", await requestFor(file, state.doc, pos));
  const options = completions.map(({ name, kind }) => ({ label: name, detail: kind === "name" ? undefined : kind }));
  return { from: pos - typed.length, options };
}

async function hover(file: string, doc: Text, at: number): Promise<Tooltip | null> {
  const answer = await ask("hover", await requestFor(file, doc, at));
  if (!answer.location || answer.values.length === 0) return null;
  const { from, to } = rangeOf(doc, answer.location);
  return {
    pos: from,
    end: to,
    create() {
      const dom = document.createElement("div");
      render(<Hover answer={answer} />, dom);
      return { dom, destroy: () => render(null, dom) };
    },
  };
}

function Hover({ answer: { unit, values, unknowns } }: { answer: HoverAnswer }) {
  const unknownsOf = (index: string) =>
    unknowns
      .filter(({ path }) => path.startsWith(index))
      .map((it) => ({ ...it, path: it.path.slice(index.length).replace(/^\./, "") }));
  const [first] = values;
  return (
    <div class="hover" role="tooltip">
      {values.map(({ value, mocked }, index) => (
        <p key={index}>
          <Literal value={value} unknowns={unknownsOf(`[${index}]`)} /> {mocked && <Badge tone="plain">mock</Badge>}
        </p>
      ))}
      {unit !== null && unit !== "." && <p class="note">in {unit}</p>}
      {values.length === 1 && first?.location && <Story story={first} />}
    </div>
  );
}
