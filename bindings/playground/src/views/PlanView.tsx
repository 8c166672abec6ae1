// A plan beside its ignore rules.

import { batch } from "@preact/signals";
import type { IgnoreAnswer, PlannedResource, Remainder } from "gruntle";

import { PROJECT_FILE } from "../editor/fixes";
import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { chosenPlan, planUnit, showPlace } from "../state";
import { counted } from "../text";
import { Findings } from "../ui/Findings";
import { Empty, Pending, Prose, Some, Verdict } from "../ui/parts";
import { content, edits, paths, write } from "../workspace/files";
import { folderAround } from "../workspace/tree";
import { Outputs, Resource, Rules } from "./PlanCards";
import { Picker } from "./UnitPicker";

const FIRST_RULES = '# ignore "aws_vpc.*" {\n#   changes = [tags["kubernetes.io/*"]]\n# }\n';

function isPlan(path: string): boolean {
  const text = path.endsWith(".json") && content(path);
  return (
    /(^|[/.])(tf)?plan(\.json)?$/.test(path) ||
    (typeof text === "string" && text.slice(0, 200).includes('"format_version"'))
  );
}

export function PlanView() {
  const { answer: graph, error } = useAnswer(() => ask("graph", {}));
  // Pasting can make a file a plan.
  const plans = [...new Set([...edits.value.keys(), ...paths.value])]
    .filter((path) => content(path) !== null && isPlan(path))
    .sort();
  const plan = plans.find((path) => path === chosenPlan.value) ?? plans[0];
  if (plan === undefined) {
    return (
      <Empty title="There is no plan among these files">
        Run <code>tofu show -json PLAN &gt; plan.json</code> and drop that file here, or open the example{" "}
        <a href="#example=foreign-tags">foreign-tags</a>.
      </Empty>
    );
  }
  if (!graph) return <Pending error={error} />;

  // A plan does not say where it was made, so its place in the tree is the best guess.
  const units = Object.keys(graph.units);
  const likely = folderAround(plan, units) ?? (units.length === 1 ? units[0] : undefined);
  const unit = ["", ...units].find((path) => path === planUnit.value) ?? likely;
  return (
    <>
      <div class="toolbar">
        <Picker label="Plan" options={plans} value={plan} onChange={choosePlan} />
        <button class="button" onClick={editRules}>
          Edit rules
        </button>
      </div>
      {units.length > 0 && (
        <Picker
          label="Made in"
          options={["", ...units]}
          value={unit ?? ""}
          onChange={(path) => (planUnit.value = path)}
        />
      )}
      {units.length > 0 && !unit && (
        <Verdict tone="warning" title="Choose the unit that this plan was made in">
          Until then, rules for particular units and the rules of its module and providers are left out.
        </Verdict>
      )}
      <Plan key={`${plan}//${unit ?? ""}`} file={plan} unit={unit || null} />
    </>
  );
}

function choosePlan(path: string): void {
  batch(() => {
    chosenPlan.value = path;
    planUnit.value = undefined;
  });
}

function editRules(): void {
  if (content(PROJECT_FILE) === null) write(new Map([[PROJECT_FILE, FIRST_RULES]]));
  showPlace({ file: PROJECT_FILE });
}

function Plan({ file, unit }: { file: string; unit: string | null }) {
  const { answer, error } = useAnswer(() => ask("ignore", { plan_file: file, module: unit }));
  if (!answer) return <Pending error={error} />;
  // Where only an override cannot be written, the rest of the answer holds.
  const isSpoilt = answer.diagnostics.some(({ severity, code }) => severity === "error" && code !== "override-blocked");
  if (isSpoilt) return <Findings of={answer.diagnostics} />;
  const { rules } = answer;
  const [resources, drift] = [answer.resources, answer.drift].map((all) =>
    Object.entries(all).filter(([, it]) => it.planned !== "no-op" || it.importing || it.moved_from),
  );
  const outputs = Object.entries(answer.outputs).filter(([, action]) => action !== "no-op");
  const cards = (list: [string, PlannedResource][] = []) => (
    <Some of={list} step={20}>
      {([address, resource]) => <Resource key={address} {...{ address, resource, rules }} />}
    </Some>
  );
  return (
    <>
      <Summary answer={answer} outputs={outputs.length} />
      <Findings of={answer.diagnostics} />
      {cards(resources)}
      {outputs.length > 0 && <Outputs outputs={outputs} />}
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

/** Those that no card shows. */
const REMAINDERS: Partial<Record<Remainder, string>> = {
  invocations: "It invokes actions.",
  deferred: "It defers changes to a later plan.",
  reverted: "Apply reverts an ignored value that no override can keep.",
  estimated: "Only a new plan can prove what is left.",
  override: "An override hides more than the rules ask.",
};

function Summary({ answer, outputs }: { answer: IgnoreAnswer; outputs: number }) {
  const resources = Object.values(answer.resources);
  const ignored = resources.reduce((sum, resource) => sum + resource.ignored.length, 0);
  const left = resources.filter(({ action }) => action !== "no-op").length;
  let title = "Nothing remains of this plan";
  if (left > 0) title = `${counted(left, "resource")} would still change`;
  else if (answer.changed_by.some((why) => why !== "outputs")) title = "Something remains of this plan";
  else if (outputs > 0) title = `Only ${counted(outputs, "output")} would change`;
  return (
    <Verdict tone={answer.changed || outputs > 0 ? "warning" : "good"} title={title}>
      The rules ignore {counted(ignored, "change")}. {answer.changed_by.map((why) => REMAINDERS[why]).join(" ")}
    </Verdict>
  );
}
