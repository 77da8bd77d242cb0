// The Khronos glTF validator.

import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { readBeside } from "./files.js";

async function errors(model) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(model)), {
    maxIssues: 0,
    writeTimestamp: false,
    externalResourceFunction: async (uri) => readBeside(model, uri),
  });
  return report.issues.messages.filter((issue) => issue.severity === 0);
}

/** Throws if `model` has an error, beyond as many of each code as `original` has. */
export async function requireValid(model, original) {
  const excused = original ? (await errors(original)).map((error) => error.code) : [];
  const added = (await errors(model)).filter((error) => {
    const index = excused.indexOf(error.code);
    return index < 0 || !excused.splice(index, 1);
  });
  if (added.length > 0) {
    const { code, pointer, message } = added[0];
    throw new Error(`${added.length} validator errors, first ${code} at ${pointer}: ${message}`);
  }
}
