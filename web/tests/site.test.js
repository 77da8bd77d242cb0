// The download, other origins and the npm package.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import sirv from "sirv";
import { build, createServer } from "vite";
import { SITE, WEB } from "../scripts/paths.js";
import { BIN, crate } from "./crate.js";
import { BACKENDS, folderOf, look, newPage, ORIGIN, serve, until } from "./rig.js";

for (const backend of BACKENDS) {
  test(`${backend}: the demo's first frame takes at most 1.5 MB gzipped`, async (t) => {
    const page = await newPage(t, backend, { viewport: { width: 360, height: 700 } });
    const fetched = new Set();
    page.on("request", (request) => fetched.add(request.url()));
    // The solver never comes, so the picture owes it nothing.
    await page.route("**/drapery-solver.*", () => {});
    const asked = page.waitForRequest("**/drapery-solver.wasm");
    await page.goto(`${ORIGIN}/index.html`);
    await asked;
    assert.ok((await look(page, "red")).share > 0.1);
    assert.equal(await page.locator("drapery-viewer").evaluate((it) => it.activeBackend), backend);

    const urls = [...fetched].filter((it) => !it.includes("solver")).map((it) => new URL(it));
    assert.ok(urls.every((url) => url.origin === ORIGIN));
    const sizes = urls.map((url) => gzipSync(readFileSync(join(SITE, url.pathname))).length);
    const bytes = sizes.reduce((sum, size) => sum + size);
    t.diagnostic(`${bytes} bytes gzipped before the first frame`);
    assert.ok(bytes <= 1_500_000, `${bytes} bytes`);
  });
}

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
for (const [name, policy, isElsewhere, hasWorkers] of [
  ["from another origin", undefined, true, true],
  ["under a strict content security policy", POLICY, false, true],
  ["where workers are forbidden", `${POLICY}; worker-src 'none'`, false, false],
]) {
  test(`cloth falls ${name}`, async (t) => {
    const site = sirv(SITE, { dev: true });
    const library = await serve((request, response) =>
      site(request, response.setHeader("access-control-allow-origin", "*")),
    );
    const origin = await serve((request, response) => {
      if (request.url !== "/") return site(request, response);
      if (policy) response.setHeader("content-security-policy", policy);
      const script = `<script type="module" src="${isElsewhere ? library : ""}/drapery.js"></script>`;
      const viewer = '<drapery-viewer drape cloth-resolution="8"></drapery-viewer>';
      return response.setHeader("content-type", "text/html").end(script + viewer);
    });
    const page = await newPage(t, "webgl2", { expected: /Content Security Policy/ });
    await page.goto(origin);
    const seconds = () => page.locator("drapery-viewer").evaluate((it) => it.simulation?.seconds);
    for (let tries = 0; !((await seconds()) > 0.3); tries++) {
      assert.ok(tries < 600);
      await page.waitForTimeout(100);
    }
    assert.equal(
      page.workers().some((it) => /solver|blob:/.test(it.url())),
      hasWorkers,
    );
  });
}

test("the packed tarball type-checks and runs in a fresh Vite project", async (t) => {
  const root = folderOf(t, {
    "package.json": '{ "private": true, "type": "module" }',
    "public/crate.gltf": crate(),
    "public/crate data.bin": BIN,
    "index.html": `<!doctype html><script type="module" src="main.ts"></script>
      <drapery-viewer src="crate.gltf" drape cloth-size="0.2" cloth-resolution="4" style="width: 200px"></drapery-viewer>`,
    "main.ts": `import "drapery";
      const viewer = document.querySelector("drapery-viewer")!;
      viewer.addEventListener("pick", ({ detail }) => detail.hit?.entity.worldPosition[0].toFixed());
      // @ts-expect-error
      export const misspelt = () => viewer.addCloth({ fabric: "slik" });
      viewer.addEventListener("settled", () => { document.title = viewer.find("crate")!.name; });`,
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
