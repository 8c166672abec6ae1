// Units on the left, state objects on the right. Lines that meet are a collision.

import { useSignal } from "@preact/signals";
import type { Certainty, StateAnswer, UnitState } from "gruntle";

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { complain, showPlace } from "../state";
import { counted, passes } from "../text";
import { Badge, Filter, NoMatch, NoUnits, Path, Pending, Some, UnitLink, Verdict } from "../ui/parts";

/** One that gruntle.hcl allows is no fault. */
type Collision = Certainty | "allowed";

interface Group {
  units: string[];
  state?: UnitState;
  collision?: Collision;
}

const FIRST_UNITS = 8;
const CODES: Record<Certainty, string> = { certain: "state-collision", possible: "state-possible-collision" };

export function StateView() {
  const { answer, error } = useAnswer(() => ask("state", {}));
  const filter = useSignal("");
  if (!answer) return <Pending error={error} />;
  const groups = groupsOf(answer);
  if (groups.length === 0) return <NoUnits />;
  const shown = groups.filter(({ units, state }) =>
    [...units, state?.address ?? ""].some((text) => passes(text, filter.value)),
  );
  return (
    <>
      <Summary groups={groups} all={Object.values(answer.units)} />
      {(groups.length > 12 || filter.value) && (
        <Filter label="Find a unit or an address" value={filter.value} onInput={(text) => (filter.value = text)} />
      )}
      {shown.length === 0 && <NoMatch noun="unit or address" filter={filter.value} />}
      <div class="mappings" hidden={shown.length === 0}>
        <div class="mapping heading">
          <span>Unit</span>
          <span />
          <span>State object</span>
        </div>
        <Some of={shown}>{(group) => <Mapping key={group.units.join()} {...group} />}</Some>
      </div>
    </>
  );
}

/** Collisions first, and the allowed ones last among them. */
function groupsOf({ units, collisions, diagnostics }: StateAnswer): Group[] {
  const colliding = new Set(collisions.flatMap((collision) => collision.units));
  const alone = Object.entries(units).filter(([path]) => !colliding.has(path));
  // Each collision that is not allowed has a finding that names all its units.
  const findings = diagnostics.map(({ code, units }) => ({ code, units: new Set(units) }));
  const shared = collisions.map(({ units: members, certainty }): Group => {
    const isFound = findings.some((it) => it.code === CODES[certainty] && members.every((unit) => it.units.has(unit)));
    return { units: members, state: units[members[0] ?? ""], collision: isFound ? certainty : "allowed" };
  });
  shared.sort((a, b) => Number(a.collision === "allowed") - Number(b.collision === "allowed"));
  return [...shared, ...alone.map(([path, state]) => ({ units: [path], state }))];
}

function Summary({ groups, all }: { groups: Group[]; all: UnitState[] }) {
  const unitsIn = (kind: Collision) => new Set(groups.flatMap((it) => (it.collision === kind ? it.units : []))).size;
  const [certain, possible, allowed] = [unitsIn("certain"), unitsIn("possible"), unitsIn("allowed")];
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
  if (allowed > 0) {
    return (
      <Verdict tone="good" title="Every collision is allowed">
        gruntle.hcl lets {counted(allowed, "unit")} share state.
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

function Mapping({ units, state, collision }: Group) {
  const most = useSignal(FIRST_UNITS);
  // The button for the rest takes a row too.
  const shown = units.length > most.value ? units.slice(0, most.value - 1) : units;
  const rows = Math.min(units.length, most.value);
  const [first = ""] = units;
  const fault = state?.diagnostics.find(({ severity }) => severity === "error") ?? state?.diagnostics[0];
  return (
    <div class={`mapping ${collision ?? ""}`}>
      <div class="units">
        {shown.map((path) => (
          <UnitLink key={path} path={path} />
        ))}
        {shown.length < units.length && (
          <button class="unit more" onClick={() => (most.value *= 16)}>
            Show more ({(units.length - shown.length).toLocaleString("en")} left)
          </button>
        )}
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
            {collision && <Badge tone="plain">{state.backend}</Badge>}
            {collision === "allowed" && <Badge tone="good">allowed</Badge>}
            {collision === "certain" && <Badge tone="error">collision</Badge>}
            {collision === "possible" && <Badge tone="warning">possible collision</Badge>}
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
