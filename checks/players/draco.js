// Google's Draco decoder, in the shape that three.js expects. Its own loader needs web workers.

import draco3d from "draco3d";
import { BufferAttribute, BufferGeometry } from "three";

const draco = await draco3d.createDecoderModule();

function copyOut(ArrayType, length, fill) {
  const size = length * ArrayType.BYTES_PER_ELEMENT;
  const pointer = draco._malloc(size);
  fill(size, pointer);
  const array = new ArrayType(draco.HEAPF32.buffer, pointer, length).slice();
  draco._free(pointer);
  return array;
}

function decodeDracoFile(buffer, onLoad, ids, types) {
  const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
  const status = decoder.DecodeArrayToMesh(new Int8Array(buffer), buffer.byteLength, mesh);
  if (!status.ok()) throw new Error(status.error_msg());
  const geometry = new BufferGeometry();
  for (const [name, id] of Object.entries(ids)) {
    const attribute = decoder.GetAttributeByUniqueId(mesh, id);
    const width = attribute.num_components();
    const type = draco[`DT_${types[name].replace("Array", "").toUpperCase()}`];
    const values = copyOut(globalThis[types[name]], mesh.num_points() * width, (size, pointer) =>
      decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, type, size, pointer),
    );
    geometry.setAttribute(name, new BufferAttribute(values, width));
  }
  const indices = copyOut(Uint32Array, mesh.num_faces() * 3, (size, pointer) =>
    decoder.GetTrianglesUInt32Array(mesh, size, pointer),
  );
  draco.destroy(mesh);
  draco.destroy(decoder);
  onLoad(geometry.setIndex(new BufferAttribute(indices, 1)));
}

export const dracoLoader = { preload() {}, decodeDracoFile };
