import { createBindings } from "../generated/drapery/bindings.js";
import { createBindings as createWithCodecs } from "../generated/drapery-codecs/bindings.js";
import { createBindings as createForWebGpu } from "../generated/drapery-webgpu/bindings.js";

export type { Session } from "../generated/drapery/drapery.js";
export type Engine = ReturnType<typeof createBindings>;

/** The browser lacks something that the engine needs. */
export class UnsupportedError extends Error {}

/** One build of the engine. */
export interface Build {
  file: string;
  /** Spelled out, so that a bundler sees the file and takes it along. */
  url: URL;
  createBindings(): Engine;
  compiled?: Promise<WebAssembly.Module> | undefined;
}

export const CORE: Build = {
  file: "drapery.wasm",
  url: new URL("./drapery.wasm", import.meta.url),
  createBindings,
};
/** Stands in for `CORE` where it can. WebGL2 needs a shader translator, a third of the download. */
export const WEBGPU_ONLY: Build = {
  file: "drapery-webgpu.wasm",
  url: new URL("./drapery-webgpu.wasm", import.meta.url),
  createBindings: createForWebGpu,
};
export const WITH_CODECS: Build = {
  file: "drapery-codecs.wasm",
  url: new URL("./drapery-codecs.wasm", import.meta.url),
  createBindings: createWithCodecs,
};

/** `base` is the folder that has the builds, if that is not this script's. */
export const home: { base: string | URL | null } = { base: null };

/** The smallest build that can read a `.glb` or `.gltf`. */
export function buildFor(file: Uint8Array): Build {
  const decoder = new TextDecoder();
  const isBinary = file.length >= 20 && decoder.decode(file.subarray(0, 4)) === "glTF";
  const end = isBinary && 20 + new DataView(file.buffer, file.byteOffset).getUint32(12, true);
  const json = decoder.decode(end ? file.subarray(20, end) : file);
  const needsCodecs = /_(draco_mesh|meshopt)_compression|KHR_texture_basisu|(ktx2|webp)[";]/i;
  return needsCodecs.test(json) ? WITH_CODECS : CORE;
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url}: the server answered ${response.status}`);
  // Streaming insists on a media type that not every server knows.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/**
 * A fresh instance of a module that is compiled once. WebAssembly memory never shrinks, so an instance to
 * each element is the only way to give it all back, and a trap in one spares the others.
 */
export async function instantiate(build: Build): Promise<Engine> {
  const folder = home.base && new URL(String(home.base).replace(/\/?$/, "/"), document.baseURI);
  build.compiled ??= compile(folder ? new URL(build.file, folder) : build.url).catch((error) => {
    build.compiled = undefined;
    if (!(error instanceof WebAssembly.CompileError)) throw error;
    const message = "This 3D view needs WebAssembly with SIMD, and an intact .wasm file.";
    throw new UnsupportedError(message, { cause: error });
  });
  const engine = build.createBindings();
  await engine.default({ module_or_path: await build.compiled });
  return engine;
}

/** JSON for the engine. Left alone, JSON would turn NaN into null, and typed arrays into objects. */
export function encode(record: unknown): string {
  return JSON.stringify(record ?? null, (_, value) => {
    if (typeof value === "number" && !Number.isFinite(Math.fround(value))) {
      throw new TypeError(`${value} is not a finite number`);
    }
    return ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : value;
  });
}

/** Text for the engine, whose bindings trust their caller's types. */
export function text(value: unknown): string | undefined {
  return value === null || value === undefined ? undefined : String(value);
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
