// Turns the HCL that a finding proposes into an edit. Where the syntax leaves any doubt about its place, there is none.

import { Text } from "@codemirror/state";
import type { Diagnostic, FileContent } from "gruntle";

import { endOfExpression } from "./expression";
import { rangeOf, separatorOf } from "./places";

export const PROJECT_FILE = "gruntle.hcl";

export interface Fix {
  /** For its button. */
  title: string;
  file: string;
  /** All of the file, once it is fixed. */
  text: string;
  line: number;
}

export function fixFor(finding: Diagnostic, content: (path: string) => FileContent | null): Fix | undefined {
  const { file = "", suggestion } = finding;
  const [, block] = /^(?:#.*\n)*((?:ignore|layers) [^]*)/.exec(suggestion ?? "") ?? [];
  if (block) return addToProject(block, content(PROJECT_FILE) ?? "");
  const [, name, value] = /^([\w-]+) = (.*)$/.exec(suggestion ?? "") ?? [];
  const text = /\.(hcl|tf|tofu|tfvars|tfbackend)$/.test(file) && content(file);
  if (!name || !value || typeof text !== "string") return undefined;

  const doc = Text.of(text.split("\n"));
  const edit = setArgument(text, rangeOf(doc, finding).from, name, value);
  if (!edit) return undefined;
  const fixed = text.slice(0, edit.from) + edit.insert + text.slice(edit.to);
  return { title: "Apply the fix", file, text: fixed, line: doc.lineAt(edit.from).number };
}

function addToProject(block: string, text: FileContent): Fix | undefined {
  if (typeof text !== "string") return undefined;
  const separator = separatorOf(text);
  const added = block.trimEnd().replaceAll("\n", separator) + separator;
  if (text.includes(added)) return undefined;
  const start = text.trim() ? text.trimEnd() + separator + separator : "";
  return { title: `Add to ${PROJECT_FILE}`, file: PROJECT_FILE, text: start + added, line: start.split("\n").length };
}

interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** Gives `name` a value: in the argument that starts at `at`, or among the backend's settings that start there. */
function setArgument(text: string, at: number, name: string, value: string): Edit | undefined {
  const [key] = new RegExp(`^("?)${name}\\1[ \\t]*[=:][ \\t]*`).exec(text.slice(at)) ?? [];
  if (key) {
    const to = endOfExpression(text, at + key.length);
    return to === undefined ? undefined : { from: at + key.length, to, insert: value };
  }

  // Only a body whose `{` ends its line can take another line.
  const lineStart = text.lastIndexOf("\n", at) + 1;
  const [header, indent] = /^([ \t]*)(?:config *=|backend +"\w+") *\{(?= *\r?\n)/.exec(text.slice(lineStart)) ?? [];
  if (header === undefined) return undefined;
  const from = lineStart + header.length;
  return { from, to: from, insert: `${separatorOf(text)}${indent}  ${name} = ${value}` };
}
