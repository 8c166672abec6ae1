import type { Diagnostic } from "gruntle";
import type { FunctionComponent } from "preact";

import { counted } from "../text";
import { Icon } from "./Icon";
import { PlaceLink, Prose, Some } from "./parts";

/** `Action` is drawn for each finding that proposes some text. */
export function Findings({ of, Action }: { of: Diagnostic[]; Action?: FunctionComponent<{ finding: Diagnostic }> }) {
  return (
    <div class="findings">
      <Some of={of} step={20}>
        {(finding, index) => (
          <div key={index} class={`finding ${finding.severity}`}>
            <Icon name={finding.severity} />
            <div>
              <p>
                <span class="unseen">{finding.severity}: </span>
                <Prose text={finding.message} />
              </p>
              <p class="about">
                <PlaceLink place={finding} /> <span>{finding.code}</span>
                {finding.units && finding.units.length > 1 && <span>{counted(finding.units.length, "unit")}</span>}
                {finding.suggestion && Action && <Action finding={finding} />}
              </p>
              {[...(finding.notes ?? []), finding.help].map(
                (note) =>
                  note && (
                    <p key={note} class="note">
                      <Prose text={note} />
                    </p>
                  ),
              )}
              {finding.suggestion && <pre>{finding.suggestion}</pre>}
            </div>
          </div>
        )}
      </Some>
    </div>
  );
}
