// What a worker can be asked to do.

import type { Replica } from "../../generated/solver/drapery.js";
import type { Bindings } from "../builds.js";
import { type Cargo, pack } from "../cargo.js";

export type Errands = ReturnType<typeof errands>;

export function errands(bindings: Bindings) {
  const replicas = new Map<number, Replica>();
  return {
    needsCodecs,
    dependencies: (file: Uint8Array) => bindings.dependencies(file),
    unpack: (file: Uint8Array, others: Map<string, Uint8Array>) =>
      bindings.unpack(file, [...others.keys()], [...others.values()]),
    prefilter: (panorama: Uint8Array | undefined) => bindings.prefilter(panorama),
    needs: (name: string, file: Uint8Array) => bindings.needs(name, file),
    sew: (cargo: Cargo) => pack(bindings, cargo).sew(),
    answer(key: number, order: Uint8Array) {
      const replica = replicas.get(key) ?? bindings.Replica.create();
      replicas.set(key, replica);
      return replica.answer(order);
    },
    forget(key: number) {
      replicas.get(key)?.free();
      replicas.delete(key);
    },
  };
}

function needsCodecs(file: Uint8Array): boolean {
  const decoder = new TextDecoder();
  const isBinary = file.length >= 20 && decoder.decode(file.subarray(0, 4)) === "glTF";
  const end = isBinary && 20 + new DataView(file.buffer, file.byteOffset).getUint32(12, true);
  const json = decoder.decode(end ? file.subarray(20, end) : file);
  return /_(draco_mesh|meshopt)_compression|KHR_texture_basisu|(ktx2|webp)[";]/i.test(json);
}
