// The demo page, the download and the npm package.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import sirv from "sirv";
import { build, createServer } from "vite";
import { SITE, WEB } from "../scripts/paths.js";
import { BIN, crate } from "./crate.js";
import { look, newPage, ORIGIN, SCREENSHOTS, serve, until, validate } from "./rig.js";

function folderOf(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "drapery-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** The demo page at a phone's width, with a coarser cloth, and all that it fetched. */
async function openDemo(t, backend = "webgl2") {
  const page = await newPage(t, backend, { viewport: { width: 360, height: 700 } });
  const fetched = [];
  page.on("request", (request) => fetched.push(new URL(request.url())));
  await page.goto(`${ORIGIN}/index.html`);
  await page.evaluate(async () => {
    window.viewer = document.querySelector("drapery-viewer");
    await Object.assign(viewer, { clothResolution: 16 }).whenLoaded();
  });
  return { page, fetched };
}

async function firstDownload(t, backend) {
  const { page, fetched } = await openDemo(t, backend);
  assert.equal(await page.evaluate(() => viewer.activeBackend), backend);
  assert.ok(fetched.every((url) => url.origin === ORIGIN));
  const sizes = fetched.map((url) => gzipSync(readFileSync(join(SITE, url.pathname))).length);
  const bytes = sizes.reduce((sum, size) => sum + size);
  t.diagnostic(`${bytes} bytes gzipped before the first frame`);
  return bytes;
}

test("webgpu: the first frame takes at most 1.5 MB gzipped, from the page's server", async (t) => {
  assert.ok((await firstDownload(t, "webgpu")) <= 1_500_000);
});

test("webgl2: the first frame's download, from the page's server", async (t) => {
  const bytes = await firstDownload(t, "webgl2");
  await t.test("has not grown", () => assert.ok(bytes <= 1_750_000));
  await t.test("is at most 1.5 MB", { todo: "the shader translator is too large" }, () =>
    assert.ok(bytes <= 1_500_000),
  );
});

test("the demo fits a phone, drapes a chosen folder and downloads it", async (t) => {
  const { page } = await openDemo(t);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

  const folder = folderOf(t, { "model/crate.gltf": crate("../Data/a.bin"), "data/A.bin": BIN });
  await page.setInputFiles("#folder", folder);
  await until(page, () => viewer.find("crate"));
  await page.getByText("Denim", { exact: true }).click();
  assert.equal(await page.evaluate(() => viewer.cloths[0].fabric), "denim");
  await until(page, () => viewer.simulation.seconds > 0.5);
  const arriving = page.waitForEvent("download");
  await page.getByText("Download GLB").click();
  const { nodes } = await validate(readFileSync(await (await arriving).path()));
  assert.ok(["crate", "cloth"].every((name) => nodes.some((node) => node.name === name)));
  await page.screenshot({ path: join(SCREENSHOTS, "demo-phone.png") });

  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "alone.gltf"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, crate());
  await page.getByRole("status").getByText("Cannot load alone.gltf").waitFor();
});

test("the packed tarball type-checks and runs in a fresh Vite project", async (t) => {
  const root = folderOf(t, {
    "package.json": '{ "private": true, "type": "module" }',
    "public/crate.gltf": crate(),
    "public/crate data.bin": BIN,
    "index.html": `<!doctype html><script type="module" src="main.ts"></script>
      <drapery-viewer src="crate.gltf" style="width: 200px"></drapery-viewer>`,
    "main.ts": `import "drapery";
      const viewer = document.querySelector("drapery-viewer")!;
      viewer.addEventListener("pick", ({ detail }) => detail.hit?.entity.worldPosition[0].toFixed());
      // @ts-expect-error
      export const misspelt = () => viewer.addCloth({ fabric: "slik" });
      viewer.whenLoaded().then(() => { document.title = viewer.find("crate")!.name; });`,
  });
  const run = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: "utf8" });
  const tarball = run("npm", "pack", "--silent", SITE).trim();
  run("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  run(
    join(WEB, "node_modules/.bin/tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "preserve",
    "main.ts",
  );

  await build({ root, logLevel: "error" });
  const server = await createServer({ root, logLevel: "error", server: { host: "127.0.0.1" } });
  t.after(() => server.close());
  await server.listen();
  const page = await newPage(t, "webgl2");
  for (const address of [await serve(sirv(join(root, "dist"))), server.resolvedUrls.local[0]]) {
    await page.goto(address);
    await until(page, () => document.title === "crate");
    assert.ok((await look(page, "orange")).share > 0.1);
  }
});
