import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { chromium, firefox } from "playwright-core";

/** A variable that `cargo xtask test` sets. */
export function given(name) {
  assert(process.env[name], `${name} is not set; run the tests with \`cargo xtask test\``);
  return process.env[name];
}

/** What Rust answered to the requests that all hosts share, and to the expression cases. */
export function rustAnswers() {
  const folder = given("GRUNTLE_HOST_ANSWERS");
  const cases = fs.readdirSync(folder).map((name) => {
    const [dir, setup, ...turns] = fs.readFileSync(path.join(folder, name), "utf8").trimEnd().split("\n");
    const [requests, answers] = [0, 1].map((side) => turns.filter((_, index) => index % 2 === side));
    return { name: path.parse(name).name, dir, setup, requests, answers };
  });
  assert(cases.length > 0);
  return cases;
}

/** Compares long texts, and shows only where they part. */
export function sameText(actual, expected) {
  if (actual === expected) return;
  let at = 0;
  while (actual[at] === expected[at]) at++;
  const around = (text) => text.slice(Math.max(0, at - 300), at + 300);
  assert.equal(around(actual), around(expected));
}

/** A folder with `files`, which is removed after the test. */
export function folderOf(context, files) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gruntle-")));
  context.after(() => fs.rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

/** A project of `files`, with the package's tarball unpacked where npm puts it. */
export function projectOf(context, files) {
  const dir = folderOf(context, { "package.json": '{ "type": "module" }', ...files });
  const installed = path.join(dir, "node_modules/gruntle");
  fs.mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", given("GRUNTLE_TARBALL"), "--strip-components=1", "-C", installed]);
  return dir;
}

export const isFirefox = () => path.basename(given("GRUNTLE_BROWSER")).startsWith("firefox");

/** Chromium, or a stock Firefox over WebDriver BiDi. Playwright after 1.64 sends commands that Firefox 153 ESR lacks. */
export function launchBrowser(colorScheme = "light") {
  const executablePath = given("GRUNTLE_BROWSER");
  // Firefox takes the scheme only for the whole browser.
  const firefoxUserPrefs = { "layout.css.prefers-color-scheme.content-override": colorScheme === "dark" ? 0 : 1 };
  return isFirefox()
    ? firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs })
    : chromium.launch({ executablePath, args: ["--disable-quic"] });
}
