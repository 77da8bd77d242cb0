// Many elements on a page, and the work that is kept off its thread.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BACKENDS, look, measure, newPage, openCrate, show, until } from "./rig.js";

const tag = (more = "") => `<drapery-viewer src="/crate.gltf" ${more}></drapery-viewer>`;
const GAP = '<div style="height: 3000px"></div>';
const all = "[...document.querySelectorAll('drapery-viewer')]";
const hasSolver = (page) => page.workers().some((it) => it.url().includes("solver"));

async function eventually(page, condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 300, `${condition}`);
    await page.waitForTimeout(100);
  }
}

for (const backend of BACKENDS) {
  test(`${backend}: twenty share a context, and each shows and photographs its own`, async (t) => {
    const page = await newPage(t, backend);
    await page.addInitScript(() => {
      window.contexts = new Set();
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
        if (kind !== "2d") contexts.add(this);
        return getContext.call(this, kind, ...rest);
      };
    });
    const hueOf = (index) => (index % 2 ? "green" : "orange");
    const tags = Array.from({ length: 20 }, (_, index) => {
      const style = `style="display: inline-block; width: ${50 + index}px; height: 50px"`;
      return tag(index % 2 ? `${style} variant-name="green"` : style);
    });
    await show(page, tags.join(""));
    await until(page, () => heard("load").length === 20);
    const pictures = await page.evaluate(`Promise.all(${all}.map(async (it) => {
      const file = await it.toBlob({ width: 40 });
      return [...new Uint8Array(await file.arrayBuffer())];
    }))`);
    for (const [index, picture] of pictures.entries()) {
      assert.ok(measure(Buffer.from(picture), hueOf(index)).share > 0.1);
    }
    for (const index of [0, 7, 18, 19]) {
      assert.ok((await look(page, hueOf(index), { index })).share > 0.1);
    }
    assert.deepEqual(await page.evaluate(() => [contexts.size, heard("error")]), [1, []]);
  });
}

test("an element loads when it is near, eager or asked", async (t) => {
  const page = await newPage(t, "webgl2");
  await show(page, tag() + GAP + tag('loading="eager"') + tag() + GAP + tag());
  const loaded = () => page.evaluate(`${all}.map((it) => it.loaded)`);
  await until(page, () => heard("load").length === 2);
  await page.evaluate(() => nextFrames(5));
  assert.deepEqual(await loaded(), [true, true, false, false]);

  const size = await page.evaluate(
    `${all}[2].whenLoaded().then(async () => (await ${all}[2].toBlob()).size)`,
  );
  assert.ok(size > 1000);
  await page.evaluate(`scrollTo(0, ${all}[3].offsetTop - 1.3 * innerHeight)`);
  await until(page, `${all}[3].loaded`);
});

test("far off screen it gives back its picture and its worker, and keeps its scene", async (t) => {
  const page = await newPage(t, "webgl2");
  await show(page, tag('drape cloth-resolution="8" cloth-color="#2040d0" wind="0.1 0 0"') + GAP);
  await until(page, () => viewer.simulation?.seconds > 0.5);
  assert.ok(hasSolver(page));
  await page.evaluate(() => {
    window.cloth = viewer.cloths[0];
    scrollTo(0, 3000);
  });
  await until(page, () => !viewer.shadowRoot.querySelector("canvas"));
  await eventually(page, () => !hasSolver(page));
  const seconds = await page.evaluate(() => viewer.simulation.seconds);
  await page.evaluate(() => scrollTo(0, 0));
  await until(page, (seconds) => viewer.simulation.seconds > seconds + 0.3, seconds);
  assert.ok((await look(page, "blue")).share > 0.1);
  assert.ok(await page.evaluate(() => cloth === viewer.cloths[0] && heard("load").length === 1));
});

test("cloth at rest lets its worker go, and wakes on another", async (t) => {
  const page = await openCrate(t, "webgl2", 'drape cloth-resolution="6" cloth-size="0.5"');
  await until(page, () => heard("settled").length === 1);
  await eventually(page, () => page.workers().length === 0);
  assert.ok(await page.evaluate(() => viewer.simulation.settled));
  await page.evaluate(() => Object.assign(viewer.model, { solid: false }) && null);
  await until(page, () => viewer.cloths[0].entity.bounds.max[1] < 0.1);
});

test("a solver that cannot be fetched pauses the cloth, and is tried again", async (t) => {
  const page = await newPage(t, "webgl2");
  await page.route("**/drapery-solver.wasm", (route) => route.fulfill({ status: 503 }));
  await show(page, tag('drape cloth-resolution="6"'));
  await until(page, () => viewer.loaded && viewer.paused);
  const message = await page.evaluate(() => heard("error")[0].sourceError.message);
  assert.match(message, /Cannot simulate.*503/);
  await page.unrouteAll();
  await page.evaluate(() => Object.assign(viewer, { paused: false }) && null);
  await until(page, () => viewer.simulation.seconds > 0.5);
});
