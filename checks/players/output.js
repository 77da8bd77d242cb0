// Usage: node output.js DRAPERY_PROGRAM FILE_OR_FOLDER...
//
// Each model must have no validator error, and the bounds in three.js that `drapery inspect`
// gives it, at rest and at several times of each animation.

import { execFileSync } from "node:child_process";
import { judgeAll } from "./files.js";
import { requireValid } from "./khronos.js";
import { poses, requireBounds } from "./three.js";

const [drapery, ...paths] = process.argv.slice(2);

await judgeAll(paths, async (model) => {
  await requireValid(model);
  for (const pose of await poses(model)) {
    const flags = "time" in pose ? [`--animation=${pose.animation}`, `--time=${pose.time}`] : [];
    const report = execFileSync(drapery, ["inspect", "--json", ...flags, model], {
      stdio: "pipe",
      encoding: "utf8",
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    requireBounds(JSON.parse(report).bounds, pose);
  }
});
