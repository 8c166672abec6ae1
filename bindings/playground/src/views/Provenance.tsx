import type { ExplainedValue } from "gruntle";

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { PlaceLink } from "../ui/parts";
import { Literal } from "../ui/values";

/** Where one value was set, what it was made from, and what it overrode. */
export function Provenance({ unit, path }: { unit: string; path: string }) {
  const { answer } = useAnswer(() => ask("explain", { unit, path }), [unit, path]);
  return answer ? <Story story={answer.values[0]} /> : null;
}

export function Story({ story }: { story?: ExplainedValue }) {
  return (
    <dl class="provenance">
      <dt>Set at</dt>
      <dd>{story?.location ? <PlaceLink place={story.location} keepsUnit /> : "no line of these files"}</dd>
      {story?.uses.map(({ expression, value, location }) => (
        <>
          <dt>Uses</dt>
          <dd>
            <code>{expression}</code> {value !== null && <Literal value={value} />}{" "}
            <PlaceLink place={location} keepsUnit />
          </dd>
        </>
      ))}
      {story?.through.map((location) => (
        <>
          <dt>Through</dt>
          <dd>
            <PlaceLink place={location} keepsUnit />
          </dd>
        </>
      ))}
      {story?.overrides.map(({ value, location }) => (
        <>
          <dt>Overrides</dt>
          <dd>
            <s>{value === null ? "null or unknown" : <Literal value={value} />}</s>{" "}
            <PlaceLink place={location} keepsUnit />
          </dd>
        </>
      ))}
    </dl>
  );
}
