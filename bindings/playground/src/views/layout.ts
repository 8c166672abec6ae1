// Places the units of a graph in run order, and routes the arrows between them.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { GraphAnswer } from "gruntle";

export interface Size {
  width: number;
  height: number;
}

export interface Arrow {
  from: string;
  to: string;
  /** The `d` of an SVG path. */
  line: string;
}

export interface Layout extends Size {
  /** The middle of each unit's box, by its path. */
  centres: Map<string, Point>;
  arrows: Arrow[];
}

/** A wider drawing would be shrunk in a laptop's pane. */
const COMFORTABLE_WIDTH = 520;

/** `start`, then the units nearest to it along dependencies either way, up to `most`. */
export function around({ units }: GraphAnswer, start: string, most: number): Set<string> {
  const found = new Set([start]);
  for (const path of found) {
    for (const next of [...(units[path]?.dependencies ?? []), ...(units[path]?.dependents ?? [])]) {
      if (found.size < most && Object.hasOwn(units, next)) found.add(next);
    }
  }
  return found;
}

/** The step of each unit, from 1. One that a cycle holds up has none. */
export function stepsOf({ groups }: GraphAnswer): Map<string, number> {
  return new Map(groups.flatMap((paths, index) => paths.map((path) => [path, index + 1])));
}

/** From left to right, unless that is too wide and top to bottom is narrower. Every unit's box has the size `box`. */
export function layOut(answer: GraphAnswer, shown: string[], box: Size): Layout {
  const across = layOutAlong("x", answer, shown, box);
  if (across.width <= COMFORTABLE_WIDTH) return across;
  const down = layOutAlong("y", answer, shown, box);
  return down.width < across.width ? down : across;
}

type Axis = "x" | "y";

function layOutAlong(axis: Axis, answer: GraphAnswer, shown: string[], box: Size): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({
    rankdir: axis === "x" ? "LR" : "TB",
    nodesep: 16,
    edgesep: 12,
    ranksep: 44,
    marginx: 8,
    marginy: 8,
  });
  // The library keeps nodes in plain objects, where a unit called `constructor` would not be safe.
  const ids = new Map(shown.map((path, index) => [path, `unit${index}`]));
  const steps = stepsOf(answer);
  const edges: { from: string; to: string; label: EdgeLabel }[] = [];
  for (const id of ids.values()) graph.setNode(id, { ...box });
  for (const [to, id] of ids) {
    for (const from of answer.units[to]?.dependencies ?? []) {
      const needed = ids.get(from);
      if (needed === undefined || from === to) continue;
      // The units of one step then stand in one rank.
      const [first, last] = [steps.get(from), steps.get(to)];
      const label = { minlen: first && last ? Math.max(last - first, 1) : 1 };
      graph.setEdge(needed, id, label);
      edges.push({ from, to, label });
    }
  }
  layout(graph);

  const centreOf = (path: string): Point => {
    const { x = 0, y = 0 } = graph.node(ids.get(path) ?? "");
    return { x, y };
  };
  const reach = (axis === "x" ? box.width : box.height) / 2;
  const arrows = edges.map(({ from, to, label: { points = [] } }) => {
    // The points alternate between ranks and the gaps between them.
    const lanes = points.slice(1, -1).filter((_, index) => index % 2 === 1);
    return { from, to, line: route([centreOf(from), ...lanes, centreOf(to)], axis, reach) };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, centres: new Map(shown.map((path) => [path, centreOf(path)])), arrows };
}

/**
 * A line through one stop in each rank, where `reach` is half the depth of a rank. It crosses a rank straight, in the
 * lane that the layout has kept free for it, and bends only between ranks. So it never touches another unit.
 */
function route(stops: Point[], axis: Axis, reach: number): string {
  const shifted = (point: Point, by: number) =>
    axis === "x" ? `${point.x + by} ${point.y}` : `${point.x} ${point.y + by}`;
  const legs = stops.slice(1).map((to, index) => {
    const from = stops[index] ?? to;
    const distance = to[axis] - from[axis];
    const edge = Math.sign(distance) * reach;
    const bend = `C${shifted(from, distance / 2)} ${shifted(to, -distance / 2)} ${shifted(to, -edge * 1.06)}`;
    return `${shifted(from, edge)}${bend}L${shifted(to, -edge)}`;
  });
  return `M${legs.join("L")}`;
}
