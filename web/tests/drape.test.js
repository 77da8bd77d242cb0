// From loading to export, with real pointer events.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, BACKENDS, look, openCrate, sleeps, until, validate } from "./rig.js";

const SHEET = 'cloth-color="#2040d0" cloth-resolution="12" cloth-size="1.2"';
/** The vertex in the middle of that sheet. */
const MIDDLE = 84;

const onScreen = (page, vertex) =>
  page.evaluate((i) => viewer.project(viewer.cloths[0].positions.slice(3 * i, 3 * i + 3)), vertex);

/** Waits until the cloth has a vertex within a few pixels of a point of the window. */
const reaches = (page, vertex, goal) =>
  until(
    page,
    ([i, [x, y]]) => {
      const at = viewer.project(viewer.cloths[0].positions.slice(3 * i, 3 * i + 3));
      return Math.hypot(at[0] - x, at[1] - y) < 5;
    },
    [vertex, goal],
  );

/** Drops the sheet, and stops time once it has landed. Time runs again while it is held. */
async function drape(page) {
  await page.evaluate(() => viewer.toggleAttribute("drape", true));
  await until(page, () => viewer.simulation.seconds > 0.4);
  await page.evaluate(async () => {
    viewer.paused = true;
    await viewer.exportScene();
  });
}

for (const backend of BACKENDS) {
  for (const ratio of [1, 2]) {
    test(`${backend} at pixel ratio ${ratio}: frame, pick, drag, release, export`, async (t) => {
      const attributes = `camera-controls solver="gpu" ${SHEET}`;
      const page = await openCrate(t, backend, attributes, { deviceScaleFactor: ratio });
      const seen = await look(page, "orange", { name: `${backend}-${ratio}-framed` });
      assertNear([seen.left + seen.right, seen.top + seen.bottom], [1, 1], 0.04);
      assertNear(Math.max(seen.right - seen.left, seen.bottom - seen.top), 0.76, 0.04);
      const canvasWidth = () => viewer.shadowRoot.querySelector("canvas").width;
      assert.equal(await page.evaluate(canvasWidth), 240 * ratio);

      await page.mouse.click(...(await page.evaluate(() => viewer.project([0.1, 0.5, 0.2]))));
      const picked = () => heard("pick").map(({ hit }) => [hit.entity.name, hit.point]);
      const [[name, point]] = await page.evaluate(picked);
      assert.equal(name, "crate");
      assertNear(point, [0.1, 0.5, 0.2], 0.02);

      await drape(page);
      const solver = backend === "webgpu" ? "gpu" : "cpu";
      const lying = await look(page, "blue", { name: `${backend}-${ratio}-draped` });
      assertNear(
        await page.evaluate((i) => viewer.cloths[0].positions[3 * i + 1], MIDDLE),
        0.52,
        0.02,
      );

      const orbit = await page.evaluate(() => viewer.getCameraOrbit());
      const [x, y] = await onScreen(page, MIDDLE);
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + 10, y - 40, { steps: 3 });
      await reaches(page, MIDDLE, [x + 10, y - 40]);
      const lifted = await look(page, "blue", { name: `${backend}-${ratio}-held` });
      assert.ok(lying.share > 0.15 && lifted.top < lying.top - 0.04, "the picture follows");
      await page.mouse.up();
      const counts = () => ["grab", "release", "error"].map((type) => heard(type).length);
      assert.deepEqual(await page.evaluate(counts), [1, 1, 0]);
      assert.deepEqual(await page.evaluate(() => viewer.getCameraOrbit()), orbit);
      const simulation = await page.evaluate(() => viewer.simulation);
      assert.deepEqual([simulation.solver, simulation.warnings], [solver, []]);

      const { bytes, top } = await page.evaluate(async () => {
        const file = await viewer.exportScene();
        const top = viewer.cloths[0].entity.bounds.max[1];
        return { top, bytes: [...new Uint8Array(await file.arrayBuffer())] };
      });
      const { nodes, meshes, accessors } = await validate(Buffer.from(bytes));
      const cloth = nodes.find((node) => node.name === "cloth");
      const positions = accessors[meshes[cloth.mesh].primitives[0].attributes.POSITION];
      assert.equal(positions.count, 169);
      assert.ok(top > 0.65, "the cloth is still in the air");
      assertNear(positions.max[1] + (cloth.translation?.[1] ?? 0), top, 1e-4);
    });
  }

  test(`${backend}: cloth settles, sleeps, and outlives its context`, async (t) => {
    const attributes =
      'drape solver="gpu" cloth-color="#2040d0" cloth-resolution="6" cloth-size="0.5"';
    const page = await openCrate(t, backend, attributes);
    await until(page, () => heard("settled").length > 0);
    assert.ok(await sleeps(page));
    const [before, solver] = [
      await look(page, "blue"),
      await page.evaluate(() => viewer.simulation.solver),
    ];

    await page.evaluate(() => {
      window.old = viewer.shadowRoot.querySelector("canvas");
      old.getContext("webgl2")?.getExtension("WEBGL_lose_context").loseContext();
      old.getContext("webgpu")?.getConfiguration().device.destroy();
    });
    await until(page, () => !old.isConnected && viewer.activeBackend);
    assert.ok(before.share > 0.03);
    assertNear((await look(page, "blue")).share, before.share, 0.005);
    const state = () => [viewer.activeBackend, viewer.simulation.solver, heard("error").length];
    assert.deepEqual(await page.evaluate(state), [backend, solver, 0]);
  });
}

test("two fingers hold two points, and a cancel lets both go", async (t) => {
  const page = await openCrate(t, "webgl2", SHEET, { hasTouch: true });
  await drape(page);
  const vertices = [MIDDLE - 2, MIDDLE + 2];
  const starts = await Promise.all(vertices.map((vertex) => onScreen(page, vertex)));
  const screen = await page.context().newCDPSession(page);
  const touch = (type, points) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
  const goals = starts.map(([x, y]) => [x, y - 35]);
  await touch("touchStart", starts);
  await touch("touchMove", goals);
  for (const [i, vertex] of vertices.entries()) await reaches(page, vertex, goals[i]);
  await touch("touchCancel", []);
  await until(page, () => heard("grab").length === 2 && heard("release").length === 2);
});

test("a grab ends outside the element, on blur and on lost capture", async (t) => {
  const page = await openCrate(t, "webgl2", `camera-controls ${SHEET}`);
  const endings = [
    () => page.mouse.move(400, 320).then(() => page.mouse.up()),
    () => page.evaluate(() => viewer.blur()),
    async () => {
      await page.evaluate(() =>
        viewer.shadowRoot.querySelector(".surface").releasePointerCapture(1),
      );
      await page.mouse.move(150, 100);
    },
  ];
  for (const [count, end] of endings.entries()) {
    await page.evaluate(() => viewer.toggleAttribute("drape", false));
    await page.evaluate(
      () => Object.assign(viewer, { drape: true, paused: true }) && nextFrames(1),
    );
    const [x, y] = await onScreen(page, MIDDLE);
    await page.mouse.move(x, y + 1);
    await page.mouse.down();
    await page.mouse.move(x + 6, y);
    await end();
    await until(page, (count) => heard("release").length === count + 1, count);
    await page.mouse.up();
  }
  const theta = () => page.evaluate(() => viewer.getCameraOrbit().theta);
  const before = await theta();
  await page.evaluate(() => viewer.toggleAttribute("drape", false));
  await page.mouse.down();
  await page.mouse.move(100, 100);
  assert.notEqual(await theta(), before);
});
