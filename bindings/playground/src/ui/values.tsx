// Values of the engine, as text.

import { useSignal } from "@preact/signals";
import { stringifyJson, type UnknownPart, type Value } from "gruntle";
import type { ComponentChildren } from "preact";

export interface Member {
  name: string;
  /** As the engine spells it. */
  path: string;
  value: Value;
}

export function members(path: string, value: Value): Member[] {
  if (Array.isArray(value)) return value.map((item, at) => ({ name: `[${at}]`, path: `${path}[${at}]`, value: item }));
  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).map(([name, member]) => {
    const quoted = `[${JSON.stringify(name).replace(/([$%])\{/g, "$1$1{")}]`;
    return { name, path: path + (/^[a-z_][\w-]*$/i.test(name) ? `${path && "."}${name}` : quoted), value: member };
  });
}

/** An unknown is null in an answer. This spells it by what it comes from. */
function spell(value: Value, path: string, unknowns: Map<string, UnknownPart>): string {
  const unknown = unknowns.get(path);
  if (unknown?.kind === "volatile" && !unknown.text) return "(known after apply)";
  if (unknown) return `(unknown: ${unknown.text ?? unknown.origin})`;
  if (unknowns.size === 0 || typeof value !== "object" || value === null) return stringifyJson(value);
  const parts = members(path, value).map((member) => {
    const text = spell(member.value, member.path, unknowns);
    return Array.isArray(value) ? text : `${JSON.stringify(member.name)}:${text}`;
  });
  return Array.isArray(value) ? `[${parts.join()}]` : `{${parts.join()}}`;
}

const LONGEST_VALUE = 400;

/** A value's text, cut if it is long, and then a button that shows the rest. */
export function useLiteral(
  value: Value,
  unknowns: UnknownPart[] = [],
): { text: ComponentChildren; more: ComponentChildren } {
  const isWhole = useSignal(false);
  const byPath = new Map(unknowns.map((part) => [part.path, part]));
  const whole = spell(value, "", byPath);
  const isLong = whole.length > LONGEST_VALUE;
  const kind = typeof value === "string" ? "string" : typeof value === "object" && value !== null ? "" : "number";
  return {
    text: (
      <span class={`literal ${byPath.has("") ? "unknown" : kind}`}>
        {isLong && !isWhole.value ? `${whole.slice(0, LONGEST_VALUE)}…` : whole}
      </span>
    ),
    more: isLong && (
      <button class="link expand" onClick={() => (isWhole.value = !isWhole.value)}>
        {isWhole.value ? "Show less" : `Show all ${whole.length.toLocaleString("en")} characters`}
      </button>
    ),
  };
}

/** The paths of `unknowns` start at the value. */
export function Literal({ value, unknowns }: { value: Value; unknowns?: UnknownPart[] }) {
  const { text, more } = useLiteral(value, unknowns);
  return (
    <>
      {text}
      {more}
    </>
  );
}
