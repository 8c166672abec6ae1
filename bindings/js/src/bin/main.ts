#!/usr/bin/env node
// The `gruntle` command of the npm package. The engine writes all that it prints.

import fs from "node:fs";
import path from "node:path";

import { disk, placesOn } from "../disk.js";
import { Engine, type Options } from "../engine.js";
import { messageOf } from "../errors.js";
import { stringifyJson } from "../json.js";
import type { Report, ReportFormat, ReportOptions } from "../types.js";
import { type Invocation, invocationOf, optionsOf, parse, USAGE, UsageError } from "./arguments.js";
import { revisionOf } from "./revision.js";

async function ask(invocation: Invocation): Promise<{ report?: Report | null }> {
  const { command, flags, subject, dir } = invocation;
  const options = optionsOf(flags);
  const engine = await Engine.fromDir(dir, options);
  const [report, show_sensitive] = [reportFor(invocation), flags["show-sensitive"]];
  switch (command) {
    case "check":
      return engine.check({ report });
    case "state":
    case "triggers":
      return engine[command]({ report, show_sensitive });
    case "ignore": {
      const plan = fs.readFileSync(subject === "-" ? 0 : subject, "utf8");
      if (flags.rules === undefined) return engine.ignore({ report, plan });
      const [rules, rules_file] = [fs.readFileSync(flags.rules, "utf8"), (await disk()).pathOf(flags.rules)];
      return engine.ignore({ report, plan, rules, rules_file });
    }
    case "diff": {
      const request = { report, show_sensitive, all: flags.all };
      const onDisk = flags.since === undefined ? fs.statSync(subject, { throwIfNoEntry: false }) : undefined;
      if (!onDisk) return engine.diffAgainst(await openRevision(subject, dir, options), request);
      if (onDisk.isDirectory()) return engine.diffAgainst(await Engine.fromDir(subject, options), request);
      return engine.diff({ ...request, before_snapshot: fs.readFileSync(subject, "utf8") });
    }
  }
}

function reportFor({ flags: { format, color = "auto" }, dir }: Invocation): ReportOptions {
  return {
    format: format as ReportFormat | undefined,
    color: color === "always" || (color === "auto" && process.stdout.isTTY && !process.env.NO_COLOR),
    dir: dir.replaceAll(path.sep, "/"),
  };
}

async function openRevision(name: string, dir: string, options: Options): Promise<Engine> {
  const machine = await disk();
  const places = placesOn(machine, dir, options);
  if (!places.repo_root) throw new Error(`cannot compare with ${name}: ${dir} is not in a git work tree`);
  return Engine.fromVfs(revisionOf(machine, places.repo_root, name), { ...options, ...places });
}

/** The engine escapes its reports. JSON and this file's own messages must not steer a terminal or a CI runner either. */
function escaped(line: string): string {
  const dangerous = /[\p{Cc}\u2028-\u202e\u2066-\u2069]|(?<=##[a-z]*)\[/giu;
  return line.replace(dangerous, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

async function run(args: string[]): Promise<number> {
  const { values: flags, positionals } = parse(args);
  if (flags.version) {
    const manifest = fs.readFileSync(new URL("../../../package.json", import.meta.url), "utf8");
    console.log(`gruntle ${(JSON.parse(manifest) as { version: string }).version}`);
    return 0;
  }
  if (flags.help ?? positionals[0] === "help") {
    process.stdout.write(USAGE);
    return 0;
  }
  const { report, ...answer } = await ask(invocationOf(positionals, flags));
  process.stdout.write(flags.json || !report ? `${escaped(stringifyJson(answer))}\n` : report.text);
  return { ok: 0, errors: 1, changes: flags["exit-code"] ? 3 : 0 }[report?.status ?? "errors"];
}

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

process.exitCode = await run(process.argv.slice(2)).catch((thrown: unknown) => {
  console.error(`error: ${escaped(messageOf(thrown))}`);
  if (!(thrown instanceof UsageError)) return 1;
  console.error("See `gruntle --help`.");
  return 2;
});
