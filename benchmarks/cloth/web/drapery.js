// Runs the sheet in the WebAssembly module named on the command line: see src/wasm.rs.

import { readFileSync } from "node:fs";
import { job, record, text } from "./job.js";

/**
 * @typedef {object} Engine
 * @property {WebAssembly.Memory} memory
 * @property {(character: number) => void} push
 * @property {() => void} start
 * @property {() => number} step
 */

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const engine = /** @type {Engine} */ (instance.exports);
for (const character of Buffer.from(text)) engine.push(character);
engine.start();

let address = 0;
record(
  () => {
    address = engine.step();
  },
  () => new Float32Array(engine.memory.buffer, address, job.positions.length),
);
