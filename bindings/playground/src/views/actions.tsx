// How a plan would show what happens to a resource or a value.

import type { Value } from "gruntle";

import { Badge, Literal, type Tone } from "../ui/parts";

const TONES: Partial<Record<string, Tone>> = {
  added: "good",
  create: "good",
  change: "warning",
  changed: "warning",
  update: "warning",
  delete: "error",
  removed: "error",
  replace: "error",
};

export function Action({ name }: { name: string }) {
  return <Badge tone={TONES[name] ?? "plain"}>{name}</Badge>;
}

/** `undefined` stands for a side that is absent. */
export function Transition({ before, after }: { before?: Value; after?: Value }) {
  return (
    <span class="transition">
      {before === undefined ? <em>absent</em> : <Literal value={before} />} <span class="to">→</span>{" "}
      {after === undefined ? <em>absent</em> : <Literal value={after} />}
    </span>
  );
}
