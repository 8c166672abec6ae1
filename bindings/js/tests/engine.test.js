import assert from "node:assert/strict";
import test from "node:test";

import { Engine, GruntleError, load, orThrow, UnavailableError } from "gruntle";

const unit = (expression) => ({ "a/terragrunt.hcl": `inputs = { v = ${expression} }` });
const rendered = (engine, path = "a") => engine.render().units[path];
const value = (engine, path) => rendered(engine, path).config.inputs.v;
const thrown = (code, message = /./) => ({ name: "GruntleError", code, message });

/** A flat `Vfs` that notes what is read. */
function vfsOf(files, reads = []) {
  return {
    kind: (path) => (path === "/" ? "dir" : path.slice(1) in files ? "file" : undefined),
    list: () => new Map(Object.keys(files).map((name) => [name, "file"])),
    read(path) {
      reads.push(path);
      const content = files[path.slice(1)];
      return typeof content === "function" ? content() : content;
    },
  };
}

test("files come as an object, a Map or pairs, and as text or bytes", async () => {
  const bytes = Buffer.from([0xff, 0]);
  const files = { ...unit('filebase64("b")'), "/a/b": bytes };
  const engines = await Promise.all(
    [files, new Map(Object.entries(files)), Object.entries(files)].map((each) => Engine.fromFiles(each)),
  );
  bytes.fill(1);
  for (const engine of engines) assert.equal(value(engine), "/wA=");
});

test("an edit keeps what was read, and reload drops it", async () => {
  const reads = [];
  const files = { "terragrunt.hcl": 'inputs = { v = try(file("v"), "none") }', v: "disk" };
  const engine = await Engine.fromVfs(vfsOf(files, reads));
  assert.equal(value(engine, "."), "disk");
  reads.length = 0;
  engine.setFile("v", "edited");
  assert.equal(value(engine, "."), "edited");
  engine.removeFile("v");
  assert.equal(value(engine, "."), "none");
  assert.deepEqual(reads, []);
  files.v = "saved";
  engine.reload("v");
  assert.equal(value(engine, "."), "saved");
  assert.deepEqual(reads, ["/v"]);
});

test("edits can be compared with files that are not text", async () => {
  const files = { ...unit('filemd5("b")'), "a/b": Uint8Array.of(0xff) };
  const engine = await Engine.fromFiles(files);
  assert.deepEqual(engine.diffAgainst(files).affected, []);
  engine.setFile("a/b", Uint8Array.of(0xfe));
  assert.deepEqual(engine.diffAgainst(files).affected, ["a"]);
  assert.equal(engine.diffAgainst({}).units.a.change, "added");
});

test("an old version's paths may start at /, at the root or at the evaluated folder", async () => {
  // `live/live` makes a path from the folder look like one from the root.
  const tree = { README: "", "live/README": "", "live/a/terragrunt.hcl": "", "live/live/b/terragrunt.hcl": "" };
  const from = (start) => Object.entries(tree).map(([path, text]) => [start + path, text]);
  const engine = await Engine.fromFiles(from("repo/"), { dir: "/repo/live", root: "/repo" });
  engine.setFile("a/terragrunt.hcl", "inputs = { v = 1 }");
  const fromFolder = from("").map(([path, text]) => [
    path.replace(/^(live\/)?/, (inside) => (inside ? "" : "../")),
    text,
  ]);
  for (const before of [from("/repo/"), from("repo/"), from("./repo/"), from(""), fromFolder]) {
    const { units, unchanged_count } = engine.diffAgainst(before);
    assert.deepEqual([Object.keys(units), units.a.change, unchanged_count], [["a"], "changed", 1], before[0][0]);
  }
});

test("an old version that lacks the evaluated folder is refused", async () => {
  const outside = { README: "", "modules/m/main.tf": "" };
  const engine = await Engine.fromFiles(
    { ...outside, "live/README": "", "live/a/terragrunt.hcl": "" },
    { dir: "/live" },
  );
  for (const before of [{}, outside, { "/lively/a/terragrunt.hcl": "" }]) {
    assert.throws(
      () => engine.diffAgainst(before),
      thrown("invalid-request", /old version has no file in the folder \/live/),
    );
  }
  assert.equal(engine.diffAgainst(await Engine.fromFiles({})).units.a.change, "added");
  assert.equal(engine.diffAgainst({ "live/b/terragrunt.hcl": "" }).units.a.change, "added");
});

test("an environment variable that is undefined is not set", async () => {
  const engine = await Engine.fromFiles(unit('[get_env("A", "unset"), get_env("B")]'), {
    env: { A: undefined, B: "b" },
  });
  assert.deepEqual(value(engine), ["unset", "b"]);
});

test("big integers are exact in answers, in the setup, and to and from a host", async () => {
  const big = 2n ** 64n + 1n;
  const files = {
    "a/terragrunt.hcl": `dependency "b" { config_path = "../b" }
      inputs = { v = [${big}, dependency.b.outputs.n + 1, get_aws_account_id(), 7, 0.5] }`,
    "b/terragrunt.hcl": "",
  };
  const engine = await Engine.fromFiles(files, { outputs: { b: { n: big } }, host: { call: () => -big } });
  assert.deepEqual(value(engine), [big, big + 1n, String(-big), 7, 0.5]);
});

test("__proto__ is only a key", async () => {
  const files = new Map([["__proto__/terragrunt.hcl", 'inputs = { __proto__ = { v = get_env("__proto__") } }']]);
  const { units } = (await Engine.fromFiles(files, { env: { ["__proto__"]: "set" } })).render();
  assert.deepEqual(Object.keys(units), ["__proto__"]);
  assert.equal(JSON.stringify(Object.values(units)[0].config.inputs), '{"__proto__":{"v":"set"}}');
  assert.equal({}.v, undefined);
});

test("columns count UTF-16 units", async () => {
  const files = unit('["😀", nothing()]');
  const [{ column }] = (await Engine.fromFiles(files)).check().diagnostics;
  assert.equal(column - 1, files["a/terragrunt.hcl"].indexOf("nothing"));
});

test("a fault in the files is a diagnostic, which orThrow makes an error", async () => {
  const engine = await Engine.fromFiles(unit("local.absent"));
  const { diagnostics } = rendered(engine);
  assert.throws(() => orThrow(engine.render()), { ...thrown("has-errors", /^a\/terragrunt.hcl:1:\d+: /), diagnostics });
  engine.setFile("a/terragrunt.hcl", "");
  assert.deepEqual(Object.keys(orThrow(engine.render()).units), ["a"]);
});

test("bad arguments are refused by name", async () => {
  const invalid = (message) => thrown("invalid-request", message);
  await assert.rejects(Engine.fromFiles("folder"), invalid(/object or a Map/));
  await assert.rejects(Engine.fromFiles({ a: 1 }), invalid(/content of a /));
  await assert.rejects(Engine.fromFiles({ a: "", "a/b": "" }), invalid(/"a\/b" is below "\/a", which is a file/));
  await assert.rejects(Engine.fromFiles({}, { evn: {} }), invalid(/unknown field `evn`/));
  await assert.rejects(Engine.fromFiles({}, { outputs: { a: NaN } }), invalid(/NaN/));
  await assert.rejects(Engine.fromVfs({ read() {} }), invalid(/`list`/));
  await assert.rejects(load(new Uint8Array(4)), thrown("cannot-open"));
  const engine = await Engine.fromFiles({});
  assert.throws(() => engine.render({ units: "a" }), invalid(/unknown field `units`/));
  assert.throws(() => engine.call({ operation: "apply" }), invalid(/`apply`/));
  assert.throws(() => engine.callJson({}), invalid(/JSON text/));
  assert.throws(() => engine.setFile(undefined, ""), invalid(/path/));
  assert.throws(() => engine.diffAgainst({ "a/terragrunt.hcl": "", "b/": "" }), invalid(/cannot name a file/));
  assert.deepEqual(engine.diffAgainst({}).units, {});
  engine.close();
  assert.throws(
    () => engine.check(),
    (error) => error instanceof GruntleError && error.diagnostics[0].code === "closed",
  );
});

test("a host answers what the files cannot, or declines", async () => {
  const host = {
    env: (name) => (name === "A" ? "a" : undefined),
    call: (name, args, dir) => (name === "run_cmd" ? `${args} in ${dir}` : undefined),
    outputs: (path) => ({ path }),
  };
  const files = {
    "a/terragrunt.hcl": `dependency "b" { config_path = "../b" }
      inputs = { v = [get_env("A"), get_env("B", "b"), run_cmd("x", "y"), dependency.b.outputs.path, uuid()] }`,
    "b/terragrunt.hcl": "",
  };
  assert.deepEqual(value(await Engine.fromFiles(files, { host })), ["a", "b", "x,y in /a", "b", null]);
});

test("what a host or a file system throws fails only the unit that asked", async () => {
  const refuse = () => assert.fail("no way");
  const message = (engine, path) => rendered(engine, path).diagnostics[0].message;
  const reading = (v, options) => Engine.fromVfs(vfsOf({ "terragrunt.hcl": 'inputs = { v = file("v") }', v }), options);
  assert.match(message(await Engine.fromFiles(unit("uuid()"), { host: { call: refuse } })), /no way/);
  assert.match(message(await Engine.fromFiles(unit("uuid()"), { host: { call: async () => "" } })), /promise/);
  assert.match(message(await reading(refuse), "."), /no way/);
  assert.match(message(await reading(42), "."), /string or a Uint8Array/);
  const large = await reading("x".repeat(101), { limits: { file_size: 100 } });
  assert.equal(rendered(large, ".").diagnostics[0].code, "limit-exceeded");
  const absent = await reading(() => {
    throw new UnavailableError("elsewhere");
  });
  assert.equal(rendered(absent, ".").unknowns[0].kind, "unavailable");
});

test("an answer made after Host.env threw is withheld and forgotten", async () => {
  let env = () => assert.fail("no way");
  const engine = await Engine.fromFiles(unit('get_env("A", "default")'), { host: { env: () => env() } });
  assert.throws(() => engine.render(), thrown("callback-failed", /Host.env failed: no way/));
  env = () => engine.check();
  assert.throws(
    () => engine.render(),
    (error) => error.cause.code === "reentrant",
  );
  env = () => "set";
  assert.equal(value(engine), "set");
});

test("a cancelled call does not affect the next", async () => {
  let stop = true;
  const engine = await Engine.fromFiles(unit("1"), { host: { isCancelled: () => stop } });
  assert.throws(() => engine.render(), thrown("cancelled"));
  stop = false;
  assert.equal(value(engine), 1);
});

test("after a trap the engine goes on with its files and edits, and others never notice", async () => {
  const bystander = await Engine.fromFiles(unit("0"));
  const files = { ...unit('[file("x"), file("y"), fileexists("d/z"), file("d/w")]'), "a/x": "x", "a/d/z": "" };
  const engine = await Engine.fromFiles(files, { limits: { nesting: 10_000_000 } });
  engine.setFile("a/x", "dropped");
  engine.setFile("a/d/w", "removed");
  engine.edit({ reload: ["a/x"], remove: ["a/d"], write_base64: { "a/y": btoa("y") } });
  assert.notDeepEqual(engine.edit({ remove: ["a/x"], write_base64: { "a/z": "?" } }).diagnostics, []);
  engine.setFile("a/d/w", "w");
  engine.setFile("deep/v", "[".repeat(200_000) + "]".repeat(200_000));
  for (let round = 0; round < 3; round++) {
    engine.setFile("deep/terragrunt.hcl", 'inputs = { v = jsondecode(file("v")) }');
    assert.throws(() => engine.render(), thrown("crashed"));
    engine.removeFile("deep/terragrunt.hcl");
    assert.deepEqual(value(engine), ["x", "y", false, "w"]);
  }
  assert.equal(value(bystander), 0);
});

test("engines that are dropped give their memory back", async () => {
  const files = { ...unit("1"), ballast: new Uint8Array(4_000_000).fill(1) };
  const before = process.memoryUsage.rss();
  for (let round = 0; round < 200; round++) assert.equal(value(await Engine.fromFiles(files)), 1);
  assert(process.memoryUsage.rss() - before < 400_000_000);
});
