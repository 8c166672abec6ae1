// Small pieces that several views use.

import { useSignal } from "@preact/signals";
import type { Location } from "gruntle";
import type { ComponentChildren } from "preact";

import { type Jump, showPlace, showUnit } from "../state";
import { Icon, type IconName } from "./Icon";

export type Tone = "good" | "warning" | "error" | "plain" | "accent";

/** A message of the engine, in which backticks mark code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const TONE_ICONS: Partial<Record<Tone, IconName>> = { good: "check", warning: "warning", error: "error" };

/** What a view comes to, in a line. */
export function Verdict({ tone, title, children }: { tone: Tone; title: string; children?: ComponentChildren }) {
  const icon = TONE_ICONS[tone];
  return (
    <div class={`verdict ${tone}`} role="status">
      {icon && <Icon name={icon} />}
      <div>
        <strong>{title}</strong>
        {children && <p>{children}</p>}
      </div>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Stands in for an answer that has not come, or will not. */
export function Pending({ error }: { error?: string }) {
  if (error === undefined) return <div class="empty pending">Evaluating…</div>;
  return (
    <Verdict tone="error" title="There is no answer">
      {error}
    </Verdict>
  );
}

export function NoUnits() {
  return (
    <Empty title="There are no units here">
      A unit is a folder with a <code>terragrunt.hcl</code>, or with <code>.tf</code> files that name a backend.
    </Empty>
  );
}

export function PlaceLink({ place, ...jump }: { place?: Partial<Location> | null } & Jump) {
  if (place?.file === undefined) return null;
  return (
    <button class="link" onClick={() => showPlace(place, jump)}>
      {place.file}
      {place.line !== undefined && `:${place.line}`}
    </button>
  );
}

/** A path or an address, which wraps between its names. */
export function Path({ text }: { text: string }) {
  return (
    <>
      {text.split(/(?<=[/ ])(?!\/)/).map((name, index) => (
        <span key={index} class="name">
          {name}
        </span>
      ))}
    </>
  );
}

export function UnitLink({ path }: { path: string }) {
  return (
    <button class="link unit" aria-label={path} onClick={() => showUnit(path)}>
      <Path text={path} />
    </button>
  );
}

/** The first `step` items, and a button for more, so that a tree of any size draws quickly. */
export function Some<T>(props: {
  of: readonly T[];
  step?: number;
  children: (item: T, index: number) => ComponentChildren;
}) {
  const { of: items, step = 50, children: draw } = props;
  const shown = useSignal(step);
  return (
    <>
      {items.slice(0, shown.value).map(draw)}
      {items.length > shown.value && (
        <button class="more" onClick={() => (shown.value *= 4)}>
          Show more ({(items.length - shown.value).toLocaleString("en")} left)
        </button>
      )}
    </>
  );
}

export function NoMatch({ noun, filter }: { noun: string; filter: string }) {
  return (
    <p class="no-match" role="status">
      No {noun} matches “{filter}”.
    </p>
  );
}

export function Filter({ label, value, onInput }: { label: string; value: string; onInput: (text: string) => void }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}
