// Finding models, and judging each in turn.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

/** The bytes of a file that `model` names by URI. */
export const readBeside = (model, uri) =>
  new Uint8Array(readFileSync(join(dirname(model), decodeURIComponent(uri))));

function modelsIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.gl(b|tf)$/i.test(name),
  );
  return names.sort().map((name) => join(path, name));
}

/** Runs `judge`, which throws to fail, on each file and on each model under each folder. */
export async function judgeAll(paths, judge) {
  const models = paths.flatMap(modelsIn);
  let failed = 0;
  for (const model of models) {
    try {
      await judge(model);
    } catch (error) {
      failed += 1;
      console.log(`${model}: ${error.message}`);
    }
  }
  console.log(`${models.length - failed} passed, ${failed} failed`);
  process.exitCode = failed > 0 || models.length === 0 ? 1 : 0;
}
