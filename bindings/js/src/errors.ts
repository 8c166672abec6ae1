import type { Diagnostic } from "./types.js";

/** Why a call gave no answer. */
export type ErrorCode =
  /** The setup, the files or the request are not valid. */
  | "invalid-request"
  /** The module or the folder cannot be opened. */
  | "cannot-open"
  /** `Host.env`, `Host.source` or `Host.isCancelled` threw. */
  | "callback-failed"
  /** A callback called the engine that was waiting for it. */
  | "reentrant"
  /** `Host.isCancelled` stopped the call. */
  | "cancelled"
  /** The engine was closed. */
  | "closed"
  /** The module ran out of memory or stack, or has a bug. The engine can still be used. */
  | "crashed"
  /** `orThrow` was given an answer with errors. */
  | "has-errors";

/** Everything that this package throws. */
export class GruntleError extends Error {
  override readonly name = "GruntleError";
  readonly code: ErrorCode;
  /** The errors in the answer, for `has-errors`. Otherwise this error alone, so that one display serves for both. */
  readonly diagnostics: Diagnostic[];

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; diagnostics?: Diagnostic[] } = {}) {
    super(message, options);
    this.code = code;
    this.diagnostics = options.diagnostics ?? [{ severity: "error", code, message }];
  }
}

interface Diagnosed {
  diagnostics: Diagnostic[];
  role?: string;
}

/** Passes an answer on, unless it or one of its deployments has an error. */
export function orThrow<A extends Diagnosed & Partial<Record<"units" | "stacks", Record<string, Diagnosed>>>>(
  answer: A,
): A {
  const parts = [answer, ...Object.values(answer.units ?? {}), ...Object.values(answer.stacks ?? {})];
  const diagnostics = parts
    // A parent or a template is not meant to be evaluated alone.
    .filter(({ role = "deployment" }) => role === "deployment")
    .flatMap((part) => part.diagnostics.filter(({ severity }) => severity === "error"));
  const [first] = diagnostics;
  if (!first) return answer;
  const place = first.file === undefined ? "" : `${first.file}:${first.line}:${first.column}: `;
  const rest = diagnostics.length > 1 ? ` (and ${diagnostics.length - 1} more)` : "";
  throw new GruntleError("has-errors", place + first.message + rest, { diagnostics });
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
