import { useSignal } from "@preact/signals";
import type { Diagnostic } from "gruntle";
import { useMemo } from "preact/hooks";

import { fixFor } from "../editor/fixes";
import { findings } from "../engine/answers";
import { revision } from "../engine/client";
import { attempt, showPlace } from "../state";
import { counted } from "../text";
import { perform } from "../workspace/actions";
import { content, paths } from "../workspace/files";
import { Findings } from "./Findings";
import { Icon } from "./Icon";
import { Badge, Pending } from "./parts";

export function Problems() {
  const isOpen = useSignal(true);
  const { answer, error } = findings.value;
  // That an empty tree has no units is no news.
  const all = (paths.value.length > 0 && answer?.diagnostics) || [];
  const errors = all.filter(({ severity }) => severity === "error").length;
  return (
    <section class="problems" aria-label="Findings">
      <div class="bar">
        <h2>
          <button aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
            <Icon name="chevron" /> Findings
          </button>
        </h2>
        <span class="tally" role="status">
          {errors > 0 && <Badge tone="error">{counted(errors, "error")}</Badge>}
          {all.length > errors && <Badge tone="warning">{counted(all.length - errors, "warning")}</Badge>}
          {answer && all.length === 0 && <Badge tone="good">none</Badge>}
        </span>
        {answer && (
          <span class="aside" title={answer.coverage.summary}>
            {counted(answer.unit_count, "unit")} checked
            {answer.coverage.partial > 0 && `, ${answer.coverage.partial.toLocaleString("en")} in part`}
          </span>
        )}
        {!answer && error === undefined && <span class="aside pending">Evaluating…</span>}
      </div>
      <div class="scroll" hidden={!isOpen.value}>
        {error === undefined ? <Findings of={all} Action={FixButton} /> : <Pending error={error} />}
      </div>
    </section>
  );
}

function FixButton({ finding }: { finding: Diagnostic }) {
  // A finding's place holds only for the text that was checked.
  const isCurrent = findings.value.revision === revision.value;
  const fix = useMemo(() => fixFor(finding, content), [finding]);
  if (!fix) return null;

  const apply = () => {
    perform(`Applied the fix to ${fix.file}`, new Map([[fix.file, fix.text]]));
    showPlace({ file: fix.file, line: fix.line });
  };
  return (
    <button class="button small" aria-disabled={!isCurrent} onClick={() => isCurrent && attempt(apply)}>
      {fix.title}
    </button>
  );
}
