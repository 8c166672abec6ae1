// A plan beside its ignore rules.

import { useSignal } from "@preact/signals";
import type { IgnoreAnswer, IgnoreRule, OnApply, PlannedResource, ValueChange } from "gruntle";
import type { ComponentChildren } from "preact";

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { showPlace } from "../state";
import { Badge, counted, Empty, Findings, Pending, PlaceLink, Prose, Some, type Tone, Verdict } from "../ui/parts";
import { content, edits, paths, write } from "../workspace/files";
import { Action, Transition } from "./actions";

const RULES_FILE = "gruntle.hcl";
const FIRST_RULES = '# ignore "aws_vpc.*" {\n#   changes = [tags["kubernetes.io/*"]]\n# }\n';

const ON_APPLY: Record<OnApply, [Tone, string]> = {
  kept: ["good", "kept on apply"],
  "kept-with-override": ["accent", "kept with an override"],
  reverted: ["error", "still reverted"],
};

function isPlan(path: string): boolean {
  const text = path.endsWith(".json") && content(path);
  return (
    /(^|[/.])(tf)?plan(\.json)?$/.test(path) ||
    (typeof text === "string" && text.slice(0, 200).includes('"format_version"'))
  );
}

export function PlanView() {
  const chosen = useSignal<string>();
  // Pasting can make a file a plan.
  const plans = [...new Set([...edits.value.keys(), ...paths.value])]
    .filter((path) => content(path) !== undefined && isPlan(path))
    .sort();
  const plan = plans.find((path) => path === chosen.value) ?? plans[0];
  if (plan === undefined) {
    return (
      <Empty title="There is no plan among these files">
        Run <code>tofu show -json PLAN &gt; plan.json</code> and drop that file here, or open the example{" "}
        <a href="#example=foreign-tags">foreign-tags</a>.
      </Empty>
    );
  }
  return (
    <>
      <div class="toolbar">
        <label class="picker">
          <span>Plan</span>
          <select value={plan} onChange={(event) => (chosen.value = event.currentTarget.value)}>
            {plans.map((path) => (
              <option key={path} value={path}>
                {path}
              </option>
            ))}
          </select>
        </label>
        <button class="button" onClick={editRules}>
          Edit rules
        </button>
      </div>
      <Plan key={plan} file={plan} />
    </>
  );
}

function editRules(): void {
  if (content(RULES_FILE) === undefined) write(RULES_FILE, FIRST_RULES);
  showPlace({ file: RULES_FILE });
}

function Plan({ file }: { file: string }) {
  const { answer, error } = useAnswer(() => ask("ignore", { plan_file: file }));
  if (!answer) return <Pending error={error} />;
  if (answer.diagnostics.some(({ severity }) => severity === "error")) return <Findings of={answer.diagnostics} />;
  const { rules } = answer;
  const [resources, drift] = [answer.resources, answer.drift].map((all) =>
    Object.entries(all).filter(([, it]) => it.planned !== "no-op"),
  );
  const cards = (list: [string, PlannedResource][] = []) => (
    <Some of={list} step={20}>
      {([address, resource]) => <Resource key={address} {...{ address, resource, rules }} />}
    </Some>
  );
  return (
    <>
      <Summary answer={answer} />
      <Findings of={answer.diagnostics} />
      {cards(resources)}
      {rules.length > 0 && <Rules rules={rules} />}
      {answer.overrides.map(
        ({ file, text }) =>
          text !== null && (
            <details key={file} class="card">
              <summary>
                {file} <span class="aside">makes the real tool keep these values</span>
              </summary>
              <pre>{text}</pre>
            </details>
          ),
      )}
      {answer.advice.map(({ message, suggestion }) => (
        <details key={message + suggestion} class="card advice">
          <summary>
            <span>
              <Prose text={message} />
            </span>
          </summary>
          <pre>{suggestion}</pre>
        </details>
      ))}
      {!!drift?.length && (
        <details class="card advice">
          <summary>Changed outside the tool: {counted(drift.length, "resource")}</summary>
          <div class="inner">{cards(drift)}</div>
        </details>
      )}
    </>
  );
}

function Summary({ answer }: { answer: IgnoreAnswer }) {
  const resources = Object.values(answer.resources);
  const ignored = resources.reduce((sum, resource) => sum + resource.ignored.length, 0);
  const left = resources.filter(({ action }) => action !== "no-op").length;
  const title = !answer.changed
    ? "Nothing remains of this plan"
    : left > 0
      ? `${counted(left, "resource")} would still change`
      : "Something remains of this plan";
  return (
    <Verdict tone={answer.changed ? "warning" : "good"} title={title}>
      The rules ignore {counted(ignored, "change")}.
    </Verdict>
  );
}

function Resource({ address, resource, rules }: { address: string; resource: PlannedResource; rules: IgnoreRule[] }) {
  const { action, planned, remaining, ignored } = resource;
  return (
    <section class="card" aria-label={address}>
      <h3>
        <span>{address}</span>
        {planned !== action && <s>{planned}</s>}
        <Action name={action} />
      </h3>
      {remaining.length > 0 && (
        <div class="changes" role="group" aria-label="Remains">
          <h4>Remains</h4>
          <Some of={remaining} step={12}>
            {(change, index) => (
              <Change key={index} change={change}>
                {change.forces_replacement && <Badge tone="error">forces replacement</Badge>}
              </Change>
            )}
          </Some>
        </div>
      )}
      {ignored.length > 0 && (
        <div class="changes ignored" role="group" aria-label="Ignored">
          <h4>Ignored</h4>
          <Some of={ignored} step={12}>
            {(change, index) => (
              <Change key={index} change={change}>
                {change.apply && <Badge tone={ON_APPLY[change.apply][0]}>{ON_APPLY[change.apply][1]}</Badge>}{" "}
                <PlaceLink place={rules[change.rule]} />
                {change.note && (
                  <p class="note">
                    <Prose text={change.note} />
                  </p>
                )}
              </Change>
            )}
          </Some>
        </div>
      )}
    </section>
  );
}

function Change({
  change: { path, kind, before, after },
  children,
}: {
  change: ValueChange;
  children: ComponentChildren;
}) {
  return (
    <div class={`change ${kind}`}>
      <span class="sign">{{ add: "+", remove: "−", change: "~", form: "~" }[kind]}</span>
      <div>
        <div class="key">{path}</div>
        <Transition before={kind === "add" ? undefined : before} after={kind === "remove" ? undefined : after} />{" "}
        {children}
      </div>
    </div>
  );
}

function Rules({ rules }: { rules: IgnoreRule[] }) {
  return (
    <section class="card" aria-label="Rules">
      <h3>Rules</h3>
      <div class="changes">
        <Some of={rules}>
          {(rule, index) => (
            <div key={index} class="rule">
              <span>
                <span class="comment">{rule.resource}</span> {rule.path} <PlaceLink place={rule} />
              </span>
              <Badge tone={rule.ignored > 0 ? "accent" : "plain"}>{rule.ignored} ignored</Badge>
            </div>
          )}
        </Some>
      </div>
    </section>
  );
}
