// One unit's resolved configuration.

import { useSignal } from "@preact/signals";
import type { RenderedUnit, Value } from "gruntle";
import { useMemo } from "preact/hooks";

import { useAnswer } from "../engine/answers";
import { ask, revision } from "../engine/client";
import { complain, showPlace } from "../state";
import { Findings } from "../ui/Findings";
import { Badge, Empty, NoUnits, Pending, Some } from "../ui/parts";
import { type Member, members, useLiteral } from "../ui/values";
import { useUnitOfOpenFile } from "./follow";
import { Provenance } from "./Provenance";
import { currentUnit, UnitPicker } from "./UnitPicker";

/** What people look for comes first. */
const FIRST = ["inputs", "variables", "terraform", "remote_state", "dependency", "locals"];

export function ConfigView() {
  const { answer: graph, error, revision: answered } = useAnswer(() => ask("graph", {}));
  const units = useMemo(() => graph && Object.keys(graph.units), [graph]);
  // A file that was just added may make a unit that the last answer lacks.
  useUnitOfOpenFile(answered === revision.value ? units : undefined);
  if (!units) return <Pending error={error} />;
  const unit = currentUnit(units);
  if (unit === undefined) return <NoUnits />;
  return (
    <>
      <UnitPicker units={units} />
      <Unit key={unit} unit={unit} />
    </>
  );
}

interface Context {
  unit: string;
  rendered: RenderedUnit;
  selected?: string;
  select: (path: string) => void;
}

function Unit({ unit }: { unit: string }) {
  const { answer, error } = useAnswer(() => ask("render", { unit }));
  const selected = useSignal<string>();
  const rendered = Object.values(answer?.units ?? {})[0];
  if (!rendered) return <Pending error={error} />;

  async function jump(path: string): Promise<void> {
    selected.value = path;
    const location = (await ask("explain", { unit, path })).values[0]?.location;
    if (location) showPlace(location, { keepsUnit: true, takesFocus: false });
  }

  const context = {
    unit,
    rendered,
    selected: selected.value,
    select: (path: string) => void jump(path).catch(complain),
  };
  const rank = (name: string) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  const sections = members("", rendered.config).filter((member) => isSet(member, rendered));
  sections.sort((a, b) => rank(a.path) - rank(b.path));
  return (
    <>
      <Findings of={rendered.diagnostics} />
      {sections.length === 0 && <Empty title="This unit sets no values" />}
      {sections.map((member) => (
        <details key={member.path} class="card" open={FIRST.includes(member.path)}>
          <summary>{member.name}</summary>
          <div class="values">
            <Members of={hasMembers(member.value) ? members(member.path, member.value) : [member]} {...context} />
          </div>
        </details>
      ))}
    </>
  );
}

function hasMembers(value: Value): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** Terragrunt lists every setting, most of them blank. Among a user's own values, a blank one is a value too. */
function isSet({ path, value }: Member, rendered: RenderedUnit): boolean {
  const isBlank = value === "" || (typeof value === "object" && !hasMembers(value));
  return (
    !isBlank || /^(inputs|locals|variables|outputs)[.[]/.test(path) || rendered.unknowns.some((it) => it.path === path)
  );
}

function Members({ of, ...context }: { of: Member[] } & Context) {
  return (
    <Some of={of.filter((member) => isSet(member, context.rendered))} step={100}>
      {(member) =>
        hasMembers(member.value) ? (
          <div key={member.path}>
            <div class="key">{member.name}</div>
            <div class="nested">
              <Members of={members(member.path, member.value)} {...context} />
            </div>
          </div>
        ) : (
          <Leaf key={member.path} {...member} {...context} />
        )
      }
    </Some>
  );
}

function Leaf({ name, path, value, unit, rendered, selected, select }: Member & Context) {
  const unknown = rendered.unknowns.find((part) => part.path === path);
  const { text, more } = useLiteral(value);
  const isMock = rendered.mocked.some((mock) => path.startsWith(mock) && /^$|^[.[]/.test(path.slice(mock.length)));
  return (
    <>
      <button class="leaf" title={path} aria-expanded={selected === path} onClick={() => select(path)}>
        <span class="key">{name}</span>
        <span class="equals">=</span>
        <span>
          {unknown ? <span class="unknown">{unknown.text ?? unknown.origin}</span> : text}{" "}
          {unknown && <Badge tone="warning">unknown</Badge>}
          {isMock && <Badge tone="plain">mock</Badge>}
        </span>
      </button>
      {more}
      {selected === path && <Provenance unit={unit} path={path} />}
    </>
  );
}
