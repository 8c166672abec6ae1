import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";

import { Engine } from "gruntle";

import { WINDOWS } from "../dist/disk.js";
import { folderOf } from "./support.js";

test("a folder is read within its work tree, through links, and never written", async (context) => {
  const top = folderOf(context, { secret: "", "repo/.git": "", "repo/large": "x".repeat(20_000), "repo/a/empty": "" });
  fs.symlinkSync("../large", `${top}/repo/a/inside`);
  fs.symlinkSync("../../secret", `${top}/repo/a/outside`);
  execFileSync("mkfifo", [`${top}/repo/a/pipe`]);
  const engine = await Engine.fromDir(pathToFileURL(`${top}/repo/a`));
  const render = (expression) => {
    engine.setFile("terragrunt.hcl", `inputs = { v = ${expression} }`);
    return engine.render().units["."];
  };
  const readable = render('[get_repo_root(), length(file("inside")), file("empty"), fileexists("absent")]');
  assert.deepEqual(readable.config.inputs.v, [`${top}/repo`, 20_000, "", false]);
  for (const name of ["outside", "pipe"]) {
    const { config, diagnostics } = render(`file("${name}")`);
    assert.equal(config.inputs?.v ?? null, null);
    assert.notDeepEqual(diagnostics, []);
  }
  assert(!fs.existsSync(`${top}/repo/a/terragrunt.hcl`));
});

test("the top of a Vfs is the root, and that of a disk is not", async (context) => {
  const top = folderOf(context, { beside: "x", "live/app/terragrunt.hcl": 'inputs = { a = file("../../beside") }' });
  const kindOf = (it) => it && (it.isDirectory() ? "dir" : "file");
  const vfs = {
    read: (path) => fs.readFileSync(top + path),
    list: (path) => fs.readdirSync(top + path, { withFileTypes: true }).map((it) => [it.name, kindOf(it)]),
    kind: (path) => kindOf(fs.statSync(top + path, { throwIfNoEntry: false })),
  };
  assert.equal((await Engine.fromVfs(vfs, { dir: "/live" })).render().units.app.config.inputs.a, "x");
  assert.match((await Engine.fromDir(`${top}/live`)).render().units.app.diagnostics[0].message, /outside/);
});

test("an executable on disk is the same as its bytes in memory", async (context) => {
  const hook = 'terraform {\n before_hook "a" {\n commands = ["apply"]\n execute = ["./run.sh"]\n }\n}';
  const files = { "terragrunt.hcl": hook, "main.tf": "", "run.sh": "date" };
  const [dir, plain] = [folderOf(context, files), folderOf(context, files)];
  fs.chmodSync(`${dir}/run.sh`, 0o755);
  const engine = await Engine.fromDir(dir);
  assert.deepEqual(engine.diffAgainst(await Engine.fromFiles(files)).affected, []);
  assert.deepEqual(engine.diffAgainst(await Engine.fromDir(plain)).affected, ["."]);
});

test("a folder is compared with old files by their paths from it", async (context) => {
  const files = { "a/terragrunt.hcl": "", "b/terragrunt.hcl": "" };
  const engine = await Engine.fromDir(folderOf(context, { ...files, "a/terragrunt.hcl": "inputs = { v = 1 }" }));
  assert.deepEqual(engine.diffAgainst(files).affected, ["a"]);
});

test("any engine can be the old version of any other, with its edits and its old values", async (context) => {
  const tree = (tag) => ({
    "a/terragrunt.hcl": `inputs = { tag = "${tag}" }`,
    "a/main.tf": 'variable "tag" {}',
    "b/terragrunt.hcl": "",
  });
  const elsewhere = Object.entries(tree("memory")).map(([path, text]) => [`/old/live/${path}`, text]);
  const engines = {
    disk: await Engine.fromDir(folderOf(context, tree("disk"))),
    memory: await Engine.fromFiles(elsewhere, { dir: "/old/live" }),
    edited: await Engine.fromDir(folderOf(context, { ...tree("saved"), "c/terragrunt.hcl": "" })),
  };
  engines.edited.setFile("a/terragrunt.hcl", 'inputs = { tag = "edited" }');
  engines.edited.removeFile("c");
  for (const [is, engine] of Object.entries(engines)) {
    for (const [was, before] of Object.entries(engines)) {
      assert.throws(() => engine.diffAgainst(before, { al: true }), { code: "invalid-request" });
      const { affected, units } = engine.diffAgainst(before);
      assert.deepEqual(affected, was === is ? [] : ["a"], `${was} to ${is}`);
      if (was !== is) assert.deepEqual([units.a.variables.tag.before, units.a.variables.tag.after], [was, is]);
    }
  }
  engines.disk.close();
  assert.throws(() => engines.memory.diffAgainst(engines.disk), { code: "closed" });
});

test("a Git LFS pointer is not hashed as if it were the file", async (context) => {
  const dir = folderOf(context, {
    "terragrunt.hcl": 'inputs = { v = filesha256("app.zip") }',
    "app.zip": "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
  });
  assert.equal((await Engine.fromDir(dir)).render().units["."].unknowns[0].kind, "unavailable");
});

test("what is no folder cannot be opened", async (context) => {
  const dir = folderOf(context, { file: "" });
  await assert.rejects(Engine.fromDir(`${dir}/absent`), { code: "cannot-open", message: /absent/ });
  await assert.rejects(Engine.fromDir(`${dir}/file`), { code: "cannot-open", message: /is not a folder/ });
});

test("Windows paths go there and back", () => {
  for (const [native, vfs] of [
    ["C:\\", "/C:"],
    ["C:\\a\\b", "/C:/a/b"],
    ["\\\\nas\\a\\b", "/UNC/nas/a/b"],
  ]) {
    assert.equal(WINDOWS.fromNative(native), vfs);
    assert.equal(WINDOWS.toNative(vfs), native);
  }
  assert.throws(() => WINDOWS.toNative("/C:/live/..\\..\\secret"));
});
