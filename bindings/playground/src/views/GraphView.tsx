// The dependency graph, from what runs first to what runs last.

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { counted } from "../text";
import { Findings } from "../ui/Findings";
import { NoUnits, Pending, Verdict } from "../ui/parts";
import { Drawing } from "./Drawing";
import { around } from "./layout";
import { currentUnit, UnitPicker } from "./UnitPicker";

/** More would be no picture. */
const MOST_NODES = 60;

export function GraphView() {
  const { answer, error } = useAnswer(() => ask("graph", {}));
  if (!answer) return <Pending error={error} />;
  const units = Object.keys(answer.units);
  const unit = currentUnit(units);
  if (unit === undefined) return <NoUnits />;
  const isLarge = units.length > MOST_NODES;
  const shown = isLarge ? [...around(answer, unit, MOST_NODES)] : units;
  const held = units.length - answer.groups.flat().length;
  return (
    <>
      {held > 0 ? (
        <Verdict tone="error" title={`A cycle holds up ${counted(held, "unit")}`} />
      ) : (
        <Verdict tone="plain" title={`${counted(units.length, "unit")} in ${counted(answer.groups.length, "step")}`}>
          {isLarge
            ? `Showing the ${shown.length} nearest to the chosen unit.`
            : "Arrows lead from a unit to those that need it. Those with the same number can run in parallel."}
        </Verdict>
      )}
      <Findings of={answer.diagnostics} />
      {isLarge && <UnitPicker units={units} />}
      <Drawing graph={answer} shown={shown} />
    </>
  );
}
