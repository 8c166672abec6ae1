// What the edits made since loading would touch and replace, and why.

import type { Cause, DiffAnswer, ResourceDiff, UnitDiff } from "gruntle";

import { useAnswer } from "../engine/answers";
import { send } from "../engine/client";
import { showFile } from "../state";
import { counted } from "../text";
import { Findings } from "../ui/Findings";
import { Badge, Pending, Prose, Some, UnitLink, Verdict } from "../ui/parts";
import { content, oldSide } from "../workspace/files";
import { Action, Transition } from "./actions";

export function ChangesView() {
  const { answer, error } = useAnswer(() => send("changes"));
  if (!answer) return <Pending error={error} />;
  // The worst first.
  const units = Object.entries(answer.units).sort(([, a], [, b]) => destroyed(b).length - destroyed(a).length);
  return (
    <>
      <Summary answer={answer} />
      <Findings of={answer.diagnostics} />
      <Some of={units} step={20}>
        {([path, unit]) => <Unit key={path} path={path} unit={unit} />}
      </Some>
    </>
  );
}

function destroyed({ resources }: UnitDiff): ResourceDiff[] {
  return Object.values(resources).filter(({ action }) => action === "replace" || action === "delete");
}

function Summary({ answer: { units, unchanged_count } }: { answer: DiffAnswer }) {
  const touched = Object.values(units);
  const edited = oldSide.value.size;
  if (touched.length === 0) {
    return edited > 0 ? (
      <Verdict tone="good" title="Your edits change nothing">
        Every unit evaluates to what it did.
      </Verdict>
    ) : (
      <Verdict tone="plain" title="No edits yet">
        Change any file, and this shows what the next apply would replace, and why.
      </Verdict>
    );
  }
  const lost = touched.flatMap(destroyed);
  const fate = lost.some(({ action }) => action === "delete") ? "replaced or deleted" : "replaced";
  const title =
    lost.length > 0
      ? `${counted(lost.length, "resource")} would be ${fate}`
      : `${counted(touched.length, "unit")} would change`;
  return (
    <Verdict tone={lost.length > 0 ? "error" : "warning"} title={title}>
      {edited > 0 ? `With ${counted(edited, "file")} edited` : "Even with no edits"}: {counted(touched.length, "unit")}{" "}
      touched, {unchanged_count.toLocaleString("en")} unchanged.
    </Verdict>
  );
}

function Unit({ path, unit }: { path: string; unit: UnitDiff }) {
  const [resources, variables] = [Object.entries(unit.resources), Object.entries(unit.variables)];
  const isRemoved = unit.change === "removed";
  const notes = [
    unit.moved_from !== null && `It continues ${unit.moved_from}.`,
    unit.settings.length > 0 && `Also differs in ${unit.settings.join(", ")}.`,
    isRemoved &&
      `Nothing destroys what it made${unit.state_before === null ? "" : `, whose state is ${unit.state_before}`}.`,
    !isRemoved && !unit.analysed && "Its module could not be evaluated in full, so resources may be missing here.",
    unit.assumes.length > 0 && `Taken to be unchanged: ${unit.assumes.join(", ")}.`,
    unit.dependents.length > 0 && `Needed by ${unit.dependents.join(", ")}.`,
  ].filter((note) => note !== false);
  return (
    <section class="card" aria-label={path}>
      <h3>
        {isRemoved ? <span>{path}</span> : <UnitLink path={path} />}
        <Action name={unit.change} />
      </h3>
      {resources.length > 0 && (
        <div class="changes">
          <Some of={resources} step={12}>
            {([address, resource]) => <Resource key={address} address={address} resource={resource} />}
          </Some>
        </div>
      )}
      {variables.length > 0 && (
        <div class="changes">
          <Some of={variables} step={12}>
            {([name, variable]) => (
              <div key={name}>
                var.{name} <Transition {...variable} />
              </div>
            )}
          </Some>
        </div>
      )}
      {notes.length + unit.diagnostics.length > 0 && (
        <div class="inner">
          <Findings of={unit.diagnostics} />
          {notes.length > 0 && <p class="note">{notes.join(" ")}</p>}
        </div>
      )}
    </section>
  );
}

function Resource({ address, resource }: { address: string; resource: ResourceDiff }) {
  // One file can work through several arguments.
  const causes = [...new Map(resource.because.filter(isShown).map((cause) => [cause.name, cause])).values()];
  return (
    <div class="resource">
      <div class="rule">
        <strong>{address}</strong>
        <Action name={resource.action} />
      </div>
      <p class="note">
        <Prose text={resource.explanation} />
      </p>
      <p class="causes">
        <Some of={causes} step={8}>
          {causeOf}
        </Some>
      </p>
    </div>
  );
}

/** A file is a cause only if it was edited, and can be opened only if it is still there. */
function isShown({ kind, name }: Cause): boolean {
  return kind === "volatile" || (kind === "file" && oldSide.value.has(name) && content(name) !== null);
}

function causeOf({ kind, name }: Cause) {
  if (kind === "volatile") return <Badge tone="warning">{name} differs in every run</Badge>;
  return (
    <button class="link" onClick={() => showFile(name)}>
      {name}
    </button>
  );
}
