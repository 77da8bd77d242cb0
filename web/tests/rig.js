// A browser, a server for the built site and the test models, and ways to work a viewer.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import validator from "gltf-validator";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import sirv from "sirv";
import { SITE, TARGET } from "../scripts/paths.js";
import { BIN, crate, dracoCrate, HOSTILE } from "./crate.js";

export const BACKENDS = ["webgpu", "webgl2"];
export const SCREENSHOTS = join(TARGET, "web-screenshots");
mkdirSync(SCREENSHOTS, { recursive: true });

/** Both back ends in software, so that results do not depend on the machine. */
const FLAGS = `--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader
  --use-webgpu-adapter=swiftshader --use-angle=swiftshader --enable-unsafe-swiftshader
  --disable-quic --no-first-run --disable-background-networking --disable-component-update
  --disable-sync`.split(/\s+/);

const PANORAMA = Buffer.concat([
  Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"),
  Buffer.alloc(32, Buffer.from([0, 0, 255, 130])),
]);

/** A flag beside the crate, in a wind and a view of the file's own. */
export const SCENE = `wind = [0, 0, 4]
environment = "../blue.hdr"
view = { orbit = [90, 80, 4], target = [0, 0.5, 0] }
[[model]]
file = "../crate.gltf"
variant = "green"
[[collider]]
shape = "sphere"
position = [0, 1.5, 0]
radius = 0.1
[[cloth]]
name = "flag"
size = 0.4
resolution = 6
position = [0, 1, 0]
rotation = [90, 0, 0]
fabric = "linen"
[[cloth.pin]]
edge = "top"`;

const ROUTES = {
  "/blank": (response) => response.setHeader("content-type", "text/html").end("<!doctype html>"),
  "/favicon.ico": (response) => response.end(),
  "/crate.gltf": (response) => response.end(crate()),
  "/crate%20data.bin": (response) => response.end(BIN),
  "/no-bin.gltf": (response) => response.end(crate(`${HOSTILE}.bin`)),
  "/draco.gltf": async (response) => response.end(await dracoCrate()),
  "/scene/crate.toml": (response) => response.end(SCENE),
  "/scene/lost.toml": (response) => response.end('[[model]]\nfile = "nowhere.glb"'),
  "/junk.glb": (response) => response.end("glTF, but only at first"),
  "/blue.hdr": (response) => response.end(PANORAMA),
  "/cut-off.gltf": (response) =>
    response.setHeader("content-length", 9999).write("{", () => response.destroy()),
  "/stalled.gltf": (response) => response.setHeader("content-length", 9999).write("{"),
};

/** The program that a variable names, or else the first of these on the path. */
export function findBrowser(variable, names) {
  const paths = process.env.PATH.split(delimiter).flatMap((dir) =>
    names.map((it) => join(dir, it)),
  );
  return (
    process.env[variable] ?? paths.find(existsSync) ?? assert.fail(`set ${variable} to a browser`)
  );
}

/** Serves on the loopback address until the tests end, and returns the origin. */
export async function serve(handler) {
  const server = createServer(handler);
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const site = sirv(SITE, { dev: true });
export const ORIGIN = await serve((request, response) => {
  const route = ROUTES[request.url];
  return route ? route(response) : site(request, response);
});
const executablePath = findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
const browser = await chromium.launch({ executablePath, args: FLAGS });
after(() => browser.close());

/** A page in a browser whose best back end is `backend`. An error that is not `expected` fails the test. */
export async function newPage(t, backend, { expected, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 420, height: 340 }, ...options });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (expected?.test(message.text())) return;
    const isFault = message.type() === "error" && !message.text().startsWith("Failed to load");
    if (isFault || /device failed|WGSL|GL_INVALID/.test(message.text()))
      faults.push(message.text());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (backend !== "webgpu") await page.addInitScript(() => delete Navigator.prototype.gpu);
  return page;
}

/**
 * Shows markup on a blank page. There, `viewer` is the first element, `heard(type)` gives the
 * details of events so far, `nextFrames(n)` waits, and `frameRequests` counts those of the viewers.
 */
export async function show(page, markup) {
  await page.goto(`${ORIGIN}/blank`);
  await page.evaluate(async (markup) => {
    const events = [];
    const types = "load progress error camera-change pick grab release settled".split(" ");
    const note = (event) => event instanceof CustomEvent && events.push(event);
    for (const type of types) document.addEventListener(type, note, true);
    window.heard = (type) => events.filter((it) => it.type === type).map((it) => it.detail);
    const request = requestAnimationFrame.bind(window);
    window.nextFrames = async (count) => {
      for (let frame = 0; frame < count; frame++) await new Promise(request);
    };
    window.frameRequests = 0;
    window.requestAnimationFrame = (callback) => {
      window.frameRequests++;
      return request(callback);
    };
    const style = "body { margin: 20px 30px } drapery-viewer { width: 240px; height: 180px }";
    document.body.innerHTML = `<style>${style}</style>${markup}`;
    await import("/drapery.js");
    window.viewer = document.querySelector("drapery-viewer");
  }, markup);
}

/** A page with one viewer that has loaded the crate, on the back end that was asked for. */
export async function openCrate(t, backend, attributes = "", options = {}) {
  const page = await newPage(t, backend, options);
  await show(page, `<drapery-viewer src="/crate.gltf" ${attributes}></drapery-viewer>`);
  await page.evaluate(() => viewer.whenLoaded().then(() => nextFrames(3)));
  assert.equal(await page.evaluate(() => viewer.activeBackend), backend);
  return page;
}

/** Waits for a condition in the page, without asking for frames. */
export function until(page, condition, argument) {
  return page.waitForFunction(condition, argument, { polling: 30 });
}

/** Whether the viewers go five frames without asking for one. */
export function sleeps(page) {
  return page.evaluate(async () => {
    await nextFrames(4);
    const before = frameRequests;
    await nextFrames(5);
    return frameRequests === before;
  });
}

export const HUES = {
  orange: (r, g, b) => r > g + 30 && g > b + 20,
  red: (r, g, b) => r > g + 60 && r > b + 60,
  green: (r, g, b) => g > r + 40 && g > b + 40,
  blue: (r, g, b) => b > r + 40 && b > g + 25,
};

/** The share of a PNG that has a hue, and the box round it as shares of the sides. */
export function measure(png, hue) {
  const { width, height, data } = PNG.sync.read(png);
  const found = { share: 0, left: 1, right: 0, top: 1, bottom: 0, width, height };
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (!HUES[hue](...data.subarray(4 * pixel, 4 * pixel + 3))) continue;
    const [x, y] = [(pixel % width) / width, Math.floor(pixel / width) / height];
    found.share += 1 / (width * height);
    [found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
    [found.top, found.bottom] = [Math.min(found.top, y), Math.max(found.bottom, y)];
  }
  return found;
}

/** Measures a hue in a screenshot of a viewer, which is saved if it is given a name. */
export async function look(page, hue, { name, index = 0 } = {}) {
  const clip = await page.evaluate(async (index) => {
    await window.nextFrames?.(2);
    return document.querySelectorAll("drapery-viewer")[index].getBoundingClientRect().toJSON();
  }, index);
  const path = name && join(SCREENSHOTS, `${name}.png`);
  return measure(Buffer.from(await page.screenshot({ clip, path })), hue);
}

/** Holds a GLB to the Khronos validator, and returns its JSON. */
export async function validate(glb) {
  const { issues } = await validator.validateBytes(new Uint8Array(glb));
  assert.equal(issues.numErrors, 0, JSON.stringify(issues.messages));
  return JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));
}

export function assertNear(actual, expected, tolerance) {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  const isNear = wanted.every((value, i) => Math.abs(got[i] - value) <= tolerance);
  assert.ok(isNear, `${got} is not within ${tolerance} of ${wanted}`);
}

/** A temporary folder with these files, by their paths. */
export function folderOf(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "drapery-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}
