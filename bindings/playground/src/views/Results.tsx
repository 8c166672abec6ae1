import type { FunctionComponent } from "preact";

import { findings } from "../engine/answers";
import { type View, view, VIEWS } from "../state";
import { workspace } from "../workspace/files";
import { ChangesView } from "./ChangesView";
import { ConfigView } from "./ConfigView";
import { GraphView } from "./GraphView";
import { PlanView } from "./PlanView";
import { StateView } from "./StateView";

const TABS: Record<View, [title: string, FunctionComponent]> = {
  config: ["Configuration", ConfigView],
  state: ["State", StateView],
  graph: ["Graph", GraphView],
  changes: ["Changes", ChangesView],
  plan: ["Plan", PlanView],
};

function onKeyDown(event: KeyboardEvent): void {
  const at = VIEWS.indexOf(view.value);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % VIEWS.length, Home: 0, End: -1 }[event.key];
  const next = to === undefined ? undefined : VIEWS.at(to);
  if (!next) return;
  event.preventDefault();
  view.value = next;
  document.getElementById(`tab-${next}`)?.focus();
}

export function Results() {
  const [, Shown] = TABS[view.value];
  const collides = findings.value.answer?.diagnostics.some(({ code }) => code === "state-collision");
  return (
    <section class="pane results" aria-label="Results">
      <div class="bar tabs" role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
        {VIEWS.map((id) => (
          <button
            key={id}
            id={`tab-${id}`}
            role="tab"
            aria-selected={view.value === id}
            tabIndex={view.value === id ? 0 : -1}
            onClick={() => (view.value = id)}
          >
            {TABS[id][0]}
            {id === "state" && collides && <i class="alarm" />}
          </button>
        ))}
      </div>
      <div key={view.value} class="scroll view" role="tabpanel" aria-labelledby={`tab-${view.value}`} tabIndex={0}>
        <Shown key={workspace.value} />
      </div>
    </section>
  );
}
