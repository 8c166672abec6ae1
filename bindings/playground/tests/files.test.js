import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import test from "node:test";

import { folderOf, given } from "../../js/tests/support.js";
import {
  answer,
  discardEdits,
  drag,
  drop,
  editor,
  FIXED,
  fixCollision,
  goToLine,
  openFile,
  openTab,
  pickFolder,
  retype,
  row,
  sees,
  shareLink,
  showView,
  visit,
  visitWith,
} from "./support.js";

const md5 = (content) => createHash("md5").update(content).digest("hex");

test("edits survive a reload and a visit to another example, until they are discarded", async (t) => {
  const page = await visit(t);
  await fixCollision(page);
  await page.reload();
  await sees(page, FIXED);
  await page.getByLabel("Tree").selectOption("live");
  await sees(page, "9 units checked");
  await page.evaluate(() => history.back());
  await sees(page, FIXED);
  await discardEdits(page);
  await sees(page, "3 units share state");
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

test("opening or dropping another folder keeps the first and its edits, until it is removed", async (t) => {
  const page = await visitWith(t, { "a/terragrunt.hcl": "# first" });
  const [first, chooser] = [new URL(page.url()).hash.slice(1), page.getByLabel("Tree")];
  await retype(page, "first", "# edited");
  await pickFolder(page, folderOf(t, { "b/terragrunt.hcl": "# second" }));
  await sees(page, "# second");
  await drop(page, folderOf(t, { "c/terragrunt.hcl": "# third" }));
  await sees(page, "# third");
  await page.reload();
  await chooser.selectOption(first);
  await sees(page, "# edited");
  await Promise.all([answer(page, true), page.getByLabel("Remove this folder").click()]);
  await sees(page, "3 units share state");
  await page.goto(new URL(`#${first}`, page.url()).href);
  await sees(page.getByRole("alert"), "A folder stays in the browser that opened it");
});

test("a file dropped over an edited one asks first, and can be undone", async (t) => {
  const page = await visit(t);
  const file = `${folderOf(t, { "root.hcl": "inputs = { dropped = true }" })}/root.hcl`;
  await fixCollision(page);
  const [question] = await Promise.all([answer(page, false), drop(page, file)]);
  assert.match(question, /Replace root\.hcl, which you have edited/);
  await sees(editor(page, "root.hcl"), "basename");
  await Promise.all([answer(page, true), drop(page, file)]);
  await sees(editor(page, "root.hcl"), "dropped");
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await sees(editor(page, "root.hcl"), "basename");
});

test("two tabs on one tree keep each other's edits", async (t) => {
  const one = await visitWith(t, { "a.hcl": "# a", "b.hcl": "# b" });
  const two = await openTab(one.context(), one.url());
  await retype(one, "# a", "# from one");
  await goToLine(two, "# from one");
  await two.keyboard.type(" and two");
  await openFile(two, "b.hcl");
  await retype(two, "# b", "# only two");
  await goToLine(one, "and two");
  await one.keyboard.type(" again");
  await one.reload();
  await sees(one, "# from one and two again");
  await openFile(one, "b.hcl");
  await sees(one, "# only two");
});

test("two tabs on two folders do not mix them", async (t) => {
  const one = await visitWith(t, { "a.hcl": "# first" });
  const two = await openTab(one.context(), one.url());
  await pickFolder(two, folderOf(t, { "b.hcl": "# second" }));
  await sees(two, "# second");
  await retype(one, "first", "# edited");
  for (const [page, name, text] of [
    [one, "a.hcl", "# edited"],
    [two, "b.hcl", "# second"],
  ]) {
    await page.reload();
    await sees(page, text);
    assert.deepEqual(await page.getByRole("treeitem").allInnerTexts(), [name]);
  }
});

test("a folder and edits that the first version stored still open", async (t) => {
  const page = await visit(t);
  const home = page.url();
  // A page of the same origin that does not open the database.
  await page.route("**/blank", (route) =>
    route.fulfill({ contentType: "text/html", body: '<link rel="icon" href="data:,">' }),
  );
  await page.goto(new URL("blank", home).href);
  await page.evaluate(async () => {
    indexedDB.deleteDatabase("gruntle-playground");
    const request = indexedDB.open("gruntle-playground");
    request.onupgradeneeded = () => {
      const values = request.result.createObjectStore("values");
      values.put(
        {
          key: "folder",
          title: "mine",
          loaded: new Map([
            ["a.hcl", "# a"],
            ["b.hcl", "# b"],
          ]),
        },
        "folder",
      );
      values.put(new Map([["a.hcl", "# edited"]]), "edits folder");
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    request.result.close();
  });
  await page.goto(`${home}#folder`);
  await sees(page, "# edited");
  await row(page, "b.hcl").waitFor();
});

test("a tree can be built from nothing", async (t) => {
  const page = await visit(t);
  await page.getByLabel("Tree").selectOption("Empty tree");
  await page.getByRole("button", { name: "New file" }).click();
  await page.getByLabel("Path").pressSequentially("app/terragrunt.hcl\n");
  await editor(page, "app/terragrunt.hcl").waitFor();
  await page.keyboard.type("inputs = { size = 41 + 1 }");
  await sees(page.getByTitle("inputs.size"), "42");
  await sees((await showView(page, "Changes")).getByRole("region", { name: "app" }), "added");
});

test("deleting a file or a folder can be undone, edits and all", async (t) => {
  const page = await visit(t);
  await fixCollision(page);
  await page.getByLabel("Delete this file").click();
  await row(page, "platform/storage").hover();
  await page.getByLabel("Delete platform/storage", { exact: true }).click();
  await sees(page, "2 units checked");
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await sees(page, "3 units checked");
  await page.getByLabel("Undo: Deleted root.hcl").click();
  await sees(editor(page, "root.hcl"), "basename");
  await sees(page, FIXED);
});

test("a folder goes with its last file", async (t) => {
  const page = await visitWith(t, {
    "a/terragrunt.hcl": 'inputs = { v = try(fileexists("d"), "a folder") }',
    "a/d/f": "",
  });
  await sees(page.getByTitle("inputs.v"), "a folder");
  await row(page, "a/d/f").press("Delete");
  await sees(page.getByTitle("inputs.v"), "false");
});

test("files and folders can be renamed and moved, but not over others", async (t) => {
  const page = await visitWith(t, { "a/terragrunt.hcl": "# a", "a/notes": "", "b/terragrunt.hcl": "# b" });
  const moveTo = async (path) => {
    await page.getByLabel("Path").fill(path);
    await page.keyboard.press("Enter");
  };
  await row(page, "a").press("F2");
  for (const [path, refusal] of [
    ["b", "is there already"],
    ["b/terragrunt.hcl", "both a file and a folder"],
    ["../a", "Give a path"],
  ]) {
    await moveTo(path);
    await sees(page.getByRole("dialog").getByRole("alert"), refusal);
  }
  await moveTo("prod/app");
  await sees(editor(page, "prod/app/terragrunt.hcl"), "# a");
  await drag(row(page, "prod/app/notes"), row(page, "b"));
  await row(page, "b/notes").waitFor();
  await retype(page, "# a", "# later");
  await page.getByLabel("Undo: Moved prod/app/notes").click();
  const [question] = await Promise.all([answer(page, false), page.getByLabel("Undo: Moved a to").click()]);
  assert.match(question, /later edits to prod\/app\/terragrunt\.hcl/);
  await page.reload();
  await sees(page, "# later");
  await row(page, "prod/app/notes").waitFor();
  assert.equal(await row(page, "a").count(), 0);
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

test("a tree of 1,000 units opens with progress, typing goes on in it, and every view follows", async (t) => {
  const page = await visit(t);
  await page.evaluate(() => {
    globalThis.shares = new Set();
    const note = () => globalThis.shares.add(document.querySelector("progress")?.position);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  await pickFolder(page, given("GRUNTLE_LARGE_TREE"));
  await sees(page, "1,000 units checked");
  assert(await page.evaluate(() => [...globalThis.shares].filter((share) => share > 0 && share < 1).length > 1));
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
