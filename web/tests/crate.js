// A test model: an orange crate, 1 by 0.5 by 0.6 m, on a parent turned a quarter turn about Y.

import draco3d from "draco3d";

/** A name that runs a script if it is ever taken for HTML. */
export const HOSTILE = '<img src=x onerror="window.pwned=true">';

const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [
  i & 1 ? 0.5 : -0.5,
  i & 2 ? 0.5 : 0,
  i & 4 ? 0.3 : -0.3,
]);
const faces = ["0231", "4576", "0154", "2673", "0462", "1375"];
const indices = faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d].map(Number));
const arrays = [
  new Float32Array(corners),
  new Uint32Array(indices),
  new Float32Array([0, 1]),
  new Float32Array([0, 0, 0, 0, 1, 0]),
];

export const BIN = Buffer.concat(arrays.map((array) => Buffer.from(array.buffer)));

/** The .gltf file, whose buffer is at `uri`. */
export function crate(uri = "crate data.bin") {
  const paint = (...rgb) => ({
    pbrMetallicRoughness: { baseColorFactor: [...rgb, 1], metallicFactor: 0 },
  });
  const offset = (index) => arrays.slice(0, index).reduce((sum, it) => sum + it.byteLength, 0);
  const mappings = [{ material: 1, variants: [0] }];
  const primitive = { attributes: { POSITION: 0 }, indices: 1, material: 0 };
  return JSON.stringify({
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_variants"],
    extensions: { KHR_materials_variants: { variants: [{ name: "green" }] } },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [
      { name: HOSTILE, rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2], children: [1] },
      { name: "crate", mesh: 0 },
    ],
    meshes: [
      { primitives: [{ ...primitive, extensions: { KHR_materials_variants: { mappings } } }] },
    ],
    materials: [paint(0.9, 0.25, 0.02), paint(0.02, 0.7, 0.05)],
    animations: [
      {
        name: "rise",
        samplers: [{ input: 2, output: 3 }],
        channels: [{ sampler: 0, target: { node: 1, path: "translation" } }],
      },
    ],
    accessors: [
      {
        count: 8,
        type: "VEC3",
        min: [-0.5, 0, -0.3].map(Math.fround),
        max: [0.5, 0.5, 0.3].map(Math.fround),
      },
      { count: 36, type: "SCALAR", componentType: 5125 },
      { count: 2, type: "SCALAR", min: [0], max: [1] },
      { count: 2, type: "VEC3" },
    ].map((accessor, bufferView) => ({ bufferView, componentType: 5126, ...accessor })),
    bufferViews: arrays.map((it, i) => ({
      buffer: 0,
      byteOffset: offset(i),
      byteLength: it.byteLength,
    })),
    buffers: [{ uri: encodeURIComponent(uri), byteLength: BIN.length }],
  });
}

/** The crate as one file, compressed by Google's Draco encoder. */
export async function dracoCrate() {
  const draco = await draco3d.createEncoderModule();
  const [builder, mesh] = [new draco.MeshBuilder(), new draco.Mesh()];
  builder.AddFacesToMesh(mesh, indices.length / 3, arrays[1]);
  const POSITION = builder.AddFloatAttributeToMesh(mesh, draco.POSITION, 8, 3, arrays[0]);
  const output = new draco.DracoInt8Array();
  const length = new draco.Encoder().EncodeMeshToDracoBuffer(mesh, output);
  const packed = Buffer.from(Array.from({ length }, (_, i) => output.GetValue(i)));

  const { asset, materials, accessors } = JSON.parse(crate());
  const name = "KHR_draco_mesh_compression";
  const extensions = { [name]: { bufferView: 0, attributes: { POSITION } } };
  return JSON.stringify({
    asset,
    materials,
    extensionsUsed: [name],
    extensionsRequired: [name],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [
      { primitives: [{ attributes: { POSITION: 0 }, indices: 1, material: 0, extensions }] },
    ],
    accessors: accessors.slice(0, 2).map((accessor) => ({ ...accessor, bufferView: undefined })),
    bufferViews: [{ buffer: 0, byteLength: length }],
    buffers: [
      {
        uri: `data:application/gltf-buffer;base64,${packed.toString("base64")}`,
        byteLength: length,
      },
    ],
  });
}
