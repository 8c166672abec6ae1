import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import test from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";

import { folderOf } from "../../js/tests/support.js";
import {
  discardEdits,
  editor,
  FIXED,
  fixCollision,
  openFile,
  pickFolder,
  retype,
  row,
  sees,
  shareLink,
  showView,
  visit,
  visitWith,
} from "./support.js";

const unpacked = (fragment) => gunzipSync(Buffer.from(fragment.slice("#files=".length), "base64url")).toString();

/** A tree in which a password has been redacted and a unit deleted. */
async function redacted(t) {
  const page = await visitWith(t, {
    "app/terragrunt.hcl": 'inputs = { word = "hunter2" }',
    "takeover/terragrunt.hcl": 'inputs = { price = "billions" }',
  });
  await retype(page, "hunter2", 'inputs = { word = "redacted" }');
  await page.getByLabel("Unit").selectOption("takeover");
  await row(page, "takeover").press("Delete");
  return page;
}

test("a link holds only what the sender sees, and that is the reader's baseline", async (t) => {
  const link = await shareLink(await redacted(t), async (dialog) => {
    await dialog.getByLabel("Include the old side").check();
    await dialog.getByLabel("Include the old side").uncheck();
  });
  assert.match(unpacked(link), /redacted/);
  assert.doesNotMatch(unpacked(link), /hunter2|billions|takeover/);
  const reader = await visit(t, link);
  await sees(await showView(reader, "Changes"), "No edits yet");
  await retype(reader, "redacted", "# mine");
  await discardEdits(reader);
  await sees(editor(reader, "app/terragrunt.hcl"), "redacted");
});

test("the old side goes into a link only when it is chosen and shown", async (t) => {
  const link = await shareLink(await redacted(t), async (dialog) => {
    await dialog.getByLabel("Include the old side").check();
    for (const text of ["hunter2", "billions"]) await sees(dialog.getByRole("group", { name: "Old side" }), text);
  });
  const reader = await visit(t, link);
  const changes = await showView(reader, "Changes");
  await sees(changes, "hunter2");
  await sees(changes, "With 2 files edited");
  assert.equal(await reader.getByRole("button", { name: "Discard edits" }).count(), 0);
  assert.doesNotMatch(unpacked(await shareLink(reader)), /hunter2|billions|takeover/);
});

test("a link opens on the sender's view, file and unit", async (t) => {
  const author = await visit(t, "#example=live");
  await openFile(author, "common/app.hcl");
  await author.getByLabel("Unit").selectOption("prod/us-east-1/database");
  await showView(author, "Graph");
  const reader = await visit(t, await shareLink(author));
  await reader.getByRole("tab", { name: "Graph", selected: true }).waitFor();
  await editor(reader, "common/app.hcl").waitFor();
  assert.equal(
    await (await showView(reader, "Configuration")).getByLabel("Unit").inputValue(),
    "prod/us-east-1/database",
  );
});

test("a link of the first version opens with its edits made", async (t) => {
  const json = {
    loaded: [["a/terragrunt.hcl", "inputs = { v = 1 }"]],
    edits: [["a/terragrunt.hcl", "inputs = { v = 2 }"]],
  };
  const page = await visit(t, `#files=${gzipSync(JSON.stringify(json)).toString("base64url")}`);
  await sees(await showView(page, "Changes"), "1 → 2");
});

test("a shared link opens in another profile, and again on reload", async (t) => {
  const author = await visit(t);
  await fixCollision(author);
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

test("a folder too large for a link says so", async (t) => {
  const page = await visit(t);
  await pickFolder(page, folderOf(t, { "a/terragrunt.hcl": "", noise: randomBytes(100_000) }));
  await sees(page, "1 unit checked");
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await sees(page.getByRole("alert"), "too large for a link");
});
