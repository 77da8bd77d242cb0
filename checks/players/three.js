// What three.js makes of a model's geometry.

import { readFileSync } from "node:fs";
import { AnimationMixer, Box3, LoopOnce, Matrix4, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { dracoLoader } from "./draco.js";
import { readBeside } from "./files.js";

/** As a share of the diagonal of the bounds. */
const TOLERANCE = 1e-4;
/** As shares of each animation's duration. */
const MOMENTS = [0.13, 0.41, 0.77];

// The loader reports progress on data URIs with this, and warns of each extension that it lacks.
Object.assign(globalThis, { ProgressEvent: class extends Event {} });
console.warn = () => {};

/** Reads buffers from disk, and skips textures, which need a browser. */
function inNode(model) {
  return (parser) => {
    const loadBuffer = parser.loadBuffer.bind(parser);
    parser.loadBuffer = async (index) => {
      const { uri } = parser.json.buffers[index];
      return uri && !uri.startsWith("data:") ? readBeside(model, uri).buffer : loadBuffer(index);
    };
    parser.assignTexture = async () => null;
    return { name: "node" };
  };
}

function load(model) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  // @ts-expect-error: the stand-in has only the two methods that GLTFLoader calls.
  loader.setDRACOLoader(dracoLoader);
  return loader.register(inNode(model)).parseAsync(new Uint8Array(readFileSync(model)).buffer, "");
}

function* placements(object) {
  if (!object.isInstancedMesh) yield object.matrixWorld;
  for (let index = 0; object.isInstancedMesh && index < object.count; index++) {
    const matrix = new Matrix4();
    object.getMatrixAt(index, matrix);
    yield matrix.premultiply(object.matrixWorld);
  }
}

/** The tight world bounds of the vertices drawn, as `{min, max}`, or null if there are none. */
function bounds(scene) {
  const [box, point] = [new Box3(), new Vector3()];
  scene?.updateMatrixWorld(true);
  scene?.traverseVisible((object) => {
    const positions = object.geometry?.attributes.position;
    if (!positions) return;
    const drawn = new Set(object.geometry.index?.array ?? Array(positions.count).keys());
    for (const matrix of placements(object)) {
      for (const vertex of drawn) {
        if (object.isMesh) object.getVertexPosition(vertex, point);
        else point.fromBufferAttribute(positions, vertex);
        box.expandByPoint(point.applyMatrix4(matrix));
      }
    }
  });
  return box.isEmpty() ? null : { min: box.min.toArray(), max: box.max.toArray() };
}

/** A model's bounds at rest and at several times of each animation. */
export async function poses(model) {
  const { scene, animations } = await load(model);
  /** @type {{bounds: ReturnType<typeof bounds>, animation?: number, time?: number}[]} */
  const found = [{ bounds: bounds(scene) }];
  const mixer = new AnimationMixer(scene);
  for (const [animation, clip] of animations.entries()) {
    mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
    for (const time of MOMENTS.map((share) => share * clip.duration)) {
      mixer.setTime(time);
      found.push({ animation, time, bounds: bounds(scene) });
    }
    mixer.stopAllAction();
  }
  return found;
}

/** The world positions of a node's vertices at each of `moments`, which are `[clip, seconds]`. */
export async function positions(model, node, moments) {
  const { scene, animations } = await load(model);
  const [mixer, object] = [new AnimationMixer(scene), scene.getObjectByName(node)];
  /** @type {any[]} */
  const meshes = object?.type === "Group" ? object.children : [object];
  return moments.map(([clip, seconds]) => {
    mixer.stopAllAction();
    const action = mixer.clipAction(animations[animations.findIndex(({ name }) => name === clip)]);
    Object.assign(action, { clampWhenFinished: true }).setLoop(LoopOnce, 1).reset().play();
    mixer.setTime(seconds);
    scene.updateMatrixWorld(true);
    return meshes.flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3())).toArray(),
      ),
    );
  });
}

/** Throws unless `got` is the bounds of `pose`. */
export function requireBounds(got, pose) {
  const want = pose.bounds;
  const near = (end) => {
    const slack = TOLERANCE * Math.hypot(...want.max.map((max, axis) => max - want.min[axis]));
    return want[end].every((value, axis) => Math.abs(value - got[end][axis]) <= slack);
  };
  if (got === want || (got && want && near("min") && near("max"))) return;
  throw new Error(`bounds ${JSON.stringify(got)}, but three.js has ${JSON.stringify(pose)}`);
}
