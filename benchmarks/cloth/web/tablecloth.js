// As src/bin/tablecloth.rs, in the WebAssembly module named on the command line.

import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const engine = /** @type {{ lay_table(): void, step_table(): number }} */ (instance.exports);
engine.lay_table();
for (let goesOn = 1; goesOn; ) {
  const start = performance.now();
  goesOn = engine.step_table();
  console.log(performance.now() - start);
}
