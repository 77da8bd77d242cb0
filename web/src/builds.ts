// The WebAssembly builds, each with a script of its own that is also its workers' program.

import type * as Solver from "../generated/solver/drapery.js";
import type * as Script from "./worker/main.js";

export type { Session } from "../generated/scenes/drapery.js";
/** All that any build has. Each lacks what it is never asked for. */
export type Bindings = ReturnType<typeof Script.createBindings> & typeof Solver;

/** The browser lacks something that the engine needs. */
export class UnsupportedError extends Error {}

/** Spelled out, so that a bundler sees the files and takes them along. */
const FILES = {
  webgl2: [
    new URL("./drapery-webgl2.js", import.meta.url),
    new URL("./drapery-webgl2.wasm", import.meta.url),
  ],
  webgpu: [
    new URL("./drapery-webgpu.js", import.meta.url),
    new URL("./drapery-webgpu.wasm", import.meta.url),
  ],
  scenes: [
    new URL("./drapery-scenes.js", import.meta.url),
    new URL("./drapery-scenes.wasm", import.meta.url),
  ],
  codecs: [
    new URL("./drapery-codecs.js", import.meta.url),
    new URL("./drapery-codecs.wasm", import.meta.url),
  ],
  solver: [
    new URL("./drapery-solver.js", import.meta.url),
    new URL("./drapery-solver.wasm", import.meta.url),
  ],
} as const;

export type BuildName = keyof typeof FILES;

export interface Build {
  address: URL;
  script: typeof Script;
  module: WebAssembly.Module;
}

/** `base` is the folder that has the builds, if that is not this script's. */
export const home: { base: string | URL | null } = { base: null };

const fetched = new Map<BuildName, Promise<Build>>();

/** Each is fetched and compiled once, unless that fails. */
export function fetchBuild(name: BuildName): Promise<Build> {
  const build = fetched.get(name) ?? fetchAnew(name);
  fetched.set(name, build);
  build.catch(() => fetched.delete(name));
  return build;
}

async function fetchAnew(name: BuildName): Promise<Build> {
  const folder = home.base && new URL(String(home.base).replace(/\/?$/, "/"), document.baseURI);
  const [address, wasm] = folder
    ? [new URL(`drapery-${name}.js`, folder), new URL(`drapery-${name}.wasm`, folder)]
    : FILES[name];
  const [script, module] = await Promise.all([import(address.href), compile(wasm)]);
  return { address, script, module };
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url}: the server answered ${response.status}`);
  try {
    // Streaming insists on a media type that not every server knows.
    return await (response.headers.get("content-type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer()));
  } catch (cause) {
    if (!(cause instanceof WebAssembly.CompileError)) throw cause;
    const message = "This 3D view needs WebAssembly with SIMD, and an intact .wasm file.";
    throw new UnsupportedError(message, { cause });
  }
}
