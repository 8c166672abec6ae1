// Units as boxes, with an arrow from each to those that need it.

import { useSignal } from "@preact/signals";
import type { GraphAnswer } from "gruntle";
import { useMemo } from "preact/hooks";

import { showUnit } from "../state";
import { labelsOf, LINE_HEIGHT } from "./labels";
import { layOut, stepsOf } from "./layout";

export function Drawing({ graph, shown }: { graph: GraphAnswer; shown: string[] }) {
  const [lit, isFitted] = [useSignal<string>(), useSignal(true)];
  // Most edits leave the graph as it was.
  const shape = JSON.stringify([graph.groups, shown.map((path) => [path, graph.units[path]?.dependencies])]);
  const { prefix, lines, box } = useMemo(() => labelsOf(shown), [shape]);
  const { width, height, centres, arrows } = useMemo(() => layOut(graph, shown, box), [shape]);
  const steps = useMemo(() => stepsOf(graph), [shape]);
  return (
    <div class="graph">
      <div class="caption">
        <span>{prefix && `All in ${prefix}`}</span>
        <button class="link" onClick={() => (isFitted.value = !isFitted.value)}>
          {isFitted.value ? "Actual size" : "Fit to the pane"}
        </button>
      </div>
      <div class="canvas">
        <svg
          viewBox={`0 0 ${width} ${height}`}
          width={width}
          class={isFitted.value ? "fitted" : ""}
          role="group"
          aria-label="Units"
        >
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
            <path d="M0 0l8 4-8 4z" />
          </marker>
          {arrows.map(({ from, to, line }) => (
            <path key={`${from}//${to}`} class={[from, to].includes(lit.value ?? "") ? "edge lit" : "edge"} d={line} />
          ))}
          {[...centres].map(([path, { x, y }]) => {
            const { dependencies = [], diagnostics = [] } = graph.units[path] ?? {};
            const [label = [], step] = [lines.get(path), steps.get(path)];
            const isFaulty = step === undefined || diagnostics.some(({ severity }) => severity === "error");
            return (
              <g
                key={path}
                class={isFaulty ? "node error" : "node"}
                transform={`translate(${x - box.width / 2} ${y - box.height / 2})`}
                role="button"
                tabindex={0}
                aria-label={path}
                onClick={() => showUnit(path)}
                onKeyDown={({ key }) => ["Enter", " "].includes(key) && showUnit(path)}
                onFocus={() => (lit.value = path)}
                onBlur={() => (lit.value = undefined)}
                onPointerEnter={() => (lit.value = path)}
                onPointerLeave={() => (lit.value = undefined)}
              >
                <title>{dependencies.length > 0 ? `${path} needs ${dependencies.join(", ")}` : path}</title>
                <rect {...box} rx="8" />
                {label.map((line, index) => (
                  <text key={index} x="12" y={box.height / 2 + (index - (label.length - 1) / 2) * LINE_HEIGHT}>
                    {line}
                  </text>
                ))}
                <g class="step" transform={`translate(${box.width - 2} 2)`}>
                  <circle r="8" />
                  <text>{step ?? "!"}</text>
                </g>
              </g>
            );
          })}
        </svg>
      </div>
    </div>
  );
}
