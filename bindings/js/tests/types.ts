// Only compiled: the declarations as a user gets them, with neither the DOM library nor the types of Node.

import { type Diagnostic, Engine, orThrow, type Value } from "gruntle";

const engine = await Engine.fromFiles(new Map([["a/terragrunt.hcl", ""]]), {
  tool: "terraform",
  host: { env: () => "" },
});

export const found: Diagnostic[] = orThrow(engine.check()).diagnostics;
export const config: Value = orThrow(engine.render({ unit: "a" })).units.a.config;
export const inputs: Value | undefined = engine.render().units.a.config?.inputs;
export const count: number = engine.call({ operation: "check" }).unit_count;

// @ts-expect-error There is no such field.
engine.render({ units: "a" });
// @ts-expect-error There is no such operation.
engine.call({ operation: "apply" });
// @ts-expect-error There is no such tool.
await Engine.fromFiles({}, { tool: "pulumi" });
// @ts-expect-error A host answers at once.
await Engine.fromFiles({}, { host: { env: () => Promise.resolve("") } });
