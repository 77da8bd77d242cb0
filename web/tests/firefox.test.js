// The same element in Firefox, on WebGL2.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { findBrowser, look, measure, show, validate } from "./rig.js";

test("firefox: two viewers load, drape, are dragged, photograph and export", async (t) => {
  // Playwright drives only its own build of Firefox. Headless, Firefox has no WebGL on Linux.
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox", "firefox-esr"]),
    headless: false,
    defaultViewport: { width: 420, height: 440 },
    extraPrefsFirefox: { "webgl.force-enabled": true, "dom.webgpu.enabled": false },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (it) => it.text().startsWith("drapery") && faults.push(it.text()));

  const sheet = 'drape cloth-color="#2040d0" cloth-resolution="12" cloth-size="0.5"';
  await show(
    page,
    `<drapery-viewer src="/crate.gltf" ${sheet}></drapery-viewer>
    <drapery-viewer src="/draco.gltf"></drapery-viewer>`,
  );
  await page.waitForFunction(() => heard("settled").length > 0 && heard("load").length === 2);
  assert.equal(await page.evaluate(() => viewer.activeBackend), "webgl2");
  assert.ok((await look(page, "blue", { name: "firefox" })).share > 0.02);
  assert.ok((await look(page, "orange", { index: 1 })).share > 0.15);

  const [x, y] = await page.evaluate(() => viewer.project([0, 0.51, 0]));
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x, y - 40, { steps: 4 });
  await page.waitForFunction(() => viewer.cloths[0].entity.bounds.max[1] > 0.65);
  await page.mouse.up();

  const [picture, glb] = await page.evaluate(async () => {
    const files = [await viewer.toBlob(), await viewer.exportScene()];
    return Promise.all(files.map(async (it) => [...new Uint8Array(await it.arrayBuffer())]));
  });
  assert.ok(measure(Buffer.from(picture), "orange").share > 0.05);
  assert.ok((await validate(Buffer.from(glb))).nodes.some((node) => node.name === "cloth"));
  assert.deepEqual([faults, await page.evaluate(() => heard("error").length)], [[], 0]);
});
