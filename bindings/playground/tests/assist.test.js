import assert from "node:assert/strict";
import test from "node:test";

import { editor, goToLine, openFile, retype, sees, showView, visit, visitWith } from "./support.js";

/** Moves the mouse over the first `word` in the first line that holds `text`. */
async function pointAt(page, text, word) {
  const line = page.locator(".cm-line", { hasText: text }).first();
  await line.scrollIntoViewIfNeeded();
  const { x, y } = await line.evaluate((element, word) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.data.includes(word));
    const [range, at] = [new Range(), texts.currentNode.data.indexOf(word)];
    range.setStart(texts.currentNode, at + 1);
    range.setEnd(texts.currentNode, at + 2);
    return range.getBoundingClientRect().toJSON();
  }, word);
  await page.mouse.move(x + 2, y + 8);
}

test("hovering in a shared file shows the value for the chosen unit, and where it was set", async (t) => {
  const page = await visit(t, "#example=live");
  await page.getByLabel("Unit").selectOption("prod/us-east-1/database");
  await pointAt(page, "Environment = ", "environment");
  await sees(page.getByRole("tooltip"), '"prod"');
  await sees(page.getByRole("tooltip"), "in prod/us-east-1/database");
  await page.getByRole("tooltip").getByRole("button", { name: "prod/account.hcl" }).first().click();
  await editor(page, "prod/account.hcl").waitFor();
});

test("hovering tells an unknown from null, on the first line of a file that Windows saved", async (t) => {
  const page = await visitWith(t, {
    "a/terragrunt.hcl":
      '\ufeffinputs = { "😀" = local.both }\r\nlocals { both = { a = null, b = get_aws_account_id() } }\r\n',
  });
  await pointAt(page, "inputs", "both");
  await sees(page.getByRole("tooltip"), '{"a":null,"b":(unknown: get_aws_account_id())}');
});

test("F12 and a click with Ctrl go to the definition", async (t) => {
  const page = await visit(t, "#example=live");
  await openFile(page, "dev/eu-west-1/app/terragrunt.hcl");
  await pointAt(page, "image = ", "image");
  await page.keyboard.down("Control");
  await page.mouse.down();
  await page.mouse.up();
  await page.keyboard.up("Control");
  await editor(page, "modules/app/main.tf").waitFor();
  await sees(page.locator(".cm-activeLine"), 'variable "image"');
  await goToLine(page, "= var.replicas");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("F12");
  await sees(page.locator(".cm-activeLine"), 'variable "replicas"');
});

test("Enter takes a completion only once the user has moved to it", async (t) => {
  const page = await visitWith(t, { "a/terragrunt.hcl": "locals {\n a = 1\n}" });
  await retype(page, "a = 1", "a = upp");
  await page.getByRole("option", { name: "upper" }).waitFor();
  await page.keyboard.type("\nb = 2", { delay: 100 });
  assert.match(await editor(page, "a/terragrunt.hcl").innerText(), /a = upp\s+b = 2/);
});

test("a half-typed line is completed, and meanwhile costs no other value and no other file", async (t) => {
  const page = await visit(t, "#example=live");
  await openFile(page, "common/app.hcl");
  await retype(page, "database_host", "database_host = dependency.database.outputs.");
  await page.getByRole("option", { name: "host" }).waitFor();
  const findings = page.getByRole("region", { name: "Findings" });
  await sees(findings, "common/app.hcl:13");
  assert.equal(await findings.locator(".finding").count(), 1);
  await sees(page.getByTitle("inputs.replicas"), "1");
  await page.getByRole("option", { name: "host" }).click();
  await sees(findings, "none");
  await sees(await showView(page, "Changes"), /No edits yet/);
});
