// The package's own files in Chromium, with no bundler: on the page and in a worker.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import test, { after, before } from "node:test";

import { DEEP } from "./deep.js";
import { launchBrowser, rustAnswers, sameText } from "./support.js";

const dist = new URL("../dist/", import.meta.url);
let server, browser, page;

before(async () => {
  server = http.createServer(({ url }, response) => {
    const name = url.replace(/^\/(untyped\/)?/, "");
    if (url === "/") return response.setHeader("content-type", "text/html").end("<!doctype html>");
    if (!fs.existsSync(new URL(name, dist))) return response.writeHead(404).end();
    const wasm = url.startsWith("/untyped/") ? "application/octet-stream" : "application/wasm";
    response.setHeader("content-type", name.endsWith(".js") ? "text/javascript" : wasm);
    response.end(fs.readFileSync(new URL(name, dist)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  browser = await launchBrowser();
  page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
});

after(async () => {
  await browser?.close();
  server.close();
});

/** Each runs `job(package, input)` in the browser. Playwright would be slow to carry a large input as an object. */
const PLACES = {
  page: (job, input) =>
    page.evaluate(
      async ([job, input]) => (0, eval)(`(${job})`)(await import("/index.js"), JSON.parse(input)),
      [String(job), JSON.stringify(input)],
    ),
  worker: (job, input) =>
    page.evaluate(
      ([job, input]) => {
        const script = `import * as gruntle from "${location.origin}/index.js";
          onmessage = ({ data }) => (${job})(gruntle, JSON.parse(data)).then(postMessage, reportError);`;
        const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), {
          type: "module",
        });
        worker.postMessage(input);
        return new Promise((resolve, reject) => {
          worker.onmessage = ({ data }) => resolve(data);
          worker.onerror = ({ message }) => reject(new Error(message));
        }).finally(() => worker.terminate());
      },
      [String(job), JSON.stringify(input)],
    ),
};

/** Everything at and below `at` as `[path, kind, content]`. */
function entries(at) {
  const stats = fs.lstatSync(at);
  if (stats.isSymbolicLink()) return [[at, "symlink", fs.readlinkSync(at)]];
  if (stats.isFile()) return [[at, "file", fs.readFileSync(at, "latin1")]];
  const names = fs.readdirSync(at);
  return [[at, "dir", names], ...names.flatMap((name) => entries(`${at}/${name}`))];
}

async function answer({ Engine, loadPacks, parseJson }, { tree, setup, requests }) {
  const all = new Map(tree.map(([path, kind, content]) => [path, { kind, content }]));
  const top = tree[0][0];
  const vfs = {
    kind: (path) => all.get(path)?.kind ?? (path === "/" || top.startsWith(`${path}/`) ? "dir" : undefined),
    list: (path) => all.get(path)?.content.map((name) => [name, all.get(`${path}/${name}`).kind]),
    read: (path) => all.get(path) && Uint8Array.from(all.get(path).content, (byte) => byte.charCodeAt(0)),
    readLink: (path) => all.get(path).content,
  };
  const engine = await Engine.fromVfs(vfs, { columns: "characters", ...parseJson(setup) });
  const answers = [];
  for (const request of requests) {
    let text = engine.callJson(request);
    for (let missing; (missing = JSON.parse(text).missing_packs); text = engine.callJson(request))
      await loadPacks(missing);
    answers.push(text);
  }
  return answers;
}

async function codes({ Engine }, trees) {
  const found = {};
  for (const [name, files] of Object.entries(trees)) {
    found[name] = (await Engine.fromFiles(files)).check().diagnostics.map(({ code }) => code);
  }
  return found;
}

for (const [place, run] of Object.entries(PLACES)) {
  for (const { name, dir, setup, requests, answers } of rustAnswers()) {
    test(`${name}: a ${place} answers as Rust does`, async () => {
      sameText((await run(answer, { tree: entries(dir), setup, requests })).join("\n"), answers.join("\n"));
    });
  }

  test(`deep input reaches a limit before the end of a ${place}'s stack`, async () => {
    const found = await run(codes, DEEP);
    for (const name of Object.keys(DEEP)) assert(found[name].includes("limit-exceeded"), name);
  });
}

test("the module can be elsewhere, with any media type, and a missing one is named", async () => {
  const [missing, count, folder] = await PLACES.worker(async ({ Engine, load }) => {
    const missing = await load(`${location.origin}/absent.wasm`).catch((error) => error.message);
    await load(`${location.origin}/untyped/gruntle.wasm`);
    const engine = await Engine.fromFiles({ "a/terragrunt.hcl": "" });
    return [missing, engine.check().unit_count, await Engine.fromDir(".").catch((error) => error.message)];
  }, null);
  assert.match(missing, /absent\.wasm answered 404/);
  assert.equal(count, 1);
  assert.match(folder, /only Node can open a folder/);
});
