// Prints one answer of the WebAssembly module, given the command line's arguments: ask.mjs OPERATION --json DIR
import { argv, stdout } from "node:process";

import { Engine } from "../../../bindings/js/dist/index.js";

const [operation, , dir] = argv.slice(2);
const engine = await Engine.fromDir(dir);
stdout.write(engine.callJson(JSON.stringify({ operation })));
