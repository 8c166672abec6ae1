import { findings } from "../engine/answers";
import { Badge, counted, Findings, Pending } from "./parts";

export function Problems() {
  const { answer, error } = findings.value;
  const all = answer?.diagnostics ?? [];
  const errors = all.filter(({ severity }) => severity === "error").length;
  return (
    <section class="problems" aria-label="Findings">
      <div class="bar">
        <h2>Findings</h2>
        <span class="tally" role="status">
          {errors > 0 && <Badge tone="error">{counted(errors, "error")}</Badge>}
          {all.length > errors && <Badge tone="warning">{counted(all.length - errors, "warning")}</Badge>}
          {answer && all.length === 0 && <Badge tone="good">none</Badge>}
        </span>
        {answer && <span class="aside">{counted(answer.unit_count, "unit")} checked</span>}
      </div>
      <div class="scroll">{error === undefined ? <Findings of={all} /> : <Pending error={error} />}</div>
    </section>
  );
}
