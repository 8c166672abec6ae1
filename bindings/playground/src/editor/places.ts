// Between the engine's lines and columns and the editor's offsets.

import type { Diagnostic as Mark } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { Diagnostic, Location } from "gruntle";

function offset(doc: Text, line: number, column: number): number {
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  // The engine does not count a byte order mark.
  return Math.min(from + column - (line === 1 && text.startsWith("\ufeff") ? 0 : 1), to);
}

export function placeOf(doc: Text, at: number): { line: number; column: number } {
  const line = doc.lineAt(at).number;
  return { line, column: Math.max(at - offset(doc, line, 1), 0) + 1 };
}

/** Line endings are hashed, so an edit must not change them. With mixed ones, a carriage return shows as a character. */
export function separatorOf(text: string): string {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n";
}

export function rangeOf(doc: Text, place: Partial<Location>): { from: number; to: number } {
  const { line = 1, column = 1, end_line = line, end_column = column } = place;
  return { from: offset(doc, line, column), to: offset(doc, end_line, end_column) };
}

export function markOf(doc: Text, finding: Diagnostic): Mark {
  const { from, to } = rangeOf(doc, finding);
  return {
    from,
    // A whole underlined block would hide its text.
    to: Math.min(to, doc.lineAt(from).to),
    severity: finding.severity,
    source: finding.code,
    message: [finding.message, finding.help, finding.suggestion].filter(Boolean).join("\n"),
  };
}
