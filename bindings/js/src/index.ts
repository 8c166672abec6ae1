/** Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone. */

export { type FileContent, type FileKind, type Host, UnavailableError, type Vfs } from "./callbacks.js";
export { Engine, type Files, type Options } from "./engine.js";
export { type ErrorCode, GruntleError, orThrow } from "./errors.js";
export { parseJson, stringifyJson } from "./json.js";
export { load, type ModuleSource } from "./load.js";
export type { OperationTypes } from "./operations.js";
export { loadPacks } from "./packs.js";
export type * from "./types.js";
