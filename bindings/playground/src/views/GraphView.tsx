// The dependency graph, from what runs first to what runs last.

import { useSignal } from "@preact/signals";
import type { GraphAnswer } from "gruntle";

import { useAnswer } from "../engine/answers";
import { ask } from "../engine/client";
import { showUnit } from "../state";
import { counted, Findings, NoUnits, Pending, Verdict } from "../ui/parts";
import { around, layOut, type Node } from "./layout";
import { currentUnit, UnitPicker } from "./UnitPicker";

/** More would be no picture. */
const MOST_NODES = 60;
const [WIDTH, HEIGHT, COLUMN, ROW, TOP] = [132, 46, 180, 80, 36];

export function GraphView() {
  const { answer, error } = useAnswer(() => ask("graph", {}));
  if (!answer) return <Pending error={error} />;
  const units = Object.keys(answer.units);
  const unit = currentUnit(units);
  if (unit === undefined) return <NoUnits />;
  const isLarge = units.length > MOST_NODES;
  const shown = isLarge ? around(answer, unit, MOST_NODES) : new Set(units);
  const held = units.length - answer.groups.flat().length;
  return (
    <>
      {held > 0 ? (
        <Verdict tone="error" title={`A cycle holds up ${counted(held, "unit")}`} />
      ) : (
        <Verdict tone="plain" title={`${counted(units.length, "unit")} in ${counted(answer.groups.length, "step")}`}>
          {isLarge
            ? `Showing the ${shown.size} nearest to the chosen unit.`
            : "Arrows lead from a unit to those that need it. The units of one step can run in parallel."}
        </Verdict>
      )}
      <Findings of={answer.diagnostics} />
      {isLarge && <UnitPicker units={units} />}
      <Drawing graph={answer} shown={shown} />
    </>
  );
}

function Drawing({ graph, shown }: { graph: GraphAnswer; shown: Set<string> }) {
  const lit = useSignal<string>();
  const { nodes, titles } = layOut(graph, shown);
  const edges = [...nodes.values()].flatMap((to) =>
    (graph.units[to.path]?.dependencies ?? []).flatMap((need) => nodes.get(need) ?? []).map((from) => ({ from, to })),
  );
  const width =
    (titles.length - 1) * COLUMN + WIDTH + (edges.some(({ from, to }) => from.column === to.column) ? 40 : 0);
  const height = TOP + Math.max(...[...nodes.values()].map(({ row }) => row)) * ROW + HEIGHT + 24;
  return (
    <div class="graph">
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
            <path d="M0 0l8 4-8 4z" />
          </marker>
          {titles.map((title, column) => (
            <text key={title} x={column * COLUMN + 2} y="16">
              {title}
            </text>
          ))}
          {edges.map(({ from, to }) => (
            <path
              key={`${from.path} ${to.path}`}
              class={[from.path, to.path].includes(lit.value ?? "") ? "edge lit" : "edge"}
              d={curve(from, to)}
            />
          ))}
        </svg>
        {[...nodes.values()].map(({ path, column, row }) => {
          const { dependencies = [], diagnostics = [] } = graph.units[path] ?? {};
          const name = path.lastIndexOf("/") + 1;
          return (
            <button
              key={path}
              class={diagnostics.some(({ severity }) => severity === "error") ? "node error" : "node"}
              style={{
                left: `${column * COLUMN}px`,
                top: `${TOP + row * ROW}px`,
                width: `${WIDTH}px`,
                height: `${HEIGHT}px`,
              }}
              title={dependencies.length > 0 ? `${path} needs ${dependencies.join(", ")}` : path}
              onClick={() => showUnit(path)}
              onFocus={() => (lit.value = path)}
              onBlur={() => (lit.value = undefined)}
              onPointerEnter={() => (lit.value = path)}
              onPointerLeave={() => (lit.value = undefined)}
            >
              <small>{path.slice(0, name)}</small>
              <strong>{path.slice(name)}</strong>
            </button>
          );
        })}
      </div>
    </div>
  );
}

function curve(from: Node, to: Node): string {
  const [x1, y1] = [from.column * COLUMN + WIDTH, TOP + from.row * ROW + HEIGHT / 2];
  const [x2, y2] = [to.column * COLUMN, TOP + to.row * ROW + HEIGHT / 2];
  const gap = COLUMN - WIDTH;
  if (from.column === to.column) return `M${x1} ${y1 + 6}C${x1 + gap} ${y1 + 6} ${x1 + gap} ${y2 - 6} ${x1} ${y2 - 6}`;
  const bend = (xa: number, ya: number, xb: number, yb: number) =>
    `C${xa + gap / 2} ${ya} ${xb - gap / 2} ${yb} ${xb} ${yb}`;
  if (to.column === from.column + 1) return `M${x1} ${y1}${bend(x1, y1, x2, y2)}`;
  // A longer one runs in the lane below its row, not behind the units between.
  const lane = y1 + ROW / 2;
  return `M${x1} ${y1 + 12}${bend(x1, y1 + 12, x1 + gap, lane)}H${x2 - gap}${bend(x2 - gap, lane, x2, y2 + 12)}`;
}
