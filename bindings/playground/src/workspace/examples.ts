// The folders of `examples/`, built into the page.

import type { Scene } from "./scene";
import type { Files } from "./tree";

const sources = import.meta.glob<string>(
  ["../../../../examples/*/**", "!**/.terragrunt-cache/**", "!**/.terraform/**", "!**/*.tfstate*"],
  { query: "?raw", import: "default", eager: true, exhaustive: true },
);

export const examples = new Map<string, Files>();
for (const [source, text] of Object.entries(sources)) {
  const [, name = "", path = ""] = /\/examples\/([^/]+)\/(.*)/.exec(source) ?? [];
  examples.set(name, (examples.get(name) ?? (new Map() as Files)).set(path, text));
}

export const FIRST_EXAMPLE = "shared-state";

/** Where an example is best begun. One that is not listed opens like any folder. */
export const TOURS: Partial<Record<string, Scene & { hint: string }>> = {
  "shared-state": {
    view: "state",
    file: "root.hcl",
    hint: "Three units keep their state in one Secret. Try `secret_suffix = basename(get_terragrunt_dir())`.",
  },
  "replace-on-change": {
    view: "changes",
    file: "live/api/helm.values.yaml",
    hint: "A release is reinstalled whenever this file's hash changes. Edit it, and see the chain of causes.",
  },
  "across-units": {
    view: "changes",
    file: "network/terragrunt.hcl",
    hint: "The app runs in this network. Change `cidr`, and see the replacement cross from one unit to the next.",
  },
  "foreign-tags": {
    view: "plan",
    file: "gruntle.hcl",
    hint: "A controller added tags that this plan would remove. Change the glob, and see what is ignored and what remains.",
  },
  "injected-env": {
    view: "plan",
    file: "gruntle.hcl",
    hint: "An operator injected environment variables. The rule picks them by name, wherever they are in the list.",
  },
  live: {
    view: "config",
    file: "root.hcl",
    hint: "Each unit is made of account, region and component layers. Click a value to see the line that set it.",
  },
};
