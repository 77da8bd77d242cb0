// What Babylon.js makes of a model's geometry.

import { readFileSync } from "node:fs";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/index.js";

Logger.LogLevels = Logger.NoneLogLevel;

/** The world positions of a node's vertices at each of `moments`, which are `[clip, seconds]`. */
export async function positions(model, node, moments) {
  const found = [];
  for (const [clip, seconds] of moments) {
    // Loaded afresh, as a clip leaves behind what it has moved.
    const scene = new Scene(new NullEngine());
    scene.useRightHandedSystem = true;
    const assets = await LoadAssetContainerAsync(new Uint8Array(readFileSync(model)), scene, {
      pluginExtension: ".glb",
      pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } },
    });
    assets.addAllToScene();
    const group = assets.animationGroups.find(({ name }) => name === clip);
    group
      ?.start()
      .pause()
      .goToFrame(60 * seconds);
    for (const each of [...scene.transformNodes, ...scene.meshes]) each.computeWorldMatrix(true);
    for (const skeleton of scene.skeletons) skeleton.prepare(true);
    const meshes = scene.meshes.filter(({ name }) => name.replace(/_primitive\d+$/, "") === node);
    found.push(meshes.flatMap(worldPositions));
    scene.getEngine().dispose();
  }
  return found;
}

function worldPositions(mesh) {
  const numbers = mesh.getPositionData(true, true);
  return Array.from({ length: numbers.length / 3 }, (_, vertex) => {
    const local = Vector3.FromArray(numbers, 3 * vertex);
    return Vector3.TransformCoordinates(local, mesh.getWorldMatrix()).asArray();
  });
}
