// The package's tarball in another project: through bundlers and through the TypeScript compiler.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

import ncc from "@vercel/ncc";
import * as esbuild from "esbuild";
import * as vite from "vite";

import { folderOf, launchBrowser, projectOf } from "./support.js";

const checkout = fileURLToPath(new URL("../../..", import.meta.url));
const read = (file) => fs.readFileSync(path.join(checkout, file), "utf8");

function node(cwd, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" }, stdout);
  return stdout;
}

/** Only the provider's pack knows that this edit replaces. */
const JOB = `import { Engine } from "gruntle";
Engine.fromDir("tree").then((engine) => {
  const { units } = engine.diffAgainst({ "terragrunt.hcl": "", "main.tf": 'resource "aws_vpc" "a" { cidr_block = "10.0.0.0/16" }' });
  console.log(units["."].resources["aws_vpc.a"].action);
});`;
const TREE = { "tree/terragrunt.hcl": "", "tree/main.tf": 'resource "aws_vpc" "a" { cidr_block = "10.1.0.0/16" }' };

async function withEsbuild(entry, options) {
  const { outputFiles, warnings } = await esbuild.build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    ...options,
  });
  assert.deepEqual(warnings, []);
  return outputFiles.map(({ text }) => text);
}

async function withVite(entry, config) {
  const built = await vite.build({ root: path.dirname(entry), logLevel: "error", ...config });
  return [built].flat().flatMap(({ output }) => output.map(({ code }) => code));
}

async function withNcc(entry) {
  const { code, assets } = await ncc(entry, { cache: false, quiet: true });
  // An ES module comes with a package.json that only says so.
  return [code, ...Object.keys(assets).filter((name) => name !== "package.json")];
}

/** By the name of the script that each makes. */
const BUNDLERS = {
  "esbuild.cjs": (entry) => withEsbuild(entry, { platform: "node", format: "cjs" }),
  "esbuild.mjs": (entry) => withEsbuild(entry, { platform: "node", format: "esm" }),
  "ncc.mjs": withNcc,
  "ncc.cjs": (entry) => withNcc(entry.replace(/js$/, "cjs")),
  "vite-server.mjs": (entry) => withVite(entry, { ssr: { noExternal: true }, build: { ssr: entry, write: false } }),
  "vite-library.mjs": (entry) => withVite(entry, { build: { lib: { entry, formats: ["es"] }, write: false } }),
};

for (const [script, bundle] of Object.entries(BUNDLERS)) {
  test(`${script}: one bundled script runs with nothing beside it`, async (context) => {
    const required = JOB.replace(/import (.*) from (.*);/, "const $1 = require($2);");
    const [code, ...others] = await bundle(`${projectOf(context, { "job.js": JOB, "job.cjs": required })}/job.js`);
    assert.equal(others.length, 0);
    assert.equal(node(folderOf(context, { ...TREE, [script]: code }), script), "replace\n");
  });
}

test("one script from esbuild runs in a page", async (context) => {
  const job = `import { Engine } from "gruntle";
    globalThis.count = Engine.fromFiles({ "a/terragrunt.hcl": "" }).then((engine) => engine.check().unit_count);`;
  const [content] = await withEsbuild(`${projectOf(context, { "job.js": job })}/job.js`);
  const browser = await launchBrowser();
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content });
  assert.equal(await page.evaluate(() => globalThis.count), 1);
});

test("Node, and a bundle of gruntle/slim, leave the module in its file", async (context) => {
  const job = `import { Engine, load } from "gruntle/slim";
    await load("node_modules/gruntle/bindings/js/dist/gruntle.wasm");
    console.log((await Engine.fromDir("tree")).check().unit_count);`;
  const dir = projectOf(context, { ...TREE, "job.js": job, "where.js": 'console.log(import.meta.resolve("gruntle"))' });
  assert.match(node(dir, "where.js"), /\/index\.js$/m);
  const [code] = await withEsbuild(`${dir}/job.js`, { platform: "node", format: "esm" });
  assert(code.length < 100_000);
  assert.equal(node(dir, "--input-type=module", "--eval", code), "1\n");
});

test("the manual's examples compile in strict mode without the DOM library, and `using` closes an engine", (context) => {
  const examples = [...read("docs/javascript.md").matchAll(/^```js\b[^\n]*\n(.*?)^```/gms)];
  assert(examples.length > 0);
  const compilerOptions = {
    strict: true,
    target: "es2022",
    module: "nodenext",
    lib: ["es2022"],
    types: ["node"],
    typeRoots: [path.join(checkout, "node_modules/@types")],
  };
  const dir = projectOf(context, {
    ...Object.fromEntries(examples.map(([, code], index) => [`example${index}.ts`, code])),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "using.ts": `import { Engine, GruntleError } from "gruntle";
      let kept: Engine;
      {
        using engine = await Engine.fromDir(new URL(".", import.meta.url), { env: process.env });
        kept = engine;
        engine.codes();
      }
      try {
        kept.codes();
      } catch (error) {
        console.log(error instanceof GruntleError && error.code);
      }`,
  });
  node(dir, path.join(checkout, "node_modules/typescript/bin/tsc"));
  assert.equal(node(dir, "using.js"), "closed\n");
});

test("the tarball has a README of its own, and installing it runs and fetches nothing", (context) => {
  const installed = `${projectOf(context, {})}/node_modules/gruntle`;
  assert.equal(fs.readFileSync(`${installed}/README.md`, "utf8"), read("bindings/js/README.md"));
  const { scripts, dependencies } = JSON.parse(fs.readFileSync(`${installed}/package.json`, "utf8"));
  assert.deepEqual([scripts, dependencies], [undefined, undefined]);
});
