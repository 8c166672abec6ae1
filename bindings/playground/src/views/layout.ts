// Places the units of a graph in columns, in run order.

import type { GraphAnswer } from "gruntle";

export interface Node {
  path: string;
  column: number;
  row: number;
}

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

/** Units that a cycle holds up are in a last column. */
export function layOut(
  { units, groups }: GraphAnswer,
  shown: Set<string>,
): { nodes: Map<string, Node>; titles: string[] } {
  const ordered = new Set(groups.flat());
  const columns = [...groups, Object.keys(units).filter((path) => !ordered.has(path))]
    .map((paths, index) => ({
      title: index < groups.length ? `Step ${index + 1}` : "Held by a cycle",
      paths: paths.filter((path) => shown.has(path)),
    }))
    .filter(({ paths }) => paths.length > 0);

  const nodes = new Map<string, Node>();
  for (const [column, { paths }] of columns.entries()) {
    // Each goes as near as it can to the middle of what it needs, which keeps lines short.
    const wishes = paths.map((path) => {
      const rows = units[path]?.dependencies.flatMap((need) => nodes.get(need)?.row ?? []) ?? [];
      return { path, wish: rows.reduce((sum, row) => sum + row / rows.length, 0) };
    });
    let row = -1;
    for (const { path, wish } of wishes.sort((a, b) => a.wish - b.wish)) {
      row = Math.max(row + 1, wish);
      nodes.set(path, { path, column, row });
    }
  }
  return { nodes, titles: columns.map(({ title }) => title) };
}
