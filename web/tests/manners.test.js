// The element does what a page would take for granted.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, newPage, ORIGIN, openCrate, show, until } from "./rig.js";

const orbit = (page) => page.evaluate(() => Object.values(viewer.getCameraOrbit()).flat());

test("the view can be reset, set again and assigned back", async (t) => {
  const page = await openCrate(
    t,
    "webgl2",
    'camera-controls camera-orbit="20deg 60deg 3m" camera-target="auto 1m auto"',
  );
  const home = await orbit(page);
  assertNear([home[2], home[4]], [3, 1], 1e-5);
  const steer = async () => {
    await page.locator("drapery-viewer").press("ArrowLeft");
    await until(page, (theta) => Math.abs(viewer.getCameraOrbit().theta - theta) > 0.01, home[0]);
  };
  for (const reset of [
    () => viewer.resetView(),
    () => viewer.setAttribute("camera-orbit", viewer.cameraOrbit),
  ]) {
    await steer();
    await page.evaluate(reset);
    assertNear(await orbit(page), home, 1e-5);
  }
  await page.evaluate(() => {
    const kept = viewer.getCameraOrbit();
    Object.assign(viewer, { cameraOrbit: "0 1 9m", cameraTarget: "auto" });
    Object.assign(viewer, { cameraOrbit: kept, cameraTarget: kept.target });
  });
  assertNear(await orbit(page), home, 1e-5);
  assert.deepEqual(await page.evaluate(() => heard("error")), []);
});

test("a compressed model that fails leaves the scene, and a variant may come with its src", async (t) => {
  const page = await newPage(t, "webgl2");
  await show(page, '<drapery-viewer drape cloth-resolution="8"></drapery-viewer>');
  await page.evaluate(() => viewer.whenLoaded().then(() => nextFrames(3)));
  const broken = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_draco_mesh_compression"],
    nodes: [{ mesh: 7 }],
    scenes: [{ nodes: [0] }],
  };
  await assert.rejects(
    page.evaluate((it) => viewer.loadFiles([new File([JSON.stringify(it)], "a.gltf")]), broken),
  );
  assert.equal(await page.evaluate(() => viewer.cloths.length), 1);
  await page.evaluate(() =>
    Object.assign(viewer, {
      variantName: "green",
      src: "/crate.gltf",
      animationName: "rise",
    }).whenLoaded(),
  );
  assert.equal(await page.evaluate(() => heard("error").length), 1);
});

test("a new size keeps a scripted fabric and colour, and a sheet hangs within the picture", async (t) => {
  const page = await openCrate(t, "webgl2", 'drape cloth-resolution="12"');
  await page.evaluate(() => {
    Object.assign(viewer.cloths[0], { fabric: "linen", color: "navy" });
    viewer.clothSize = "1.4";
    viewer.resetView();
  });
  assert.deepEqual(await page.evaluate(() => [viewer.cloths[0].fabric, viewer.cloths[0].color]), [
    "linen",
    "#000080",
  ]);
  await until(page, () => viewer.simulation.seconds > 1.2);
  const isInside = () => {
    const [all, { left, right, top, bottom }] = [
      viewer.cloths[0].positions,
      viewer.getBoundingClientRect(),
    ];
    const seen = Array.from({ length: all.length / 3 }, (_, k) =>
      viewer.project([...all.subarray(3 * k, 3 * k + 3)]),
    );
    return seen.every(([x, y]) => x > left && x < right && y > top && y < bottom);
  };
  assert.ok(await page.evaluate(isInside));
});

test("it can be paused and sent to its builds before it loads, and waits for its light", async (t) => {
  const page = await newPage(t, "webgl2");
  const arrived = [];
  await page.route("**/elsewhere/*", (route) => {
    arrived.push("build");
    return route.continue({ url: route.request().url().replace("/elsewhere", "") });
  });
  await page.route(`${ORIGIN}/blue.hdr`, async (route) => {
    await new Promise((resume) => setTimeout(resume, 1500));
    arrived.push("light");
    await route.continue();
  });
  await page.addInitScript(() => delete Promise.withResolvers);
  await show(page, "");
  const paused = await page.evaluate(async () => {
    customElements.get("drapery-viewer").baseUrl = "/elsewhere";
    const viewer = document.createElement("drapery-viewer");
    Object.assign(viewer, { paused: true, src: "/crate.gltf", environmentImage: "/blue.hdr" });
    await document.body.appendChild(viewer).whenLoaded();
    return viewer.paused;
  });
  assert.deepEqual([paused, [...new Set(arrived)]], [true, ["build", "light"]]);
});

test("picks end at its edge, vectors are frozen, the unit is told, and a JPEG is on white", async (t) => {
  const page = await openCrate(t, "webgl2", 'camera-orbit="0 80deg 0.8m"');
  const found = await page.evaluate(async () => {
    const { left, top, height } = viewer.getBoundingClientRect();
    const hits = [2, -2].map((inset) => viewer.pick(left + inset, top + height / 2) !== null);
    viewer.cameraOrbit = "auto";
    const picture = await createImageBitmap(await viewer.toBlob({ mimeType: "image/jpeg" }));
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(picture, 0, 0);
    const isWhite = context.getImageData(0, 0, 1, 1).data.every((it) => it > 250);
    return { hits, isWhite, isFrozen: Object.isFrozen(viewer.model.position), unit: viewer.unit };
  });
  assert.deepEqual(found, { hits: [true, false], isWhite: true, isFrozen: true, unit: "m" });
});
