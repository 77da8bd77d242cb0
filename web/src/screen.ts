import type { Display } from "../generated/drapery/drapery.js";
import { type Engine, UnsupportedError } from "./engine.js";
import type { Backend } from "./types.js";

/** A canvas with a graphics context, which lasts until it is lost or closed. */
export class Screen {
  readonly canvas: HTMLCanvasElement;
  readonly backend: Backend;
  readonly #gl: WebGL2RenderingContext | null;
  #isWatched = false;

  private constructor(canvas: HTMLCanvasElement, backend: Backend) {
    this.canvas = canvas;
    this.backend = backend;
    this.#gl = backend === "webgl2" ? canvas.getContext("webgl2") : null;
  }

  /** Tries each back end in turn, on a canvas of its own. */
  static async open(engine: Engine, backends: Backend[]): Promise<[Screen, Display]> {
    const failures = [];
    for (const backend of backends) {
      try {
        if (backend === "webgpu" && !(await navigator.gpu?.requestAdapter())) continue;
        const canvas = document.createElement("canvas");
        const display = await engine.Display.open(canvas, backend);
        return [new Screen(canvas, backend), display];
      } catch (error) {
        failures.push(error);
      }
    }
    const names = backends.map((it) => (it === "webgpu" ? "WebGPU" : "WebGL2")).join(" or ");
    const advice = "Try another browser, or turn on hardware acceleration.";
    throw new UnsupportedError(`This 3D view needs ${names}. ${advice}`, { cause: failures });
  }

  /** WebGL knows this before it says so, and must not be drawn into meanwhile. */
  get isLost(): boolean {
    return this.#gl?.isContextLost() ?? false;
  }

  /** Calls back when the context is lost. WebGPU shows its device only once it has drawn. */
  watch(onLost: () => void): void {
    if (this.#isWatched) return;
    const device = this.#gl ? null : this.#webGpu?.getConfiguration?.()?.device;
    this.#isWatched = Boolean(this.#gl ?? device);
    this.#gl?.canvas.addEventListener("webglcontextlost", onLost);
    device?.lost.then(onLost);
  }

  /** Gives the context back now, since a page may hold only a few. */
  close(): void {
    if (this.#gl) this.#gl.getExtension("WEBGL_lose_context")?.loseContext();
    else this.#webGpu?.getConfiguration?.()?.device.destroy();
    this.canvas.remove();
  }

  get #webGpu(): GPUCanvasContext | null {
    return this.canvas.getContext("webgpu") as GPUCanvasContext | null;
  }
}
