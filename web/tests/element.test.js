// Attributes, the API, and the element's life.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE } from "./crate.js";
import {
  assertNear,
  BACKENDS,
  look,
  measure,
  newPage,
  openCrate,
  show,
  sleeps,
  until,
} from "./rig.js";

const set = (page, properties) => page.evaluate((it) => void Object.assign(viewer, it), properties);
const orbit = (page) => page.evaluate(() => viewer.getCameraOrbit());

test("entities have local and world transforms, and bounds that follow them", async (t) => {
  const page = await openCrate(t, "webgl2");
  const read = await page.evaluate(() => {
    const crate = viewer.find("crate");
    crate.position = [1, 0, 0];
    const moved = { world: crate.worldPosition, bounds: crate.bounds, parent: crate.parent.name };
    crate.worldRotation = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
    const { rotation } = crate;
    const isChild = crate.parent.children[0] === crate;
    crate.parent = null;
    return { ...moved, rotation, isChild, freed: crate.position };
  });
  assertNear(read.world, [0, 0, -1], 1e-6);
  assertNear([...read.bounds.min, ...read.bounds.max], [-0.3, 0, -1.5, 0.3, 0.5, -0.5], 1e-6);
  assertNear(read.rotation, [0.5, -0.5, 0.5, 0.5], 1e-6);
  assertNear(read.freed, [0, 0, -1], 1e-6);
  assert.deepEqual([read.parent, read.isChild], [HOSTILE, true]);

  await page.evaluate(() => viewer.frame(viewer.find("crate")));
  await until(page, () => viewer.getCameraOrbit().target[2] < -0.6);
});

test("a model with Z up is stood upright", async (t) => {
  const page = await openCrate(t, "webgl2");
  const { min, max } = await page.evaluate(async () => {
    viewer.up = "z";
    await viewer.whenLoaded();
    return viewer.bounds;
  });
  assertNear([...min, ...max], [-0.3, -0.5, -0.5, 0.3, 0.5, 0], 1e-6);
});

test("bad requests throw errors, and the viewer carries on", async (t) => {
  const page = await openCrate(t, "webgl2");
  const failures = await page.evaluate(async () => {
    const crate = viewer.find("crate");
    const cloth = viewer.addCloth({ resolution: 4 });
    const gone = viewer.addCloth({ resolution: 4 });
    gone.remove();
    const requests = [
      () => Object.assign(crate, { position: [Number.NaN, 0, 0] }),
      () => Object.assign(crate, { scale: "large" }),
      () => Object.assign(crate, { rotation: [0, 0, 0, 0] }),
      () => Object.assign(crate.parent, { parent: crate }),
      () => viewer.addCloth({ fabric: "tweed" }),
      () => viewer.addCloth({ resolution: 1e6 }),
      () => viewer.addCloth({ colour: "red" }),
      () => viewer.setWind([1e9, 0, 0]),
      () => viewer.frame({}),
      () => viewer.toBlob({ width: 1e6 }),
      () => cloth.pin({ vertices: [999] }),
      () => gone.positions,
    ];
    const thrown = [];
    for (const request of requests) {
      thrown.push(
        await Promise.try(request).then(
          () => null,
          (it) => it instanceof Error && it.message,
        ),
      );
    }
    cloth.remove();
    return thrown;
  });
  assert.ok(failures.every(Boolean), JSON.stringify(failures));
  assert.match(failures[4], /tweed.*silk/);
  assert.ok((await look(page, "orange")).share > 0.15);
});

test("a pinned edge stays while the wind blows the rest", async (t) => {
  const page = await openCrate(t, "webgl2");
  const start = await page.evaluate(() => {
    const rotation = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
    window.flag = viewer.addCloth({
      fabric: "silk",
      size: [0.4, 0.4],
      resolution: 4,
      position: [0, 2, 0],
      rotation,
    });
    flag.pin({ edge: "top" });
    viewer.setWind([0, 0, 5]);
    return { pinned: flag.pinned, corner: [...flag.positions.slice(0, 3)], fabric: flag.fabric };
  });
  assert.deepEqual([start.pinned, start.fabric], [[0, 1, 2, 3, 4], "silk"]);
  await until(page, () => flag.entity.bounds.max[2] > 0.2);
  assertNear(await page.evaluate(() => [...flag.positions.slice(0, 3)]), start.corner, 1e-5);
});

test("attributes take effect, and a bad one fires error", async (t) => {
  const page = await openCrate(t, "webgl2", 'camera-orbit="90deg 60deg 3m" variant-name="green"');
  const { theta, phi, radius } = await orbit(page);
  assertNear([theta, phi, radius], [Math.PI / 2, Math.PI / 3, 3], 1e-5);
  assert.ok((await look(page, "green")).share > 0.1);

  await set(page, { variantName: "plaid", cameraOrbit: "north" });
  const errors = await page.evaluate(() =>
    heard("error").map((it) => `${it.type} ${it.sourceError.message}`),
  );
  assert.match(
    errors.join("\n"),
    /^attribute variant-name.*plaid.*\nattribute camera-orbit.*north/,
  );

  await set(page, { variantName: null, environmentImage: "/blue.hdr" });
  for (let tries = 0; (await look(page, "blue")).share < 0.1; tries++) assert.ok(tries < 50);

  await set(page, { animationName: "rise", autoplay: true, autoRotate: true });
  await until(page, () => viewer.bounds.min[1] > 0.2 && viewer.getCameraOrbit().theta > 1.6);
  await set(page, { autoplay: false, autoRotate: false });
  assert.ok(await sleeps(page));
});

test("keys and wheel steer only with camera-controls, under a label", async (t) => {
  const page = await openCrate(t, "webgl2", 'alt="A crate"');
  assert.equal(await page.getByRole("img", { name: "A crate" }).count(), 1);
  const start = await orbit(page);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await orbit(page), start);

  await set(page, { cameraControls: true });
  await page.keyboard.press("ArrowLeft");
  await until(page, () => heard("camera-change").at(-1)?.source === "user-interaction");
  assert.notEqual((await orbit(page)).theta, start.theta);

  const zoom = (wheel) =>
    page.evaluate((wheel) => {
      const before = viewer.getCameraOrbit().radius;
      const event = new WheelEvent("wheel", { clientX: 150, clientY: 110, ...wheel });
      viewer.shadowRoot.querySelector(".surface").dispatchEvent(event);
      return viewer.getCameraOrbit().radius / before;
    }, wheel);
  const byLines = await zoom({ deltaY: -3, deltaMode: 1 });
  assert.ok(byLines < 0.9);
  assertNear(await zoom({ deltaY: -120 }), byLines, 1e-4);

  await set(page, { walk: true });
  const { target } = await orbit(page);
  await page.keyboard.down("e");
  await until(page, (y) => viewer.getCameraOrbit().target[1] > y + 0.05, target[1]);
});

test("a click picks what is drawn under it, despite padding, scale and resizing", async (t) => {
  const style = "padding: 10px 0 0 50px; border: 6px solid; scale: 0.8";
  const page = await openCrate(t, "webgl2", `style="${style}"`, { deviceScaleFactor: 1.25 });
  await page.evaluate(() => Object.assign(viewer.style, { width: "362px" }) && nextFrames(3));
  assert.equal(await page.evaluate(() => viewer.shadowRoot.querySelector("canvas").width), 375);
  const { top, left, right } = measure(await page.screenshot(), "orange");
  const corners = await page.evaluate(() =>
    [-0.3, 0.3].flatMap((x) => [-0.5, 0.5].map((z) => viewer.project([x, 0.5, z]))),
  );
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  assertNear(
    [left * 420, right * 420, top * 340],
    [Math.min(...xs), Math.max(...xs), Math.min(...ys)],
    4,
  );
  await page.mouse.click(...(await page.evaluate(() => viewer.project([0.2, 0.5, 0.4]))));
  assertNear(await page.evaluate(() => heard("pick")[0].hit.point), [0.2, 0.5, 0.4], 0.03);
});

test("it sleeps off screen, and wakes on its return", async (t) => {
  const page = await openCrate(t, "webgl2", "autoplay");
  assert.ok(!(await sleeps(page)));
  await page.evaluate(() => viewer.style.setProperty("margin-top", "3000px"));
  assert.ok(await sleeps(page));
  await page.evaluate(() => viewer.scrollIntoView());
  assert.ok(!(await sleeps(page)));
});

for (const backend of BACKENDS) {
  test(`${backend}: two viewers are independent, and removing both frees their engine`, async (t) => {
    const page = await newPage(t, backend, { viewport: { width: 320, height: 420 } });
    await page.addInitScript(() => {
      window.memories = [];
      const { instantiate } = WebAssembly;
      WebAssembly.instantiate = async (...parts) => {
        const instance = await instantiate(...parts);
        memories.push(new WeakRef(instance.exports.memory));
        return instance;
      };
    });
    const tag = (more) => `<drapery-viewer src="/crate.gltf" ${more}></drapery-viewer>`;
    await show(page, tag("") + tag('variant-name="green"'));
    await until(page, () => heard("load").length === 2);
    assert.ok((await look(page, "orange")).share > 0.15);
    assert.ok((await look(page, "green", { index: 1 })).share > 0.15);

    const picture = await page.evaluate(async () => {
      const file = await viewer.toBlob({ width: 100 });
      return [...new Uint8Array(await file.arrayBuffer())];
    });
    const { width, height, share } = measure(Buffer.from(picture), "orange");
    assert.deepEqual([width, height, share > 0.15], [100, 75, true]);

    await page.evaluate(() => {
      window.kept = viewer.find("crate");
      viewer.remove();
    });
    const held = () => page.evaluate(() => memories.filter((it) => it.deref()).length);
    assert.equal(await held(), 1);
    assert.ok((await look(page, "green")).share > 0.15);
    await page.evaluate(() => document.querySelector("drapery-viewer").remove());
    for (let tries = 0; (await held()) > 0; tries++) {
      assert.ok(tries < 20, "the engine's memory is still held");
      await page.requestGC();
    }
    await assert.rejects(
      page.evaluate(() => kept.position),
      /no longer loaded/,
    );

    await page.evaluate(() => document.body.appendChild(viewer).whenLoaded());
    assert.ok((await look(page, "orange")).share > 0.15);
  });
}

test("a WebGPU device that keeps failing gives way to WebGL2", async (t) => {
  const page = await openCrate(t, "webgpu");
  await until(page, () => {
    if (viewer.activeBackend === "webgl2") return viewer.loaded;
    if (viewer.activeBackend !== "webgpu") return false;
    const context = viewer.shadowRoot.querySelector("canvas")?.getContext("webgpu");
    context?.getConfiguration()?.device.destroy();
  });
  assert.ok((await look(page, "orange")).share > 0.15);
  assert.equal(await page.evaluate(() => heard("error").length), 0);
});

test("with neither back end it shows a message and fires error", async (t) => {
  const page = await newPage(t, "none");
  await page.addInitScript(() =>
    Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }),
  );
  await show(page, '<drapery-viewer src="/crate.gltf"></drapery-viewer>');
  await until(page, () => heard("error")[0]?.type === "unsupported");
  assert.match(await page.getByRole("alert").innerText(), /needs WebGPU or WebGL2/);
});

test("each failed load ends cleanly, and leaves the model that was showing", async (t) => {
  const page = await openCrate(t, "webgl2");
  const failures = {
    "/nowhere.glb": /nowhere\.glb: the server answered 404/,
    "/cut-off.gltf": /cut off/,
    "/junk.glb": /junk\.glb: ./,
    "/no-bin.gltf": /buffers\[0\].*no such file/,
  };
  for (const [count, [src, pattern]] of Object.entries(failures).entries()) {
    await set(page, { src });
    await assert.rejects(
      page.evaluate(() => viewer.whenLoaded()),
      pattern,
    );
    assert.match(await page.getByRole("alert").innerText(), pattern);
    const state = () => [
      heard("error").length,
      heard("progress").at(-1).totalProgress,
      viewer.entities.length,
    ];
    assert.deepEqual(await page.evaluate(state), [count + 1, 1, 3]);
  }
  const named = page.evaluate(
    (name) => viewer.loadFiles([new File(["?"], `${name}.glb`)]),
    HOSTILE,
  );
  await assert.rejects(named);
  assert.ok((await page.getByRole("alert").innerText()).includes(HOSTILE));
  assert.equal(await page.evaluate(() => window.pwned), undefined);
});

test("a src that changes in mid-load wins, and the first download is dropped", async (t) => {
  const page = await newPage(t, "webgl2");
  const dropped = page.waitForEvent("requestfailed", (it) => it.url().endsWith("stalled.gltf"));
  await show(page, '<drapery-viewer src="/stalled.gltf" poster="/favicon.ico"></drapery-viewer>');
  await until(page, () => heard("progress").some((it) => it.totalProgress > 0));
  const showsPoster = () => page.evaluate(() => !viewer.shadowRoot.querySelector("img").hidden);
  assert.ok(await showsPoster());
  await page.evaluate(() => Object.assign(viewer, { src: "/crate.gltf" }).whenLoaded());
  await dropped;
  assert.deepEqual(await page.evaluate(() => [heard("load"), heard("error")]), [
    [{ url: "/crate.gltf" }],
    [],
  ]);
  assert.ok((await look(page, "orange")).share > 0.15 && !(await showsPoster()));
});

test("the build with codecs is fetched only for a model that needs it", async (t) => {
  const page = await openCrate(t, "webgl2");
  const fetched = () => performance.getEntries().some((it) => it.name.endsWith("codecs.wasm"));
  assert.ok(!(await page.evaluate(fetched)));
  await page.evaluate(() => Object.assign(viewer, { src: "/draco.gltf" }).whenLoaded());
  assert.ok(await page.evaluate(fetched));
  assertNear(await page.evaluate(() => viewer.bounds.max), [0.5, 0.5, 0.3], 1e-3);
  assert.ok((await look(page, "orange")).share > 0.15);
  await page.evaluate(() => Object.assign(viewer, { src: "/crate.gltf" }).whenLoaded());
  const added = await page.evaluate(async () => (await viewer.addModel("/draco.gltf")).bounds);
  assertNear(added.max, [0.5, 0.5, 0.3], 1e-3);
});
