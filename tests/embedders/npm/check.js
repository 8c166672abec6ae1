// check.js DIR: the main job, in Node.

import { Engine } from "gruntle";

const engine = await Engine.fromDir(process.argv[2]);
console.log(...engine.check().diagnostics.map(({ code }) => code));
