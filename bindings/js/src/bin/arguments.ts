// What the command takes. Each flag means what it does for the native command.

import fs from "node:fs";
import { parseArgs } from "node:util";

import type { Options } from "../engine.js";
import { messageOf } from "../errors.js";
import { parseJson } from "../json.js";
import type { Setup } from "../types.js";

export const USAGE = `Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.

Usage:
  gruntle check [DIR] [--format text|github|sarif|markdown]
  gruntle state [DIR]
  gruntle triggers [DIR]
  gruntle diff --since REVISION [DIR] [--format text|markdown|matrix] [--all] [--exit-code]
  gruntle diff OLD_DIR|SNAPSHOT [DIR] [--format text|markdown|matrix] [--all] [--exit-code]
  gruntle ignore PLAN [DIR] [--format text|markdown] [--rules FILE] [--exit-code]

Options for every command:
  --json                   Print one JSON document
  --show-sensitive         Show sensitive values and credentials instead of masking them
  --root DIR               Read nothing outside this folder
  --no-env                 Hand no environment variables to get_env and the backends
  --command NAME           What get_terraform_command() returns
  --tool tofu|terraform    Whose rules apply where the tools differ
  --environment NAME       Only the deployments of this environment of gruntle.hcl
  --var-file FILE          A variable file, sought from each unit's folder and then from DIR
  --var NAME=VALUE         Set a variable of every module that declares it
  --workspace NAME         The workspace of the units whose environment names none
  --feature NAME=VALUE     Set a Terragrunt feature flag
  --outputs FILE           A JSON file of real outputs, as {UNIT: {NAME: VALUE}}
  --source-map SOURCE=DIR  Read a remote module or stack source from a local folder
  --color WHEN             auto, always or never

The other commands and flags are those of the native gruntle, which is not in this package.
`;

export class UsageError extends Error {}

const [flag, text, texts] = [{ type: "boolean" }, { type: "string" }, { type: "string", multiple: true }] as const;

const COMMON = {
  help: { ...flag, short: "h" },
  version: { ...flag, short: "V" },
  json: flag,
  "show-sensitive": flag,
  root: text,
  "no-env": flag,
  command: text,
  tool: text,
  environment: text,
  "var-file": texts,
  var: texts,
  workspace: text,
  feature: texts,
  outputs: text,
  "source-map": texts,
  color: text,
} as const;
const PARTICULAR = { format: text, since: text, all: flag, "exit-code": flag, rules: text } as const;

/** For each command, its own flags and the formats that it has besides text. */
const COMMANDS = {
  check: { flags: ["format"], formats: ["github", "sarif", "markdown"] },
  state: { flags: [], formats: [] },
  triggers: { flags: [], formats: [] },
  diff: { flags: ["format", "since", "all", "exit-code"], formats: ["markdown", "matrix"] },
  ignore: { flags: ["format", "rules", "exit-code"], formats: ["markdown"] },
};

export type Flags = ReturnType<typeof parse>["values"];

export interface Invocation {
  command: keyof typeof COMMANDS;
  flags: Flags;
  /** The plan, or the old version. */
  subject: string;
  dir: string;
}

export function parse(args: string[]) {
  try {
    return parseArgs({ args, options: { ...COMMON, ...PARTICULAR }, allowPositionals: true });
  } catch (cause) {
    throw new UsageError(messageOf(cause), { cause });
  }
}

export function invocationOf([name = "", ...operands]: string[], flags: Flags): Invocation {
  if (!Object.hasOwn(COMMANDS, name))
    throw new UsageError(`the command must be one of ${Object.keys(COMMANDS).join(", ")}`);
  const command = name as Invocation["command"];
  const own: { flags: string[]; formats: string[] } = COMMANDS[command];
  const stray = Object.keys(flags).find((given) => given in PARTICULAR && !own.flags.includes(given));
  if (stray) throw new UsageError(`${command} has no --${stray}`);
  if (flags.json && flags.format) throw new UsageError("--json cannot be used with --format");
  oneOf("format", flags.format, ["text", ...own.formats]);
  oneOf("tool", flags.tool, ["tofu", "terraform"]);
  oneOf("color", flags.color, ["auto", "always", "never"]);

  const subject = flags.since ?? (command === "diff" || command === "ignore" ? operands.shift() : "");
  if (subject === undefined)
    throw new UsageError(`${command} needs ${command === "diff" ? "an old version" : "a plan"}`);
  const [dir = ".", extra] = operands;
  if (extra !== undefined) throw new UsageError(`unexpected argument ${extra}`);
  return { command, flags, subject, dir };
}

function oneOf(name: string, given: string | undefined, allowed: string[]): void {
  if (given !== undefined && !allowed.includes(given)) throw new UsageError(`--${name} takes ${allowed.join(", ")}`);
}

export function optionsOf(flags: Flags): Options {
  return {
    columns: "characters",
    platform: process.platform.replace("win32", "windows"),
    env: flags["no-env"] ? {} : process.env,
    root: flags.root,
    command: flags.command,
    tool: flags.tool as Setup["tool"],
    environment: flags.environment,
    var_files: flags["var-file"],
    vars: pairs(flags.var, /^([^=]*)=(.*)$/s, "--var takes NAME=VALUE"),
    workspace: flags.workspace,
    features: pairs(flags.feature, /^([^=]*)=(.*)$/s, "--feature takes NAME=VALUE"),
    // A source may hold a `=` of its own, in its query.
    source_map: pairs(flags["source-map"], /^(.*)=(.*)$/s, "--source-map takes SOURCE=DIR"),
    outputs: flags.outputs === undefined ? undefined : outputsIn(flags.outputs),
  };
}

function pairs(given: string[] | undefined, shape: RegExp, usage: string): Record<string, string> {
  const entries = given?.map((pair) => {
    const [, name, value] = shape.exec(pair) ?? [];
    if (name === undefined || value === undefined) throw new UsageError(usage);
    return [name, value] as const;
  });
  return Object.fromEntries(entries ?? []);
}

function outputsIn(file: string): Setup["outputs"] {
  try {
    return parseJson(fs.readFileSync(file, "utf8").replace(/^\ufeff/, "")) as Setup["outputs"];
  } catch (cause) {
    throw new Error(`cannot read the outputs in ${file}: ${messageOf(cause)}`, { cause });
  }
}
