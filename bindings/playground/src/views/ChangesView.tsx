// What the edits made since loading would touch and replace, and why.

import type { DiffAnswer, ResourceDiff, UnitDiff } from "gruntle";

import { useAnswer } from "../engine/answers";
import { send } from "../engine/client";
import { counted, listed } from "../text";
import { Findings } from "../ui/Findings";
import { Pending, Prose, Some, Verdict } from "../ui/parts";
import { oldSide } from "../workspace/files";
import { UnitCard } from "./ChangeCards";

export function ChangesView() {
  const { answer, error } = useAnswer(() => send("changes"));
  if (!answer) return <Pending error={error} />;
  const { coverage, unread_files, missing_packs = [] } = answer;
  // Those that destroy come first, and a cause before its effects.
  const destroys = (unit: UnitDiff) => Number(destroyed(unit).length > 0);
  const units = inOrderOfApplying(answer.units).sort(([, a], [, b]) => destroys(b) - destroys(a));
  return (
    <>
      <Summary answer={answer} />
      {missing_packs.length > 0 && (
        <Verdict tone="warning" title={`What is known of ${listed(missing_packs)} could not be fetched`}>
          Until it is, a change to a resource of theirs may or may not replace it, and its values are masked. The next
          edit tries again.
        </Verdict>
      )}
      <Findings of={answer.diagnostics} />
      <Some of={units} step={20}>
        {([path, unit]) => <UnitCard key={path} path={path} unit={unit} />}
      </Some>
      {unread_files.length > 0 && <p class="note">No unit reads {listed(unread_files)}.</p>}
      {coverage.partial > 0 && (
        <p class="note">
          <Prose text={coverage.summary} />
        </p>
      )}
    </>
  );
}

function inOrderOfApplying(units: Record<string, UnitDiff>): [string, UnitDiff][] {
  const [left, lastFirst] = [new Map(Object.entries(units)), [] as [string, UnitDiff][]];
  const visit = (path: string) => {
    const unit = left.get(path);
    if (!unit) return;
    left.delete(path);
    unit.dependents.toReversed().forEach(visit);
    lastFirst.push([path, unit]);
  };
  Object.keys(units).reverse().forEach(visit);
  return lastFirst.reverse();
}

function destroyed({ resources }: UnitDiff): ResourceDiff[] {
  return Object.values(resources).filter(({ action }) => action === "replace" || action === "delete");
}

function Summary({ answer: { units, unchanged_count, diagnostics } }: { answer: DiffAnswer }) {
  const [all, edited] = [Object.values(units), oldSide.value.size];
  if (all.length === 0) {
    if (edited === 0) {
      return (
        <Verdict tone="plain" title="No edits yet">
          Change any file, and this shows what the next apply would replace, and why.
        </Verdict>
      );
    }
    return diagnostics.some(({ severity }) => severity === "error") ? (
      <Verdict tone="warning" title="Not everything could be compared" />
    ) : (
      <Verdict tone="good" title="Your edits change nothing">
        Every unit evaluates to what it did.
      </Verdict>
    );
  }

  const unknown = all.filter(({ change }) => change === "unknown").length;
  const [touched, lost] = [all.length - unknown, all.flatMap(destroyed)];
  const fate = lost.some(({ action }) => action === "delete") ? "replaced or deleted" : "replaced";
  let title = `${counted(unknown, "unit")} could not be compared`;
  if (lost.length > 0) title = `${counted(lost.length, "resource")} would be ${fate}`;
  else if (touched > 0) title = `${counted(touched, "unit")} would change`;
  const tally = [
    `${counted(touched, "unit")} touched`,
    ...(unknown > 0 ? [`${unknown.toLocaleString("en")} unknown`] : []),
    `${unchanged_count.toLocaleString("en")} unchanged`,
  ];
  return (
    <Verdict tone={lost.length > 0 ? "error" : "warning"} title={title}>
      {edited > 0 ? `With ${counted(edited, "file")} edited` : "Even with no edits"}: {tally.join(", ")}.
    </Verdict>
  );
}
