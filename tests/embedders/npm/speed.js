// speed.js BINARY TREE: start-up against @cdktf/hcl2json, and `check` against the native binary on one thread.
// Figures are CPU time, and contenders take turns, since other programs may share the machine.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

import { Engine } from "gruntle";

const [binary, tree] = process.argv.slice(2);
const CHECK_ROUNDS = 9;
// The start-up figure is a small difference between two medians, which takes many rounds to settle.
const START_ROUNDS = 61;
const TEXT = JSON.stringify('locals {\n  name = "app"\n}\ninputs = { name = upper(local.name) }\n');

/** Milliseconds that a process takes. */
function whole(...command) {
  const { status, stderr } = spawnSync("bash", ["-c", 'TIMEFORMAT="%3U %3S"; time "$@"', "bash", ...command], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
  const [user, system] = stderr.trim().split(/\s/).slice(-2);
  return (Number(user) + Number(system)) * 1000;
}

const node = (script) => whole(process.execPath, "--input-type=module", "--eval", script);

async function check() {
  const start = process.cpuUsage();
  assert.equal((await Engine.fromDir(tree)).check().unit_count, 1000);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

async function medians(rounds, ...contenders) {
  const turns = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) turns[index].push(await contender());
  }
  return turns.map((figures) => figures.sort((a, b) => a - b)[(rounds - 1) / 2]);
}

const [bare, ours, peer] = await medians(
  START_ROUNDS,
  () => node(";"),
  () =>
    node(
      `import { Engine, orThrow } from "gruntle"; orThrow((await Engine.fromFiles({ "terragrunt.hcl": ${TEXT} })).render())`,
    ),
  () => node(`import { parse } from "@cdktf/hcl2json"; await parse("terragrunt.hcl", ${TEXT}); process.exit()`),
);
const ms = (figure) => `${figure.toFixed(0)} ms`;
console.log(`first answer, less Node's ${ms(bare)}: gruntle ${ms(ours - bare)}, @cdktf/hcl2json ${ms(peer - bare)}`);
console.log(`@cdktf/hcl2json / gruntle: ${((peer - bare) / (ours - bare)).toFixed(1)} (at least 10)`);

const first = await check();
// V8 optimises the module on other threads during the first rounds.
await medians(CHECK_ROUNDS, check);
const [native, wasm] = await medians(CHECK_ROUNDS, () => whole(binary, "check", "--threads", "1", tree), check);
console.log(`check on 1,000 units: native ${ms(native)}, WebAssembly ${ms(wasm)} (the first time, ${ms(first)})`);
console.log(`WebAssembly / native: ${(wasm / native).toFixed(1)} (at most 3)`);
