// Builds the element, the demo page and the npm package into target/web.
// Arguments choose some of the steps: the name of a build, or site.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync, transformSync } from "esbuild";
import { ROOT, SITE, TARGET, WEB } from "./paths.js";

const GENERATED = join(WEB, "generated");
const TRIPLE = "wasm32-unknown-unknown";

function run(program, args, env = {}) {
  execFileSync(program, args, { cwd: ROOT, stdio: "inherit", env: { ...process.env, ...env } });
}

/** The cargo features of each build. */
const BUILDS = {
  webgpu: "webgpu",
  webgl2: "webgl",
  scenes: "webgpu,webgl,scenes",
  codecs: "codecs",
  solver: "solver",
};
const BUNDLE = { absWorkingDir: WEB, bundle: true, minify: true, format: "esm", target: "es2022" };

/**
 * These tidy what LLVM leaves in seconds, where `-Oz` takes minutes and gzips no smaller. Functions
 * with like names have like code, and gzip finds only the repeats that lie close together. The names
 * are dropped on the way out.
 */
const PASSES = [
  "--simplify-locals",
  "--coalesce-locals",
  "--reorder-locals",
  "--precompute",
  "--rse",
  "--remove-unused-names",
  "--merge-blocks",
  "--vacuum",
  "--remove-unused-brs",
  "--optimize-instructions",
  "--duplicate-function-elimination",
  "--reorder-functions-by-name",
  // These only choose how the result is written.
  "--optimize-level=2",
  "--shrink-level=2",
];

function engine(name) {
  const profile = name === "solver" ? "browser-solver" : "browser";
  const target = [
    "-p",
    "drapery-web",
    "--target",
    TRIPLE,
    "--profile",
    profile,
    "--features",
    BUILDS[name],
  ];
  // With WebGL2 there is no GPU solver, so nothing on the page needs the cloth's code to be quick.
  const smallest = '--config=profile.browser.package.drapery-cloth.opt-level="z"';
  if (name === "webgl2") target.push(smallest);
  run("cargo", ["build", "--locked", ...target], { RUSTFLAGS: "-C target-feature=+simd128" });

  const folder = join(GENERATED, name);
  const tool = ["--manifest-path", join(WEB, "bindgen/Cargo.toml")];
  const files = [join(TARGET, TRIPLE, profile, "drapery_web.wasm"), folder];
  run("cargo", ["run", "--locked", ...tool, "--target-dir", join(TARGET, "bindgen"), ...files]);

  const wasm = join(folder, "drapery_bg.wasm");
  const optimiser = join(WEB, "node_modules/binaryen/bin/wasm-opt");
  run(process.execPath, [optimiser, wasm, ...PASSES, "-o", wasm]);

  // wasm-bindgen keeps its one instance in module variables. In a function, each call has its own.
  const glue = readFileSync(join(folder, "drapery.js"), "utf8");
  const { code } = transformSync(glue, { format: "iife", globalName: "bindings" });
  const signature = "export function createBindings()";
  writeFileSync(join(folder, "bindings.js"), `${signature} {\n${code}return bindings;\n}\n`);
  const type = 'typeof import("./drapery.js")';
  writeFileSync(join(folder, "bindings.d.ts"), `${signature}: ${type};\n`);
}

function site() {
  rmSync(SITE, { recursive: true, force: true });
  mkdirSync(SITE, { recursive: true });
  const entryPoints = { drapery: "src/index.ts", demo: "demo/demo.ts" };
  buildSync({ ...BUNDLE, entryPoints, outdir: SITE });
  // Other bundlers must leave a build's script alone, and minifying drops the comments that say so.
  const element = join(SITE, "drapery.js");
  const unbundled = "import(/* webpackIgnore: true */ /* @vite-ignore */ ";
  writeFileSync(element, readFileSync(element, "utf8").replace(/\bimport\(/, unbundled));
  for (const name of Object.keys(BUILDS)) {
    const alias = { "#bindings": join(GENERATED, name, "bindings.js") };
    const outfile = join(SITE, `drapery-${name}.js`);
    buildSync({ ...BUNDLE, entryPoints: ["src/worker/main.ts"], alias, outfile });
    copyFileSync(join(GENERATED, name, "drapery_bg.wasm"), join(SITE, `drapery-${name}.wasm`));
  }
  const copied = ["web/demo/index.html", "web/demo/demo.css", "LICENSE-MIT", "LICENSE-APACHE"];
  for (const path of copied) copyFileSync(join(ROOT, path), join(SITE, basename(path)));
  copyFileSync(join(ROOT, "docs/web.md"), join(SITE, "README.md"));
  declarations();
  manifest();
  for (const name of readdirSync(SITE).filter((it) => it.startsWith("drapery"))) {
    const file = readFileSync(join(SITE, name));
    console.log(`${name}: ${file.length} bytes, ${gzipSync(file).length} gzipped`);
  }
}

/** Only the modules that the public types reach are kept, so none needs the engine's bindings. */
function declarations() {
  const all = join(GENERATED, "types");
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", WEB];
  const tsc = join(WEB, "node_modules/typescript/bin/tsc");
  run(process.execPath, [tsc, "--project", WEB, ...emit, "--outDir", all]);
  mkdirSync(join(SITE, "types"));
  const reached = new Set(["index"]);
  for (const module of reached) {
    const text = readFileSync(join(all, "src", `${module}.d.ts`), "utf8");
    writeFileSync(join(SITE, "types", `${module}.d.ts`), text);
    for (const [, next] of text.matchAll(/from "\.\/(\w+)\.js"/g)) reached.add(next);
  }
}

function manifest() {
  const { name, version, description, license } = JSON.parse(
    readFileSync(join(WEB, "package.json"), "utf8"),
  );
  const contents = {
    type: "module",
    types: "./types/index.d.ts",
    exports: { ".": { types: "./types/index.d.ts", default: "./drapery.js" } },
    files: ["drapery*", "types", "LICENSE-*"],
  };
  const text = JSON.stringify({ name, version, description, license, ...contents }, null, 2);
  writeFileSync(join(SITE, "package.json"), `${text}\n`);
}

const engines = Object.keys(BUILDS).map((name) => [name, () => engine(name)]);
const STEPS = { ...Object.fromEntries(engines), site };
const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(STEPS)) {
  if (!Object.hasOwn(STEPS, name)) throw new Error(`the steps are ${Object.keys(STEPS)}`);
  STEPS[name]();
}
