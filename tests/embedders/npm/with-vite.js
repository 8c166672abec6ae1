// The main job in Chromium: from a Vite build and from Vite's development server, with no configuration.

import assert from "node:assert/strict";

import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";

const options = { root: import.meta.dirname, logLevel: "warn" };
const loopback = { host: "127.0.0.1", port: 0 };
await build(options);
const servers = [
  await preview({ ...options, preview: loopback }),
  await (await createServer({ ...options, server: loopback })).listen(),
];
const browser = await chromium.launch({ executablePath: process.env.GRUNTLE_CHROMIUM });
try {
  const found = [];
  for (const server of servers) {
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    await page.waitForFunction(() => document.title);
    found.push(await page.title());
  }
  assert.equal(found[1], found[0]);
  console.log(found[0]);
} finally {
  await Promise.all([browser, ...servers].map((it) => it.close()));
}
