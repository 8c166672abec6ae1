// What a change does to one unit and its resources.

import type { ArgumentDiff, BlindSpot, Cause, ResourceDiff, UnitDiff } from "gruntle";

import { showFile } from "../state";
import { Findings } from "../ui/Findings";
import { Badge, PlaceLink, Prose, Some, UnitLink } from "../ui/parts";
import { content, oldSide } from "../workspace/files";
import { Action, Transition } from "./actions";

export function UnitCard({ path, unit }: { path: string; unit: UnitDiff }) {
  const [resources, variables] = [Object.entries(unit.resources), Object.entries(unit.variables)];
  const notes = notesOn(unit);
  return (
    <section class="card" aria-label={path}>
      <h3>
        {unit.change === "removed" ? <span>{path}</span> : <UnitLink path={path} />}
        <Action name={unit.change} />
      </h3>
      {resources.length > 0 && (
        <div class="changes">
          <Some of={resources} step={12}>
            {([address, resource]) => <Resource key={address} address={address} resource={resource} />}
          </Some>
        </div>
      )}
      {variables.length > 0 && (
        <div class="changes">
          <Some of={variables} step={12}>
            {([name, variable]) => (
              <div key={name}>
                var.{name} <Transition {...variable} />
              </div>
            )}
          </Some>
        </div>
      )}
      {unit.blind_spots.length > 0 && (
        <div class="changes" role="group" aria-label="Not seen">
          <h4>Not seen</h4>
          <Some of={unit.blind_spots} step={6}>
            {(spot, index) => <Unseen key={index} spot={spot} />}
          </Some>
        </div>
      )}
      {notes.length + unit.diagnostics.length > 0 && (
        <div class="inner">
          <Findings of={unit.diagnostics} />
          {notes.length > 0 && <p class="note">{notes.join(" ")}</p>}
        </div>
      )}
    </section>
  );
}

function notesOn(unit: UnitDiff): string[] {
  const isRemoved = unit.change === "removed";
  const packs = Object.entries(unit.providers).map(
    ([source, { version, locked }]) =>
      `${source} ${version}${locked !== null && locked !== version ? `, though the unit locks ${locked}` : ""}`,
  );
  return [
    unit.moved_from !== null && `It continues ${unit.moved_from}.`,
    unit.settings.length > 0 && `Differs in ${unit.settings.join(", ")}.`,
    isRemoved &&
      `Nothing destroys what it made${unit.state_before === null ? "" : `, whose state is ${unit.state_before}`}.`,
    !isRemoved && !unit.analysed && "Its module could not be evaluated in full, so resources may be missing here.",
    unit.assumes.length > 0 && `Taken to be unchanged: ${unit.assumes.join(", ")}.`,
    unit.dependents.length > 0 && `Needed by ${unit.dependents.join(", ")}.`,
    packs.length > 0 && `Planned with what is known of ${packs.join("; ")}.`,
  ].filter((note) => note !== false);
}

function Unseen({ spot: { message, remedy, location } }: { spot: BlindSpot }) {
  return (
    <div class="blind-spot">
      <Prose text={message} /> <PlaceLink place={location} />
      <p class="note">
        <Prose text={remedy} />
      </p>
    </div>
  );
}

function Resource({ address, resource }: { address: string; resource: ResourceDiff }) {
  // One file can work through several arguments.
  const causes = [...new Map(resource.because.filter(isShown).map((cause) => [cause.name, cause])).values()];
  return (
    <div class="resource">
      <div class="rule">
        <strong>{address}</strong>
        <Action name={resource.action} />
      </div>
      <p class="note">
        <Prose text={resource.explanation} />
      </p>
      <Some of={resource.arguments} step={6}>
        {(argument) => <Argument key={argument.path} argument={argument} />}
      </Some>
      <p class="causes">
        <Some of={causes} step={8}>
          {causeOf}
        </Some>
      </p>
    </div>
  );
}

function Argument({ argument }: { argument: ArgumentDiff }) {
  const { path, effect, certain } = argument;
  const forces = effect === "replaces" && certain;
  return (
    <div class="change">
      <span class="sign">{certain ? "~" : "?"}</span>
      <div>
        {path} <Transition {...argument} />{" "}
        {effect !== "updates" && (
          <Badge tone={forces ? "error" : "warning"}>{forces ? "forces replacement" : "may force replacement"}</Badge>
        )}
      </div>
    </div>
  );
}

/** A file is a cause only if it was edited, and can be opened only if it is still there. */
function isShown({ kind, name }: Cause): boolean {
  return kind === "volatile" || (kind === "file" && oldSide.value.has(name) && content(name) !== null);
}

function causeOf({ kind, name }: Cause) {
  if (kind === "volatile") return <Badge tone="warning">{name} differs in every run</Badge>;
  return (
    <button class="link" onClick={() => showFile(name)}>
      {name}
    </button>
  );
}
