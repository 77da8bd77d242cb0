// The demo page, as a visitor works it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BIN, crate } from "./crate.js";
import { assertNear, folderOf, newPage, ORIGIN, SCREENSHOTS, until, validate } from "./rig.js";

const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true };

/** With a coarser cloth, unless it is told. */
async function attend(page, clothResolution = 16) {
  await page.evaluate(async (clothResolution) => {
    window.viewer = document.querySelector("drapery-viewer");
    await Object.assign(viewer, { clothResolution }).whenLoaded();
  }, clothResolution);
}

async function openDemo(t, options = PHONE, resolution = undefined) {
  const page = await newPage(t, "webgl2", options);
  await page.goto(`${ORIGIN}/index.html`);
  await attend(page, resolution);
  return page;
}

const choose = (page, label) => page.getByText(label, { exact: true }).click();
const notice = (page, text) => page.locator("#notice").getByText(text).waitFor();
const agrees = (page) =>
  until(page, () => {
    const [{ fabric, color, wind }, [cloth]] = [document.forms[0].elements, viewer.cloths];
    const blows = Number(viewer.wind?.split(" ")[0] ?? 0) === Number(wind.value);
    return viewer.loaded && cloth?.fabric === fabric.value && cloth.color === color.value && blows;
  });

test("it fits a phone, drapes a chosen folder and downloads it", async (t) => {
  const page = await openDemo(t);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const folder = folderOf(t, { "model/crate.gltf": crate("../Data/a.bin"), "data/A.bin": BIN });
  await page.setInputFiles("#folder", folder);
  await until(page, () => viewer.alt.includes("your model") && viewer.find("crate"));
  await choose(page, "Denim");
  assert.equal(await page.evaluate(() => viewer.cloths[0].fabric), "denim");
  await until(page, () => viewer.simulation.seconds > 0.5);
  const arriving = page.waitForEvent("download");
  await choose(page, "Download GLB");
  const { nodes } = await validate(readFileSync(await (await arriving).path()));
  assert.ok(["crate", "cloth"].every((name) => nodes.some((node) => node.name === name)));
  await page.screenshot({ path: join(SCREENSHOTS, "demo-phone.png") });
});

test("each scene shows, with controls that agree, after Back too", async (t) => {
  const page = await openDemo(t, PHONE, null);
  for (const scene of ["Flag", "Cushion", "Dress", "Tablecloth", "Flag"]) {
    await choose(page, scene);
    await page.locator(`[data-showing=${scene.toLowerCase()}]`).waitFor();
    await agrees(page);
    await until(page, () => viewer.simulation.seconds > 0.2 && viewer.cloths.length === 1);
  }
  await choose(page, "Silk");
  await page.fill("#color", "#112233");
  await agrees(page);
  await page.goto(`${ORIGIN}/blank`);
  await page.goBack();
  await attend(page);
  await agrees(page);
});

test("it explains an empty file, missing files and a folder of models, and then forgets", async (t) => {
  const page = await openDemo(t);
  const file = (name, text) => ({ name, mimeType: "model/gltf+json", buffer: Buffer.from(text) });
  await page.setInputFiles("#files", file("empty.glb", ""));
  await notice(page, "Cannot load empty.glb: the file is empty.");
  await page.getByLabel("Dismiss").tap();
  assert.ok(await page.locator("#notice").isHidden());

  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "alone.gltf"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, crate());
  await notice(page, /Cannot load alone.gltf.*its whole folder/);

  const textured = JSON.stringify({ ...JSON.parse(crate()), images: [{ uri: "oak.png" }] });
  await page.setInputFiles("#files", [file("a.gltf", textured), file("crate data.bin", BIN)]);
  await notice(page, /Textures are missing: oak.png/);

  const folder = folderOf(t, { "a.gltf": crate(), "b.gltf": crate(), "crate data.bin": BIN });
  await page.setInputFiles("#folder", folder);
  await notice(page, /Of these 2 models, only .*a.gltf was opened/);
  await choose(page, "Silk");
  assert.ok(await page.locator("#notice").isHidden());
});

test("a tap resets the view, and cloth that has blown away says so", async (t) => {
  const page = await openDemo(t);
  const theta = () => page.evaluate(() => viewer.getCameraOrbit().theta);
  const home = await theta();
  await page.locator("drapery-viewer").press("ArrowLeft");
  await until(page, (home) => viewer.getCameraOrbit().theta !== home, home);
  await page.getByText("Reset view").tap();
  assertNear(await theta(), home, 1e-6);

  await choose(page, "Silk");
  await page.fill("#wind", "8");
  await notice(page, /blown away/);
  await choose(page, "Drop again");
  assert.ok(await page.locator("#notice").isHidden());
});

test("the tablecloth's front corner follows the pointer straight up", async (t) => {
  const page = await openDemo(t, { viewport: { width: 900, height: 620 } }, 30);
  await until(page, () => viewer.simulation.seconds > 1.5);
  const { vertex, from, top } = await page.evaluate(async () => {
    viewer.paused = true;
    await viewer.exportScene();
    const all = viewer.cloths[0].positions;
    window.seen = (k) => viewer.project([...viewer.cloths[0].positions.subarray(3 * k, 3 * k + 3)]);
    const heights = Array.from({ length: all.length / 3 }, (_, k) => seen(k)[1]);
    const vertex = heights.indexOf(Math.max(...heights));
    const above = [all[3 * vertex], viewer.model.bounds.max[1] + 0.3, all[3 * vertex + 2]];
    return { vertex, from: seen(vertex), top: viewer.project(above)[1] };
  });
  await page.mouse.move(from[0], from[1] - 4);
  await page.mouse.down();
  await page.mouse.move(from[0], top, { steps: 12 });
  const isNear = ([vertex, x, y]) => Math.hypot(seen(vertex)[0] - x, seen(vertex)[1] - y) < 20;
  await until(page, isNear, [vertex, from[0], top]);
  await page.screenshot({ path: join(SCREENSHOTS, "demo-lifted.png") });
});
