// Scenes from code and from files, garments, and the manual's own scripts.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../scripts/paths.js";
import { BIN, crate } from "./crate.js";
import {
  assertNear,
  look,
  newPage,
  openCrate,
  SCENE,
  show,
  sleeps,
  until,
  validate,
} from "./rig.js";

const manual = readFileSync(join(ROOT, "docs/web.md"), "utf8");
const SCRIPTS = [...manual.matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
const run = (page, script) => page.evaluate(`(async () => { ${script} })()`);

async function openEmpty(t) {
  const page = await newPage(t, "webgl2");
  await show(page, '<drapery-viewer poster="/favicon.ico" hide-pins></drapery-viewer>');
  await page.evaluate(() => viewer.whenLoaded());
  return page;
}

test("the manual's flag flies in the picture", async (t) => {
  assert.equal(SCRIPTS.length, 2);
  const page = await openCrate(t, "webgl2", "hide-pins");
  await run(page, SCRIPTS[0]);
  await page.evaluate(() => {
    viewer.cloths[0].color = "green";
  });
  await until(page, () => viewer.simulation.seconds > 0.5);
  const flag = await look(page, "green", { name: "manual-flag" });
  assert.ok(flag.share > 0.01 && flag.top > 0 && flag.right < 0.99, JSON.stringify(flag));
  assert.equal((await look(page, "blue")).share, 0);
});

test("the manual's banner turns with its post, and the poster goes", async (t) => {
  const page = await openEmpty(t);
  await run(page, SCRIPTS[1]);
  await until(page, () => viewer.cloths[0].positions[2] < -0.03);
  await page.evaluate(() => viewer.cloths[0].entity.setMaterial({ color: "green" }));
  assert.ok((await look(page, "green", { name: "manual-banner" })).share > 0.04);
  assert.ok(await page.evaluate(() => viewer.shadowRoot.querySelector("img").hidden));
});

test("shapes are closed, face outward and have their sizes", async (t) => {
  const page = await openEmpty(t);
  const shapes = [
    [{ shape: "box", size: [1, 2, 3] }, [0.5, 1, 1.5]],
    [{ shape: "sphere", radius: 2 }, [2, 2, 2]],
    [{ shape: "cylinder", radius: 1, height: 4 }, [1, 2, 1]],
    [{ shape: "plane", size: [2, 4] }, [1, 0, 2]],
  ];
  for (const [mesh, corner] of shapes) {
    const { max, glb } = await page.evaluate(async (mesh) => {
      const entity = viewer.createEntity({ mesh });
      const { max } = entity.bounds;
      const glb = [...new Uint8Array(await (await viewer.exportScene()).arrayBuffer())];
      entity.remove();
      return { max, glb };
    }, mesh);
    assertNear(max, corner, 1e-5);
    const json = await validate(Buffer.from(glb));
    const bin = Buffer.from(glb.slice(28 + Buffer.from(glb).readUInt32LE(12)));
    const read = (index, Type) => {
      const { byteOffset = 0, byteLength } = json.bufferViews[json.accessors[index].bufferView];
      return new Type(new Uint8Array(bin.subarray(byteOffset, byteOffset + byteLength)).buffer);
    };
    const { attributes, indices } = json.meshes[0].primitives[0];
    const [points, normals] = [attributes.POSITION, attributes.NORMAL].map((it) =>
      read(it, Float32Array),
    );
    const corners = read(indices, Uint16Array);
    for (let first = 0; first < json.accessors[indices].count; first += 3) {
      const [a, b, c] = [0, 1, 2].map((k) => 3 * corners[first + k]);
      const side = (to, axis) => points[to + (axis % 3)] - points[a + (axis % 3)];
      const facing = [0, 1, 2].map(
        (k) => normals[a + k] * (side(b, k + 1) * side(c, k + 2) - side(b, k + 2) * side(c, k + 1)),
      );
      assert.ok(facing[0] + facing[1] + facing[2] > -1e-6, `${mesh.shape} faces inward`);
    }
  }
});

test("models, clones, lights and cameras join a scene", async (t) => {
  const page = await openEmpty(t);
  const bounds = await page.evaluate(async () => {
    const crate = await viewer.addModel("/crate.gltf");
    crate.clone().position = [2, 0, 0];
    const eye = viewer.createEntity({ position: [2, 0.25, 3] });
    eye.setCamera({ height: 1 });
    viewer.lookThrough(eye);
    window.eye = eye;
    return viewer.bounds;
  });
  assertNear([bounds.min[0], bounds.max[0]], [-0.3, 2.3], 1e-5);
  const clone = await look(page, "orange");
  assertNear([clone.left, clone.right, clone.top], [0.275, 0.725, 0.25], 0.02);
  await page.evaluate(() => eye.setLight({ type: "directional", color: "lime", intensity: 30 }));
  assert.ok((await look(page, "green")).share > 0.15);
});

test("a frame's callback runs until it is stopped, and what is refused leaves nothing", async (t) => {
  const page = await openEmpty(t);
  await page.evaluate(() => {
    window.calls = 0;
    window.stop = viewer.onFrame(() => ++window.calls === 5 && stop());
  });
  await until(page, () => calls === 5);
  assert.ok(await sleeps(page));
  const triangle = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  for (const [options, cause] of [
    [{ mesh: { positions: [0, 0] } }, /groups of 3/],
    [{ mesh: { positions: triangle, indices: [0, 1, 3] } }, /indices/],
    [{ mesh: { positions: triangle, indices: [0, 1, -1] } }, /whole numbers/],
    [{ mesh: { shape: "cone" } }, /the shapes are/],
    [{ mesh: { shape: "box" }, material: { roughness: 2 } }, /from 0 to 1/],
    [{ material: { color: "red" } }, /no mesh/],
  ]) {
    await assert.rejects(
      page.evaluate((it) => void viewer.createEntity(it), options),
      cause,
    );
  }
  assert.equal(await page.evaluate(() => viewer.entities.length), 0);
});

test("cloth slides off a slippery ramp, stays on an unseen one, and an added model plays", async (t) => {
  const page = await openEmpty(t);
  await page.evaluate(async () => {
    const rotation = [0, 0, Math.sin(0.1), Math.cos(0.1)];
    for (const [z, friction, opacity] of [
      [0, 0, 1],
      [2, null, 0],
    ]) {
      const mesh = { shape: "box", size: [1, 0.1, 1] };
      const ramp = viewer.createEntity({ mesh, position: [0, 1, z], material: { opacity } });
      Object.assign(ramp, { rotation, friction });
      viewer.addCloth({ size: 0.3, resolution: 4, position: [0, 1.12, z], fabric: "terry" });
    }
    window.added = await viewer.addModel("/crate.gltf");
    added.position = [5, 0, 0];
    added.play("rise");
  });
  await until(page, () => viewer.cloths[0].entity.bounds.max[0] < -0.3);
  const kept = await page.evaluate(() => viewer.cloths[1].entity.bounds);
  assert.ok(kept.min[0] > -0.25 && kept.min[1] > 0.95, JSON.stringify(kept));
  await until(page, () => added.bounds.min[1] > 0.1);
});

test("a scene file brings its models, cloth, wind, light and view", async (t) => {
  const page = await openCrate(t, "webgl2");
  await page.evaluate(() => Object.assign(viewer, { src: "/scene/crate.toml" }).whenLoaded());
  const { theta, radius } = await page.evaluate(() => viewer.getCameraOrbit());
  assertNear([theta, radius], [Math.PI / 2, 4], 1e-4);
  assert.equal(await page.evaluate(() => viewer.find("flag").cloth.fabric), "linen");
  await until(page, () => viewer.find("flag").bounds.max[2] > 0.1);
  assert.ok((await look(page, "blue")).share > 0.01);
  await page.evaluate(() => viewer.setAttribute("environment-image", "neutral"));
  assert.ok((await look(page, "green", { name: "scene-file" })).share > 0.02);

  await assert.rejects(
    page.evaluate(() => Object.assign(viewer, { src: "/scene/lost.toml" }).whenLoaded()),
    /lost.toml.*2.*nowhere.glb.*no such file/,
  );
  const files = { "a/s/b.toml": SCENE.replace(/environment.*/, ""), "a/Cargo.toml": "[package]" };
  const count = await page.evaluate(
    async (files) => {
      const blob = (it) => new Blob([typeof it === "string" ? it : new Uint8Array(it)]);
      await viewer.loadFiles(new Map(Object.entries(files).map(([path, it]) => [path, blob(it)])));
      return viewer.cloths.length;
    },
    { ...files, "a/crate.gltf": crate(), "a/crate data.bin": [...BIN] },
  );
  assert.equal(count, 1);
});

test("a garment is sewn on the mannequin, stays on as it walks, and exports", async (t) => {
  const page = await newPage(t, "webgl2");
  const attributes =
    'garment="skirt" cloth-resolution="40" fabric="wool" cloth-color="green" autoplay';
  await show(page, `<drapery-viewer ${attributes}></drapery-viewer>`);
  await until(page, () => viewer.simulation?.seconds > 1.5);
  const { max } = await page.evaluate(() => viewer.cloths[0].entity.bounds);
  assert.ok(max[1] > 0.9 && (await look(page, "green", { name: "skirt" })).share > 0.015);
  const glb = await page.evaluate(async () => [
    ...new Uint8Array(await (await viewer.exportScene()).arrayBuffer()),
  ]);
  assert.ok((await validate(Buffer.from(glb))).nodes.some((node) => node.name === "garment"));
  for (const [garment, cause] of [
    ["toga", /toga.*dress/],
    ["/junk.glb", /junk.glb: ./],
  ]) {
    await assert.rejects(
      page.evaluate((garment) => Object.assign(viewer, { garment }).whenLoaded(), garment),
      cause,
    );
  }
  assert.equal(await page.evaluate(() => viewer.cloths[0].fabric), "wool");
});
