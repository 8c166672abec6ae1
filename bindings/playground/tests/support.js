import assert from "node:assert/strict";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";

import { preview } from "vite";

import { folderOf, launchChromium } from "../../js/tests/support.js";

let server, browser;

before(async () => {
  const root = fileURLToPath(new URL("..", import.meta.url));
  server = await preview({ root, logLevel: "warn", preview: { host: "127.0.0.1", port: 0 } });
  browser = await launchChromium();
});

after(() => Promise.all([browser?.close(), server?.close()]));

/** The built page in a new profile. The test fails if the page throws, logs an error or asks another origin. */
export async function visit(test, fragment = "", options = {}) {
  const [home] = server.resolvedUrls.local;
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => request.url().startsWith(home) || faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  context.setDefaultTimeout(20_000);
  return openTab(context, home + fragment);
}

export async function openTab(context, address) {
  const page = await context.newPage();
  await page.goto(address);
  await page.getByText(/units? checked/).waitFor({ state: "attached" });
  return page;
}

/** The page with `files` opened as a folder. */
export async function visitWith(test, files, options) {
  const page = await visit(test, "#empty", options);
  await pickFolder(page, folderOf(test, files));
  await page.locator('.app[data-open^="folder="]').waitFor();
  return page;
}

/** Answers the next question of the page, and gives its text. */
export async function answer(page, agrees) {
  const dialog = await page.waitForEvent("dialog");
  await (agrees ? dialog.accept() : dialog.dismiss());
  return dialog.message();
}

export async function discardEdits(page) {
  await Promise.all([answer(page, true), page.getByRole("button", { name: "Discard edits" }).click()]);
}

export const row = (page, path) => page.getByRole("tree").getByTitle(path, { exact: true });

export const editor = (page, path) => page.getByRole("textbox", { name: path, exact: true });

export const sees = (place, text) => place.getByText(text).first().waitFor();

export async function showView(page, name) {
  await page.getByRole("tab", { name }).click();
  return page.getByRole("tabpanel");
}

export async function openFile(page, path) {
  await page.getByLabel("Find a file").fill(path);
  await row(page, path).click({ position: { x: 8, y: 8 } });
  await page.getByLabel("Find a file").fill("");
}

/** Puts the cursor at the end of the first line that holds `text`. */
export async function goToLine(page, text) {
  await page.locator(".cm-line", { hasText: text }).first().click();
  await page.keyboard.press("End");
}

/** Types `line` in place of the first one that holds `text`. */
export async function retype(page, text, line) {
  await goToLine(page, text);
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type(line);
}

/** The fragment of a link. `choose` may work the dialog first. */
export async function shareLink(page, choose = () => undefined) {
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await choose(page.getByRole("dialog"));
  await page.getByRole("button", { name: "Copy link", disabled: false }).waitFor();
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.keyboard.press("Escape");
  return new URL(link).hash;
}

export function pickFolder(page, dir) {
  return page.locator("input[type=file]").setInputFiles(dir);
}

/** Drops files or folders from the disk, as a file manager does. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 500,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

/** What State says once `fixCollision` has edited the first example. */
export const FIXED = "Every unit has a state object of its own";

export function fixCollision(page) {
  return retype(page, "secret_suffix", "secret_suffix = basename(get_terragrunt_dir())");
}
