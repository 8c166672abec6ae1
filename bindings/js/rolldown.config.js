// Each build is one script: Node starts sooner from one file, and a browser makes one request.
//
// `exports` in package.json chooses between them. Runtimes match `node-addons` and bundlers do not, so only a runtime
// looks for the module beside the script. In a browser build, `development` and `production` mark Vite and webpack,
// which copy the module. Every other bundler gets the script that holds it.

import fs from "node:fs";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const built = { "./glue.js": here("dist/glue.js"), "./gruntle.wasm": here("dist/gruntle.wasm") };

const allPacks = {
  name: "all-packs",
  resolveId: (id) => (id === "./all.packs" ? id : null),
  load(id) {
    if (id !== "./all.packs") return null;
    const files = fs.readdirSync(here("dist/packs"));
    const imports = files.map((file, at) => `import pack${at} from ${JSON.stringify(here(`dist/packs/${file}`))};`);
    const entries = files.map((file, at) => `["${file.replace(".pack", "")}", pack${at}]`);
    return { code: `${imports.join("\n")}\nexport default new Map([${entries}]);`, moduleType: "js" };
  },
};

const build = (file, alias) => ({
  input: here("src/index.ts"),
  platform: "neutral",
  moduleTypes: { ".wasm": "binary", ".pack": "binary" },
  plugins: [allPacks],
  resolve: { alias: { ...built, ...alias } },
  output: { file: here(file), format: "esm" },
});

export default [
  build("dist/index.js"),
  build("dist/bundled.js", { "./packaged.js": here("src/embedded.ts") }),
  { ...build("dist/gruntle.js"), input: here("src/bin/main.ts"), platform: "node" },
];
