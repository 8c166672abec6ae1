import { useMemo } from "preact/hooks";

import { chosenUnit } from "../state";

/** The unit that was last chosen, if it is still among `units`, or else the first. */
export function currentUnit(units: string[]): string | undefined {
  return units.find((path) => path === chosenUnit.value) ?? units[0];
}

export function UnitPicker({ units }: { units: string[] }) {
  const options = useMemo(
    () =>
      units.map((path) => (
        <option key={path} value={path}>
          {path}
        </option>
      )),
    [units.join("\n")],
  );
  return (
    <label class="picker">
      <span>Unit</span>
      <select value={currentUnit(units)} onChange={(event) => (chosenUnit.value = event.currentTarget.value)}>
        {options}
      </select>
    </label>
  );
}
