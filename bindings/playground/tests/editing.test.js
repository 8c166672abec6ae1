import assert from "node:assert/strict";
import test from "node:test";

import { editor, FIXED, goToLine, openFile, row, sees, showView, visit, visitWith } from "./support.js";

const hasFocus = (locator) => locator.and(locator.page().locator(":focus")).waitFor();

test("clicking a value jumps to the line that set it", async (t) => {
  const page = await visit(t);
  const view = await showView(page, "Configuration");
  await view.getByLabel("Unit").selectOption("platform/storage");
  await view.getByTitle("inputs.name", { exact: true }).click();
  await page.getByRole("textbox", { name: "common/namespace.hcl" }).waitFor();
  await sees(page.locator(".spotlight"), /^name$/);
  await view.getByTitle('inputs.labels["app.kubernetes.io/managed-by"]').click();
  await page.locator(".spotlight", { hasText: "app.kubernetes.io/managed-by" }).first().waitFor();
  assert.equal(await view.getByLabel("Unit").inputValue(), "platform/storage");
});

test("Enter pressed twice on a value or a finding changes no file", async (t) => {
  const page = await visit(t);
  const view = await showView(page, "Configuration");
  for (const button of [
    view.getByTitle("inputs.name", { exact: true }),
    page.getByRole("button", { name: "root.hcl:12" }),
  ]) {
    await button.press("Enter");
    await page.locator(".spotlight").first().waitFor();
    await page.keyboard.press("Enter");
    await hasFocus(button);
  }
  assert.equal(await page.getByRole("button", { name: "Discard edits" }).count(), 0);
});

test("Configuration follows the open file, and stays with a unit that reads a shared one", async (t) => {
  const page = await visit(t, "#example=live");
  for (const [file, unit] of [
    ["prod/us-east-1/database/terragrunt.hcl", "prod/us-east-1/database"],
    ["root.hcl", "prod/us-east-1/database"],
    ["modules/network/main.tf", "dev/eu-west-1/network"],
    ["prod/eu-west-1/region.hcl", "prod/eu-west-1/app"],
  ]) {
    await openFile(page, file);
    await sees(page.getByRole("tabpanel"), `${unit}/terraform.tfstate`);
  }
});

test("a button applies a proposed fix, and the editor's undo takes it back", async (t) => {
  const page = await visit(t);
  await page.getByRole("button", { name: "Apply the fix" }).click();
  await sees(page, FIXED);
  await page.keyboard.press("Control+z");
  await sees(page, "3 units share state");
});

const generate = 'generate = { path = "b.tf", if_exists = "skip" }';
const FIXABLE = {
  "a value of several lines": `remote_state {\n backend = "gcs"\n ${generate}\n config = {\n  "prefix" = join("/", [\n"é😀",\n"b"]), bucket = "b"\n }\n}\n`,
  "a value with brackets in strings and comments": `remote_state {\n backend = "gcs"\n ${generate}\n config = { prefix = lower("\${trim("a)", "\\"")}$\${" /* ( */ ), bucket = "b" } # }\n}\n`,
  "a heredoc": `remote_state {\n backend = "gcs"\n ${generate}\n config = {\n  prefix = chomp(<<-END\n   a"(\n   END\n  )\n  bucket = "b"\n }\n}\n`,
  "a setting that is absent": `remote_state {\n backend = "gcs"\n ${generate}\n config = {\n  bucket = "b"\n }\n}\n`,
};

for (const [name, root] of Object.entries(FIXABLE)) {
  test(`a fix applies to ${name}, in a file that Windows saved`, async (t) => {
    const unit = 'include "root" { path = find_in_parent_folders("root.hcl") }';
    const saved = `\ufeff${root.replaceAll("\n", "\r\n")}`;
    const page = await visitWith(t, { "root.hcl": saved, "a/terragrunt.hcl": unit, "b/terragrunt.hcl": unit });
    await page.getByRole("button", { name: "Apply the fix" }).click();
    await sees(await showView(page, "State"), FIXED);
    // Only the byte order mark: a stray carriage return would be drawn too.
    assert.equal(await page.locator(".cm-specialChar").count(), 1);
  });
}

test("a proposed rule goes into gruntle.hcl", async (t) => {
  const module = 'resource "aws_vpc" "a" {\n tags = { a = "b" }\n lifecycle { ignore_changes = [tags] }\n}';
  const page = await visitWith(t, { "a/terragrunt.hcl": "", "a/main.tf": module, "gruntle.hcl": "# mine" });
  await page.getByRole("button", { name: "Add to gruntle.hcl" }).click();
  await sees(editor(page, "gruntle.hcl"), "kubernetes.io/*");
  assert.match(await editor(page, "gruntle.hcl").innerText(), /^# mine\s+ignore "aws_vpc\.a"/);
});

test("findings do not cover the line being typed", async (t) => {
  const page = await visitWith(t, { "a/terragrunt.hcl": `${"#\n".repeat(80)}inputs = { v = 1 }` });
  await sees(page, "1 unit checked");
  await editor(page, "a/terragrunt.hcl").press("Control+End");
  await page.keyboard.insertText("\nskip = local.absent");
  await page.locator(".problems .finding").first().waitFor();
  await page.waitForFunction(() => {
    const { left, bottom } = document.querySelector(".cm-activeLine").getBoundingClientRect();
    return document.elementFromPoint(left + 10, bottom - 2).closest(".cm-activeLine");
  });
});

test("the focus survives Delete and Escape", async (t) => {
  const page = await visit(t);
  await row(page, "platform/ingress/terragrunt.hcl").press("Delete");
  await hasFocus(row(page, "platform/monitoring"));
  await page.keyboard.press("F2");
  await page.getByLabel("Path").press("Escape");
  await hasFocus(row(page, "platform/monitoring"));
  for (const name of ["Add a file", "Share"]) {
    const button = page.getByRole("button", { name, exact: true });
    await button.press("Enter");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Escape");
    await hasFocus(button);
  }
  await page.getByLabel("Delete this file").press("Enter");
  await hasFocus(page.getByRole("region", { name: "Editor" }));
});

test("filters ignore case, and say when nothing matches", async (t) => {
  const page = await visit(t, "#example=layered-tfvars");
  const view = await showView(page, "State");
  for (const [label, place] of [
    ["Find a file", page.getByRole("navigation", { name: "Files" })],
    ["Find a unit", view],
  ]) {
    await page.getByLabel(label).fill("absent");
    await sees(place, "matches “absent”");
    await page.getByLabel(label).fill("US-East");
    await sees(place, "us-east-1");
    assert.doesNotMatch(await place.innerText(), /eu-west-1|matches/);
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
