import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";

import { openFile, retype, sees, showView, visit, visitWith } from "./support.js";

const VIEWS = ["Configuration", "State", "Graph", "Changes", "Plan"];

test("typing a suffix of each unit's own clears the collision", async (t) => {
  const page = await visit(t);
  await sees(page, "3 units share state");
  assert.match(await page.locator(".cm-line:has(.cm-lintRange-error)").innerText(), /secret_suffix/);
  await retype(page, "secret_suffix", "secret_suffix = basename(get_terragrunt_dir())");
  await sees(page, "Every unit has a state object of its own");
  await sees(page.getByRole("tabpanel"), "tfstate-default-monitoring");
  await page.locator(".cm-lintRange-error").waitFor({ state: "detached" });
});

test("the graph draws each dependency, and tells of a cycle", async (t) => {
  const page = await visit(t, "#example=live");
  const view = await showView(page, "Graph");
  await sees(view, "9 units in 3 steps");
  assert.equal(await view.locator(".edge").count(), 6);
  await openFile(page, "dev/eu-west-1/network/terragrunt.hcl");
  await page.getByRole("textbox", { name: "network/terragrunt.hcl" }).press("Control+End");
  await page.keyboard.insertText('dependencies { paths = ["../app"] }\n');
  await sees(view, "A cycle holds up 3 units");
});

test("editing a hashed file shows the replacement and its cause", async (t) => {
  const page = await visit(t, "#example=replace-on-change");
  const view = await showView(page, "Changes");
  const file = await page.getByRole("region", { name: "Editor" }).getByRole("textbox").getAttribute("aria-label");
  assert.match(file, /values\.yaml$/);
  await page.getByRole("textbox", { name: file }).press("Control+End");
  await page.keyboard.type("debug: true");
  const replaced = view.locator(".resource", { hasText: "values.yaml" }).first();
  await replaced.getByText("replace", { exact: true }).waitFor();
});

test("a glob rule moves a tag from what remains to what is ignored", async (t) => {
  const page = await visit(t, "#example=foreign-tags");
  const view = await showView(page, "Plan");
  const [remains, ignored] = ["Remains", "Ignored"].map((name) => view.getByRole("group", { name }));
  await view.getByRole("button", { name: "Edit rules" }).click();
  await page.keyboard.press("Control+A");
  await page.keyboard.press("Delete");
  await sees(remains, "kubernetes.io/cluster");
  await page.keyboard.insertText(`ignore "aws_vpc.*" {\n  changes = [tags["kubernetes.io/*"]]\n}\n`);
  await sees(ignored, "kubernetes.io/cluster");
  assert.equal(await remains.getByText("kubernetes.io/cluster").count(), 0);
});

test("Changes tells an unknown from null, and names only files that were edited", async (t) => {
  const page = await visitWith(t, {
    "a/terragrunt.hcl": 'inputs = { file = "x.txt", id = "1", tags = {} }',
    "a/main.tf": `variable "file" {}\nvariable "id" {}\nvariable "tags" { type = any }
      resource "terraform_data" "job" { triggers_replace = file(var.file) }`,
    "a/x.txt": "x",
    "a/y.txt": "y",
  });
  await openFile(page, "a/terragrunt.hcl");
  await retype(
    page,
    "inputs",
    'inputs = { file = "y.txt", id = get_aws_account_id(), tags = { a = null, "b c" = [get_aws_account_id()] } }',
  );
  const view = await showView(page, "Changes");
  await sees(view, '"1" → (unknown: get_aws_account_id())');
  await sees(view, '{"a":null,"b c":[(unknown: get_aws_account_id())]}');
  assert.doesNotMatch(await view.locator(".resource").innerText(), /y\.txt changed/);
  assert.equal(await view.getByRole("button", { name: "a/y.txt" }).count(), 0);
});

test("Changes never says that a module which is there is missing", async (t) => {
  const page = await visit(t);
  const view = await showView(page, "Changes");
  await openFile(page, "platform/storage/terragrunt.hcl");
  await page.getByLabel("Delete this file").click();
  await sees(view.getByRole("region", { name: "platform/storage" }), "Nothing destroys what it made");
  await openFile(page, "modules/namespace/main.tf");
  await retype(page, "resource", "resource {{");
  await view.getByRole("region", { name: "platform/ingress" }).waitFor();
  assert.doesNotMatch(await view.innerText(), /not among these files/);
});

test("Changes says what it could not see, and which edited files nothing reads", async (t) => {
  const page = await visitWith(t, {
    "a/terragrunt.hcl": 'inputs = { v = file("../cfg/${get_aws_account_id()}.json") }',
    "a/main.tf": 'variable "v" {}',
    "cfg/1.json": "[1]",
    "notes.md": "# notes",
  });
  await sees(page, "1 unit checked, 1 in part");
  const view = await showView(page, "Changes");
  await openFile(page, "notes.md");
  await retype(page, "notes", "# more");
  await sees(view, "No unit reads notes.md");
  await sees(view, "Your edits change nothing");
  await openFile(page, "cfg/1.json");
  await retype(page, "1", "2");
  await sees(view, "1 unit could not be compared");
  await sees(view.getByRole("group", { name: "Not seen" }), "cfg/1.json");
});

test("a replacement crosses units, by a pack that is fetched only when it is needed", async (t) => {
  const page = await visit(t, "#example=across-units");
  const [view, fetched] = [page.getByRole("tabpanel"), []];
  page.context().on("request", (request) => request.url().endsWith(".pack") && fetched.push(request.url()));
  await sees(view, "No edits yet");
  await retype(page, "cidr", 'cidr = "10.1.0.0/16"');
  await sees(view.getByRole("region", { name: "network" }), "forces replacement");
  await view.getByRole("region", { name: "app" }).getByText("replace", { exact: true }).first().waitFor();
  assert.match(await view.innerText(), /^network$.*^app$/ms);
  assert.match(fetched.join(), /^[^,]*aws-6[^,]*$/);
});

test("a plan gets the rules of its unit and its provider, and shows its outputs", async (t) => {
  const change = { actions: ["update"], before: { tags: { owner: "a", scan: "a" } }, after: { tags: {} } };
  const resource = {
    address: "aws_vpc.a",
    mode: "managed",
    type: "aws_vpc",
    name: "a",
    provider_name: "registry.opentofu.org/hashicorp/aws",
    change,
  };
  const plan = JSON.stringify({
    format_version: "1.2",
    planned_values: {},
    resource_changes: [resource],
    output_changes: { url: { actions: ["update"], before: "a", after: "b" }, same: { actions: ["no-op"] } },
  });
  const module = 'provider "aws" {\n ignore_tags { keys = ["scan"] }\n}\nresource "aws_vpc" "a" {}';
  const page = await visitWith(t, {
    "gruntle.hcl": 'ignore "aws_vpc.*" {\n units = ["prod"]\n changes = [tags["owner"]]\n}',
    ...Object.fromEntries(
      ["dev", "prod"].flatMap((unit) => [
        [`${unit}/terragrunt.hcl`, ""],
        [`${unit}/main.tf`, module],
      ]),
    ),
    "prod/plan.json": plan,
    "plan.json": plan,
  });
  const view = await showView(page, "Plan");
  await sees(view, "Choose the unit that this plan was made in");
  await sees(view, "The rules ignore 0 changes");
  await view.getByLabel("Made in").selectOption("dev");
  await sees(view.getByRole("group", { name: "Ignored" }), "scan");
  await sees(view.getByRole("group", { name: "Remains" }), "owner");
  await view.getByRole("combobox").first().selectOption("prod/plan.json");
  await sees(view, "The rules ignore 2 changes");
  await sees(view, "Only 1 output would change");
  assert.match(await view.getByRole("region", { name: "Outputs" }).innerText(), /^Outputs\s+url\s+update$/);
});

/** Units whose paths differ only in the middle, each needing those that `needs` gives for its number. */
function fleet(count, needs) {
  const name = (number) => `live/production-account-${number}/eu-west-1/app`;
  const unit = (number) =>
    `dependencies { paths = ${JSON.stringify(needs(number).map((other) => `../../../../${name(other)}`))} }`;
  return Object.fromEntries(
    Array.from({ length: count }, (_, number) => [`${name(number)}/terragrunt.hcl`, unit(number)]),
  );
}

const GRAPHS = {
  "a long graph": fleet(12, (number) => [number - 2, number - 5, number - 9].filter((other) => other >= 0)),
  "a wide graph": fleet(15, (number) => [number - 5, (number * 3) % 5].filter((other) => number >= 5 && other >= 0)),
  "a cycle": fleet(5, (number) => [(number + 4) % 5, 0].filter((other) => other !== number)),
};

for (const [name, files] of Object.entries(GRAPHS)) {
  test(`${name} fits its pane, no arrow touches a unit on its way, and every label is whole`, async (t) => {
    const view = await showView(await visitWith(t, files), "Graph");
    await view.locator(".edge").first().waitFor({ state: "attached" });
    const { crossings, overflows, labels, fits } = await view.locator(".canvas").evaluate((canvas) => {
      const nodes = [...canvas.querySelectorAll(".node")];
      const boxOf = (element) => element.getBoundingClientRect();
      const boxes = nodes.map((node) => boxOf(node.querySelector("rect")));
      const isInside = ({ x, y }) =>
        boxes.some((it) => x > it.left + 1 && x < it.right - 1 && y > it.top + 1 && y < it.bottom - 1);
      const along = (edge) =>
        Array.from({ length: 200 }, (_, at) =>
          edge.getPointAtLength((edge.getTotalLength() * at) / 200).matrixTransform(edge.getScreenCTM()),
        );
      const lines = nodes.map((node) => [...node.querySelectorAll(":scope > text")]);
      return {
        crossings: [...canvas.querySelectorAll(".edge")].filter((edge) => along(edge).some(isInside)).length,
        overflows: lines.filter((texts, at) => texts.some((text) => boxOf(text).right > boxes[at].right)).length,
        labels: new Set(lines.map((texts) => texts.map((text) => text.textContent).join(""))).size,
        fits: canvas.scrollWidth <= canvas.clientWidth,
      };
    });
    assert.deepEqual(
      { crossings, overflows, labels, fits },
      { crossings: 0, overflows: 0, labels: Object.keys(files).length, fits: true },
    );
  });
}

test("a long value and a large collision can be expanded, and an allowed collision is not red", async (t) => {
  const state =
    'remote_state {\n backend = "gcs"\n generate = { path = "b.tf", if_exists = "skip" }\n config = { bucket = "b", prefix = "p" }\n}';
  const unit = `${state}\ninputs = { long = "\${format("%500s", "the end")}" }`;
  const units = Array.from({ length: 12 }, (_, number) => [`unit${number}/terragrunt.hcl`, unit]);
  const page = await visitWith(t, { ...Object.fromEntries(units), "gruntle.hcl": "# rules" });
  const view = page.getByRole("tabpanel");
  await view.getByRole("button", { name: "Show all 502 characters" }).click();
  await sees(view, 'the end"');

  await showView(page, "State");
  await view.getByRole("button", { name: "Show more (5 left)" }).click();
  await view.getByRole("button", { name: "unit9" }).waitFor();
  const border = () => view.locator(".object").evaluate((it) => getComputedStyle(it).borderColor);
  const red = await border();
  await retype(page, "# rules", 'allow "state-collision" {\nunits = ["unit*"]\nreason = "One at a time."');
  await sees(view, "Every collision is allowed");
  assert.notEqual(await border(), red);
  assert.equal(await page.locator(".results :is(.error, .alarm)").count(), 0);
});

for (const colorScheme of ["light", "dark"]) {
  test(`the button turns a ${colorScheme} page the other way, also after a reload`, async (t) => {
    const page = await visit(t, "", { colorScheme });
    const isLight = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] > 128);
    assert.equal(await isLight(), colorScheme === "light");
    await page.getByLabel("Switch between light and dark").click();
    assert.equal(await isLight(), colorScheme !== "light");
    await page.reload();
    assert.equal(await isLight(), colorScheme !== "light");
  });
}

test("every example is offered, and every view answers for it within a phone's width", async (t) => {
  const page = await visit(t, "", { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const folders = fs.readdirSync(new URL("../../../examples", import.meta.url), { withFileTypes: true });
  for (const { name } of folders.filter((entry) => entry.isDirectory())) {
    await page.getByLabel("Tree").selectOption(name);
    await page.locator(`.app[data-open="example=${name}"]`).waitFor();
    for (const title of VIEWS) {
      const view = await showView(page, title);
      await view.locator(".verdict, .card, .empty:not(.pending)").first().waitFor();
      assert.equal(await view.getByText("There is no answer").count(), 0, `${name}: ${title}`);
      assert(await page.getByRole("tablist").evaluate((it) => it.scrollWidth <= it.clientWidth), name);
      assert(
        await view.evaluate((it) => it.scrollWidth <= it.clientWidth && document.body.scrollWidth <= innerWidth),
        `${name}: ${title}`,
      );
    }
  }
});
