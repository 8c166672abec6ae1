// The resources, outputs and rules of a plan.

import type { IgnoreRule, OnApply, PlanAction, PlannedResource, ValueChange } from "gruntle";
import type { ComponentChildren } from "preact";

import { Badge, PlaceLink, Prose, Some, type Tone } from "../ui/parts";
import { Action, Transition } from "./actions";

const ON_APPLY: Record<OnApply, [Tone, string]> = {
  kept: ["good", "kept on apply"],
  "kept-with-override": ["accent", "kept with an override"],
  reverted: ["error", "still reverted"],
};

export function Resource({
  address,
  resource,
  rules,
}: {
  address: string;
  resource: PlannedResource;
  rules: IgnoreRule[];
}) {
  const { action, planned, remaining, ignored } = resource;
  return (
    <section class="card" aria-label={address}>
      <h3>
        <span>{address}</span>
        {resource.importing && <Badge tone="accent">import</Badge>}
        {resource.moved_from && <Badge tone="accent">moved</Badge>}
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

export function Outputs({ outputs }: { outputs: [name: string, action: PlanAction][] }) {
  return (
    <section class="card" aria-label="Outputs">
      <h3>Outputs</h3>
      <div class="changes">
        <Some of={outputs}>
          {([name, action]) => (
            <div key={name} class="rule">
              <span>{name}</span>
              <Action name={action} />
            </div>
          )}
        </Some>
      </div>
    </section>
  );
}

export function Rules({ rules }: { rules: IgnoreRule[] }) {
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
