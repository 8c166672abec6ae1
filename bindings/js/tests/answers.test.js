import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { gzipSync } from "node:zlib";

import { Engine, parseJson } from "gruntle";

import { DEEP } from "./deep.js";
import { rustAnswers, sameText } from "./support.js";

for (const { name, dir, setup, requests, answers } of rustAnswers()) {
  test(`${name}: Node answers as Rust does`, async () => {
    const open = () => Engine.fromDir(dir, { columns: "characters", ...parseJson(setup) });
    const [asText, asObjects] = [await open(), await open()];
    for (const [index, request] of requests.entries()) {
      sameText(asText.callJson(request), answers[index]);
      const { operation, ...fields } = parseJson(request);
      const method = operation.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      assert.deepEqual(asObjects[method](fields), parseJson(answers[index]));
    }
  });
}

for (const [name, files] of Object.entries(DEEP)) {
  test(`deep ${name}: a limit is reached before the end of the stack`, async () => {
    const { diagnostics } = (await Engine.fromFiles(files)).check();
    assert(
      diagnostics.some(({ code }) => code === "limit-exceeded"),
      JSON.stringify(diagnostics).slice(0, 500),
    );
  });
}

// This guards against growth that nobody noticed. A smaller module is welcome.
test("the module is at most 1,150 kB gzipped", (context) => {
  const { length } = gzipSync(fs.readFileSync(new URL("../dist/gruntle.wasm", import.meta.url)), { level: 9 });
  context.diagnostic(`${length} bytes`);
  assert(length <= 1_150_000, `it is ${length} bytes`);
});
