// How a plan would show what happens to a resource or a value.

import type { UnknownPart, Value } from "gruntle";

import { Badge, type Tone } from "../ui/parts";
import { Literal } from "../ui/values";

const TONES: Partial<Record<string, Tone>> = {
  added: "good",
  create: "good",
  change: "warning",
  changed: "warning",
  update: "warning",
  unknown: "warning",
  delete: "error",
  removed: "error",
  replace: "error",
};

export function Action({ name }: { name: string }) {
  return <Badge tone={TONES[name] ?? "plain"}>{name}</Badge>;
}

/** A side that is `undefined` is absent. */
interface Sides {
  before?: Value;
  after?: Value;
  before_unknowns?: UnknownPart[];
  after_unknowns?: UnknownPart[];
}

export function Transition({ before, after, before_unknowns, after_unknowns }: Sides) {
  return (
    <span class="transition">
      {before === undefined ? <em>absent</em> : <Literal value={before} unknowns={before_unknowns} />}{" "}
      <span class="to">→</span>{" "}
      {after === undefined ? <em>absent</em> : <Literal value={after} unknowns={after_unknowns} />}
    </span>
  );
}
