// The package's `gruntle` command and the manual's bot, beside the native command.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { fileURLToPath } from "node:url";

import { folderOf, given, projectOf } from "./support.js";

const checkout = fileURLToPath(new URL("../../..", import.meta.url));
const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };

function run(program, args, cwd) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  return { status, stdout, stderr };
}

const packaged = (args, cwd) => run(process.execPath, [`${checkout}/bindings/js/dist/gruntle.js`, ...args], cwd);

/** Both commands must print the same and end alike. Gives what they print. */
function sameAsNative(line, cwd, status) {
  const expected = run(given("GRUNTLE_NATIVE"), line.split(" "), cwd);
  assert.equal(expected.status, status, line + expected.stderr);
  assert.deepEqual(packaged(line.split(" "), cwd), expected, line);
  return expected.stdout;
}

const LINES = {
  "check shared-state": 1,
  "check shared-state --format sarif": 1,
  "check live --color always --no-env --tool terraform": 0,
  "state shared-state --json": 1,
  "triggers replace-on-change": 0,
  "ignore foreign-tags/plan.json foreign-tags --exit-code --format markdown": 3,
  "diff replace-on-change/deployed.json replace-on-change --exit-code": 3,
  "diff live live --format matrix": 0,
};

for (const [line, status] of Object.entries(LINES)) {
  test(`gruntle ${line}`, (context) => {
    const dir = folderOf(context, { ".git/HEAD": "" });
    for (const name of new Set(line.split(/[ /]/))) {
      const example = `${checkout}/examples/${name}`;
      if (fs.existsSync(example)) fs.cpSync(example, `${dir}/${name}`, { recursive: true });
    }
    assert.notEqual(sameAsNative(line, dir, status), "");
  });
}

const JOB = 'variable "v" {}\nresource "terraform_data" "job" { triggers_replace = var.v }';
const unit = (expression) => `terraform { source = "../../job" }\ninputs = { v = ${expression} }\n`;

function gitIn(cwd) {
  const settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"];
  return (...args) =>
    execFileSync("git", [...settings.flatMap((it) => ["-c", it]), ...args], { cwd, env, stdio: "pipe" });
}

/** A repository in which the branch `main` has been left, and the work tree edited in every way. */
function repository(context) {
  const dir = folderOf(context, {
    ".gitignore": "*.local\n",
    ".gitattributes": "*.bat text eol=crlf\n",
    "job/main.tf": JOB,
    "live/edited/terragrunt.hcl": unit('"old \\u009b##[error]"'),
    "live/removed/terragrunt.hcl": unit("0"),
    "live/ignoring/terragrunt.hcl": unit('file("secret.local")'),
    "live/ignoring/secret.local": "kept",
    "live/linked/terragrunt.hcl": unit('file("link")'),
    "live/linked/one": "1",
    "live/linked/two": "2",
    "live/listing/terragrunt.hcl": unit('fileset(".", "**/*.txt")'),
    "live/listing/swapped": "a file",
    "live/windows/terragrunt.hcl": unit('file("run.bat")'),
    "live/windows/run.bat": "one\r\n",
  });
  const git = gitIn(dir);
  const write = (file, text) => fs.writeFileSync(`${dir}/live/${file}`, text);
  fs.symlinkSync("one", `${dir}/live/linked/link`);
  git("init", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--message=first");
  git("switch", "--create", "branch");
  write("edited/terragrunt.hcl", unit('"new"'));
  git("commit", "--all", "--message=second");

  for (const gone of ["removed", "linked/link", "listing/swapped"])
    fs.rmSync(`${dir}/live/${gone}`, { recursive: true });
  fs.symlinkSync("two", `${dir}/live/linked/link`);
  for (const folder of ["added", "listing/swapped"]) fs.mkdirSync(`${dir}/live/${folder}`);
  write("added/terragrunt.hcl", unit("1"));
  write("listing/swapped/new.txt", "");
  write("windows/run.bat", "two\r\n");
  return dir;
}

test("a git revision is read as the native command reads it", (context) => {
  const dir = repository(context);
  const { affected, units } = JSON.parse(sameAsNative("diff --since main... live --json", dir, 0));
  assert.deepEqual(affected, ["added", "edited", "linked", "listing", "windows"]);
  assert.deepEqual([units.removed.change, units.windows.variables.v.before], ["removed", "one\r\n"]);
  sameAsNative("diff HEAD live --format markdown --exit-code", dir, 3);
  const { status, stderr } = packaged(["diff", "--since=--output=x"], dir);
  assert.deepEqual({ status, stderr }, { status: 1, stderr: "error: no git revision `--output=x`\n" });
});

test("a file's mode and a submodule count, and a sparse checkout is refused", (context) => {
  const library = folderOf(context, { "m/main.tf": JOB, "c/terragrunt.hcl": "" });
  const dir = folderOf(context, {
    "a/terragrunt.hcl": 'terraform {\n before_hook "h" {\n commands = ["apply"]\n execute = ["./h.sh"]\n }\n}',
    "a/main.tf": "",
    "a/h.sh": "",
    "b/terragrunt.hcl": 'terraform { source = "../sub/m" }\ninputs = { v = 1 }',
  });
  const git = gitIn(dir);
  for (const step of ["init", "add --all", "commit --message=first"]) gitIn(library)(...step.split(" "));
  for (const step of ["init", `submodule add ${library} sub`, "add --all", "commit --message=first"])
    git(...step.split(" "));
  fs.chmodSync(`${dir}/a/h.sh`, 0o755);
  fs.appendFileSync(`${dir}/sub/m/main.tf`, '\nresource "terraform_data" "new" {}');
  gitIn(`${dir}/sub`)("commit", "--all", "--message=second");
  const { affected, units } = JSON.parse(sameAsNative("diff --since HEAD --json", dir, 0));
  assert.deepEqual([affected, Object.keys(units.b.resources)], [["a", "b"], ["terraform_data.new"]]);

  git("submodule", "deinit", "--force", "sub");
  assert.match(packaged(["check"], dir).stdout, /submodule that is not checked out/);
  git("sparse-checkout", "set", "a");
  const { status, stderr } = packaged(["diff", "--since", "HEAD"], dir);
  assert.equal(status, 1);
  assert.match(stderr, /sparse checkout/);
});

test("the manual's bot prints the native command's Markdown", (context) => {
  const [, bot] = /^```js bot\.mjs\n(.*?)^```/ms.exec(fs.readFileSync(`${checkout}/docs/javascript.md`, "utf8"));
  assert(bot.split("\n").length < 30);
  const tree = (side, v) => ({
    [`${side}/.git/HEAD`]: "",
    [`${side}/job/main.tf`]: JOB,
    [`${side}/live/a/terragrunt.hcl`]: unit(v),
  });
  const dir = projectOf(context, { "bot.mjs": bot, ...tree("base", 1), ...tree("head", 2) });
  const expected = run(given("GRUNTLE_NATIVE"), ["diff", "base", "head", "--format", "markdown", "--no-env"], dir);
  assert.match(expected.stdout, /terraform_data\.job/);
  assert.deepEqual(run(process.execPath, ["bot.mjs", "base", "head"], dir), expected);
});

test("wrong usage exits with 2, and a missing file with 1", () => {
  for (const [line, expected, message] of [
    ["apply", 2, /must be one of check/],
    ["check --since main", 2, /check has no --since/],
    ["check --format matrix", 2, /--format takes text, github/],
    ["check --feature a", 2, /NAME=VALUE/],
    ["check a b", 2, /unexpected argument b/],
    ["diff", 2, /needs an old version/],
    ["check absent", 1, /cannot open absent/],
    ["ignore absent.json", 1, /absent\.json/],
  ]) {
    const { status, stdout, stderr } = packaged(line.split(" "), checkout);
    assert.deepEqual({ status, stdout }, { status: expected, stdout: "" }, line);
    assert.match(stderr, message);
  }
});

test("npm installs the command from the tarball alone", (context) => {
  const cwd = folderOf(context, { "package.json": "{}", "a/terragrunt.hcl": "" });
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", given("GRUNTLE_TARBALL")], { cwd });
  const installed = (...args) => run(`${cwd}/node_modules/.bin/gruntle`, args, cwd);
  assert.match(installed("check").stdout, /^Checked 1 unit/m);
  assert.deepEqual(installed("--version"), run(given("GRUNTLE_NATIVE"), ["--version"], cwd));
});
