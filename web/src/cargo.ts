import type { Parcel } from "../generated/scenes/drapery.js";
import type { Bindings } from "./builds.js";
import type { Plan } from "./types.js";

/** All that a stage is made from, as plain data that can be sent to a worker. */
export interface Cargo {
  plan: Plan;
  /** By path, each as it was unpacked. */
  models: Map<string, Uint8Array[]>;
  files: Map<string, Uint8Array>;
  /** For each garment in turn. */
  sewn: Float32Array[];
}

export function pack(bindings: Bindings, { plan, models, files, sewn }: Cargo): Parcel {
  const parcel = bindings.Parcel.create(JSON.stringify(plan));
  for (const [path, parts] of models) parcel.add_model(path, parts);
  for (const [path, file] of files) parcel.add_file(path, file);
  for (const shape of sewn) parcel.add_sewn(shape);
  return parcel;
}
