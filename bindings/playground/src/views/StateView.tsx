// Units on the left, state objects on the right. Lines that meet are a collision.

import { useSignal } from "@preact/signals";
import type { Certainty, StateAnswer, UnitState } from "gruntle";

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { complain, showPlace } from "../state";
import { Badge, counted, Filter, NoUnits, Path, Pending, Some, UnitLink, Verdict } from "../ui/parts";

interface Group {
  units: string[];
  state?: UnitState;
  certainty?: Certainty;
}

const MOST_UNITS = 8;

export function StateView() {
  const { answer, error } = useAnswer(() => ask("state", {}));
  const filter = useSignal("");
  if (!answer) return <Pending error={error} />;
  const groups = groupsOf(answer);
  if (groups.length === 0) return <NoUnits />;
  const matches = ({ units, state }: Group) => [...units, state?.address].some((text) => text?.includes(filter.value));
  return (
    <>
      <Summary answer={answer} />
      {(groups.length > 12 || filter.value) && (
        <Filter label="Find a unit or an address" value={filter.value} onInput={(text) => (filter.value = text)} />
      )}
      <div class="mappings">
        <div class="mapping heading">
          <span>Unit</span>
          <span />
          <span>State object</span>
        </div>
        <Some of={groups.filter(matches)}>{(group) => <Mapping key={group.units.join()} {...group} />}</Some>
      </div>
    </>
  );
}

/** Collisions first. */
function groupsOf({ units, collisions }: StateAnswer): Group[] {
  const colliding = new Set(collisions.flatMap((collision) => collision.units));
  const alone = Object.entries(units).filter(([path]) => !colliding.has(path));
  return [
    ...collisions.map((collision) => ({ ...collision, state: units[collision.units[0] ?? ""] })),
    ...alone.map(([path, state]) => ({ units: [path], state })),
  ];
}

function Summary({ answer: { units, collisions } }: { answer: StateAnswer }) {
  const unitsIn = (certainty: Certainty) =>
    new Set(collisions.flatMap((it) => (it.certainty === certainty ? it.units : []))).size;
  const [certain, possible, all] = [unitsIn("certain"), unitsIn("possible"), Object.values(units)];
  const unresolved = all.filter(({ address }) => address === null).length;
  if (certain > 0) {
    return (
      <Verdict tone="error" title={`${counted(certain, "unit")} share state`}>
        Applying one destroys what the others made.
      </Verdict>
    );
  }
  if (possible > 0) {
    return (
      <Verdict tone="warning" title={`${counted(possible, "unit")} may share state`}>
        The objects have one name, and the files do not prove that their stores differ.
      </Verdict>
    );
  }
  if (unresolved > 0) {
    return (
      <Verdict tone="warning" title={`${counted(unresolved, "unit")} without an address`}>
        No collision was found among the rest.
      </Verdict>
    );
  }
  return (
    <Verdict
      tone="good"
      title={all.some(({ id }) => id === null) ? "No collision was found" : "Every unit has a state object of its own"}
    />
  );
}

async function showKey(unit: string): Promise<void> {
  const location = (await ask("explain", { unit, path: "state" })).values[0]?.location;
  if (location) showPlace(location);
}

function Mapping({ units, state, certainty }: Group) {
  const shown = units.length > MOST_UNITS ? units.slice(0, MOST_UNITS - 1) : units;
  const rows = Math.min(units.length, MOST_UNITS);
  const [first = ""] = units;
  const fault = state?.diagnostics.find(({ severity }) => severity === "error") ?? state?.diagnostics[0];
  return (
    <div class={`mapping ${certainty ?? ""}`}>
      <div class="units">
        {shown.map((path) => (
          <UnitLink key={path} path={path} />
        ))}
        {shown.length < units.length && <span class="unit">and {units.length - shown.length} more</span>}
      </div>
      <div class="wires">
        <svg viewBox={`0 0 2 ${rows * 2}`} preserveAspectRatio="none" aria-hidden="true">
          {Array.from({ length: rows }, (_, row) => (
            <path key={row} d={`M0 ${row * 2 + 1}C1.2 ${row * 2 + 1} .8 ${rows} 2 ${rows}`} />
          ))}
        </svg>
      </div>
      {state?.address ? (
        <button class="object" title="Show the line that names it" onClick={() => void showKey(first).catch(complain)}>
          <span class="tags">
            {certainty && <Badge tone="plain">{state.backend}</Badge>}
            {certainty === "certain" && <Badge tone="error">collision</Badge>}
            {certainty === "possible" && <Badge tone="warning">possible collision</Badge>}
            {state.id === null && <Badge tone="warning">partly unknown</Badge>}
          </span>
          <span class="address">
            <Path text={state.address} />
          </span>
        </button>
      ) : (
        <button class="object none" onClick={() => showPlace(fault ?? {})}>
          {fault?.message ?? "The files do not name a backend."}
        </button>
      )}
    </div>
  );
}
