import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";

import { preview } from "vite";

import { folderOf, isFirefox, launchBrowser } from "../../js/tests/support.js";

let server;
/** By colour scheme. */
const browsers = {};

before(async () => {
  const root = fileURLToPath(new URL("..", import.meta.url));
  server = await preview({ root, logLevel: "warn", preview: { host: "127.0.0.1", port: 0 } });
});

after(() => Promise.all([...Object.values(browsers), server].map((it) => it?.close())));

/** The built page in a new profile. The test fails if the page throws, logs an error or asks another origin. */
export async function visit(test, fragment = "", options = {}) {
  const [home] = server.resolvedUrls.local;
  const { colorScheme = "light" } = options;
  const browser = (browsers[colorScheme] ??= await launchBrowser(colorScheme));
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  // Firefox logs a stream that fails even where the page handles it, as it does for a damaged link.
  const isHandled = (error) => error.stack.startsWith("Failed to read data from the ReadableStream");
  context.on("weberror", (event) => isHandled(event.error()) || faults.push(event.error().stack));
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
  return isFirefox() ? handOver(page, "change", [dir]) : page.locator("input[type=file]").setInputFiles(dir);
}

/** Drops files or folders from the disk, as a file manager does. */
export async function drop(page, ...files) {
  if (isFirefox()) return handOver(page, "drop", files);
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

export async function drag(from, to) {
  if (!isFirefox()) return from.dragTo(to);
  // WebDriver's mouse does not drag.
  await from.dispatchEvent("dragstart");
  for (const type of ["dragover", "drop"]) await to.dispatchEvent(type);
}

/** WebDriver can neither pick a folder nor drop anything, so the event is made in the page. */
function handOver(page, type, given) {
  const below = (at) => (fs.statSync(at).isFile() ? [at] : fs.readdirSync(at).flatMap((name) => below(join(at, name))));
  const files = given.flatMap((top) =>
    below(top).map((file) => [basename(file), relative(dirname(top), file), fs.readFileSync(file, "latin1")]),
  );
  const dispatch = ([type, json]) => {
    const files = JSON.parse(json).map(([name, path, content]) => {
      const file = new File([Uint8Array.from(content, (byte) => byte.charCodeAt(0))], name);
      return Object.defineProperty(file, "webkitRelativePath", { value: path });
    });
    const [input, event] = [document.querySelector("input[type=file]"), new Event(type, { bubbles: true })];
    Object.defineProperty(input, "files", { value: files, configurable: true });
    event.dataTransfer = { types: ["Files"], items: [], files };
    input.dispatchEvent(event);
  };
  return page.evaluate(dispatch, [type, JSON.stringify(files)]);
}

/** What State says once `fixCollision` has edited the first example. */
export const FIXED = "Every unit has a state object of its own";

export function fixCollision(page) {
  return retype(page, "secret_suffix", "secret_suffix = basename(get_terragrunt_dir())");
}
