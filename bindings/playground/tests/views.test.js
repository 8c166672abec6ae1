import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";

import { goToLine, openFile, retype, sees, showView, visit } from "./support.js";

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

test("clicking a value jumps to the line that set it", async (t) => {
  const page = await visit(t);
  const view = await showView(page, "Configuration");
  await view.getByLabel("Unit").selectOption("platform/storage");
  await view.getByTitle("inputs.name", { exact: true }).click();
  await page.getByRole("textbox", { name: "common/namespace.hcl" }).waitFor();
  await page.waitForFunction(() => getSelection().toString() === "name");
  await view.getByTitle('inputs.labels["app.kubernetes.io/managed-by"]').click();
  await page.waitForFunction(() => getSelection().toString() === '"app.kubernetes.io/managed-by"');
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
      assert(
        await view.evaluate((it) => it.scrollWidth <= it.clientWidth && document.body.scrollWidth <= innerWidth),
        `${name}: ${title}`,
      );
    }
  }
});

test("the keyboard alone leads from the files through the editor to the views", async (t) => {
  const page = await visit(t);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByLabel("Add a file").focus();
  await press("Tab", "Home", "ArrowRight", "Enter");
  await page.getByRole("textbox", { name: "common/namespace.hcl" }).waitFor();
  await goToLine(page, "terraform");
  for (let step = 0; (await page.locator("[role=tab]:focus").count()) === 0; step++) {
    assert(step < 10, "the focus is trapped");
    await press("Tab");
  }
  await press("ArrowRight");
  await sees(page.getByRole("tabpanel"), "3 units in 1 step");
});
