// Usage: node round-trip.js REWRITE_PROGRAM FILE_OR_FOLDER...
//
// Has checks/gltf's `rewrite` program save each model twice: passed through, and rebuilt as if
// made in code. Neither copy may add a validator error or move in three.js.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { judgeAll } from "./files.js";
import { requireValid } from "./khronos.js";
import { poses, requireBounds } from "./three.js";

const [rewrite, ...paths] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "drapery-judges-"));
const copies = ["passed-through.glb", "rebuilt.glb"].map((name) => join(scratch, name));

await judgeAll(paths, async (model) => {
  execFileSync(rewrite, [model, ...copies], { stdio: "pipe" });
  const expected = await poses(model);
  for (const copy of copies) {
    try {
      await requireValid(copy, model);
      const found = await poses(copy);
      if (found.length !== expected.length) throw new Error("the animations differ in number");
      for (const [index, pose] of expected.entries()) requireBounds(found[index].bounds, pose);
    } catch (error) {
      throw new Error(`${copy.slice(scratch.length + 1)}: ${error.message}`);
    }
  }
});
rmSync(scratch, { recursive: true });
