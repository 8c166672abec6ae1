// The names of units in a graph. Nothing is cut off, since what differs can be any part of a path.

import { foldersOf } from "../workspace/tree";
import type { Size } from "./layout";

export const LINE_HEIGHT = 15;
/** Room for the text, unless one name needs more. */
const LINE_WIDTH = 110;
const PADDING = 10;

export interface Labels {
  /** The folders that all paths start with, which the lines leave out. */
  prefix: string;
  /** By path: its folders, wrapped, and last its name. */
  lines: Map<string, string[]>;
  /** A box that holds any of them. */
  box: Size;
}

const canvas = document.createElement("canvas").getContext("2d");

/** In the font of `.node text` in views.css, at its boldest. */
function widthOf(text: string): number {
  if (!canvas) throw new Error("text cannot be measured");
  canvas.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  return canvas.measureText(text).width;
}

export function labelsOf(paths: string[]): Labels {
  const starts = foldersOf(paths[0] ?? "").map((folder) => `${folder}/`);
  const prefix = starts.findLast((start) => paths.every((path) => path.startsWith(start))) ?? "";
  const segments = paths.map((path) => path.slice(prefix.length).split(/(?<=\/)/));
  const room = Math.max(LINE_WIDTH, ...segments.flat().map(widthOf));
  const wrapped = segments.map((names) => [...wrap(names.slice(0, -1), room), ...names.slice(-1)]);
  return {
    prefix,
    lines: new Map(paths.map((path, index) => [path, wrapped[index] ?? []])),
    box: {
      width: Math.ceil(Math.max(...wrapped.flat().map(widthOf))) + 2 * PADDING + 8,
      height: Math.max(...wrapped.map(({ length }) => length)) * LINE_HEIGHT + 2 * PADDING,
    },
  };
}

function wrap(names: string[], room: number): string[] {
  const lines: string[] = [];
  for (const name of names) {
    const joined = (lines.at(-1) ?? "") + name;
    if (lines.length > 0 && widthOf(joined) <= room) lines[lines.length - 1] = joined;
    else lines.push(name);
  }
  return lines;
}
