import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import test from "node:test";
import { gzipSync } from "node:zlib";

import { folderOf, given } from "../../js/tests/support.js";
import { drop, goToLine, openFile, pickFolder, retype, sees, shareLink, showView, visit } from "./support.js";

const FIXED = "Every unit has a state object of its own";
const fix = (page) => retype(page, "secret_suffix", "secret_suffix = basename(get_terragrunt_dir())");
const md5 = (content) => createHash("md5").update(content).digest("hex");

test("edits survive a reload and a visit to another example, until they are discarded", async (t) => {
  const page = await visit(t);
  await fix(page);
  await page.reload();
  await sees(page, FIXED);
  await page.getByLabel("Tree").selectOption("live");
  await sees(page, "9 units checked");
  await page.goBack();
  await sees(page, FIXED);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Discard edits" }).click();
  await sees(page, "3 units share state");
});

test("a shared link opens in another profile, and again on reload", async (t) => {
  const author = await visit(t);
  await fix(author);
  const reader = await visit(t, await shareLink(author));
  for (let round = 0; round < 2; round++) {
    await sees(await showView(reader, "State"), FIXED);
    await reader.reload();
  }
});

test("a damaged link gets a message, and the first example", async (t) => {
  const whole = await shareLink(await visit(t));
  const link = (json) => `#files=${gzipSync(JSON.stringify(json)).toString("base64url")}`;
  const flipped = whole.slice(0, 200) + (whole[200] === "A" ? "B" : "A") + whole.slice(201);
  const shapeless = [link([]), link({ loaded: [["a", 1]], edits: [] }), link({ loaded: [["../a", ""]], edits: [] })];
  for (const fragment of [whole.slice(0, -20), flipped, "#files=%%", "#example=absent", ...shapeless]) {
    const page = await visit(t, fragment);
    await sees(page.getByRole("alert"), "This link is damaged");
    await sees(page, "3 units share state");
    await page.close();
  }
});

test("a dropped folder keeps its bytes through edits, a reload and a link", async (t) => {
  const [zip, text] = [Buffer.from([0x50, 0xff, 0, 1]), "\ufeffone\r\ntwo\r\n"];
  const dir = folderOf(t, {
    "a/terragrunt.hcl": 'inputs = { zip = filemd5("app.zip"), text = filemd5("notes.txt") }',
    "a/app.zip": zip,
    "a/notes.txt": text,
    ".git/config": "",
  });
  const page = await visit(t);
  await drop(page, dir);
  await sees(page, md5(text));
  assert.equal(await page.getByRole("treeitem", { name: ".git" }).count(), 0);
  await openFile(page, "a/app.zip");
  await sees(page, "This is a binary file");
  await openFile(page, "a/notes.txt");
  await goToLine(page, "two");
  await page.keyboard.type("\n3");
  await page.reload();
  for (const shown of [page, await visit(t, await shareLink(page))]) {
    await sees(shown, md5(zip));
    await sees(shown, md5("\ufeffone\r\ntwo\r\n3\r\n"));
  }
});

test("files can be added, dropped in and deleted", async (t) => {
  const page = await visit(t);
  await page.getByLabel("Add a file").click();
  await page.keyboard.type("platform/new/terragrunt.hcl\n");
  await sees(page, "4 units checked");
  await drop(page, `${folderOf(t, { "root.hcl": "inputs = { dropped = true }" })}/root.hcl`);
  await sees(page.getByRole("textbox", { name: "root.hcl" }), "dropped");
  await openFile(page, "platform/new/terragrunt.hcl");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByLabel("Delete this file").click();
  await sees(page, "3 units checked");
});

test("a folder too large for a link says so", async (t) => {
  const page = await visit(t);
  await pickFolder(page, folderOf(t, { "a/terragrunt.hcl": "", noise: randomBytes(100_000) }));
  await sees(page, "1 unit checked");
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await sees(page.getByRole("alert"), "too large for a link");
});

test("names, values and messages stay text", async (t) => {
  const tag = "<img src=x>";
  const page = await visit(t);
  await pickFolder(
    page,
    folderOf(t, {
      [`${tag}/terragrunt.hcl`]: `inputs = { "${tag}" = "${tag}" }`,
      "z/terragrunt.hcl": `inputs = { a = file("${tag}") }`,
    }),
  );
  await sees(page.getByRole("region", { name: "Findings" }), tag);
  await sees(page.getByRole("tree"), tag);
  for (const name of ["Configuration", "State", "Graph"]) {
    await (await showView(page, name)).getByRole("button", { name: tag }).first().waitFor();
    assert.equal(await page.locator("main img[src=x]").count(), 0);
  }
});

test("typing goes on in a tree of 1,000 units, and every view follows", async (t) => {
  const page = await visit(t);
  await pickFolder(page, given("GRUNTLE_LARGE_TREE"));
  await sees(page, "1,000 units checked");
  await openFile(page, "root.hcl");
  const view = await showView(page, "State");
  // Each key spoils every unit, so the worker is busy throughout.
  await retype(page, /^\s*key\s*=/, 'key = "the-same-for-all"');
  await sees(page.locator(".cm-content"), /key = "the-same-for-all"$/);
  await sees(view, "1,000 units share state");
  await sees(view, "the-same-for-all");
  await sees(await showView(page, "Graph"), "1,000 units in");
  await sees(await showView(page, "Changes"), "1,000 units");
});
