import { useMemo } from "preact/hooks";

import { chooseUnit, chosenUnit } from "../state";

/** The unit that was last chosen, if it is still among `units`, or else the first. */
export function currentUnit(units: string[]): string | undefined {
  return units.find((path) => path === chosenUnit.value) ?? units[0];
}

export function UnitPicker({ units }: { units: string[] }) {
  return <Picker label="Unit" options={units} value={currentUnit(units)} onChange={chooseUnit} />;
}

/** An empty option stands for none. */
export function Picker(props: { label: string; options: string[]; value?: string; onChange: (value: string) => void }) {
  const { label, options, value, onChange } = props;
  const drawn = useMemo(
    () =>
      options.map((option) => (
        <option key={option} value={option}>
          {option === "." ? "(the top folder)" : option || "(none)"}
        </option>
      )),
    [options.join("\n")],
  );
  return (
    <label class="picker">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {drawn}
      </select>
    </label>
  );
}
