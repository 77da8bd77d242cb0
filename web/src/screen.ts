import type { Display } from "../generated/scenes/drapery.js";
import type { Bindings } from "./builds.js";
import type { Backend } from "./types.js";

/** Drawing for this long in one frame puts off any other elements to the next. */
const BUDGET_MS = 30;

/** A canvas with a graphics context, which lasts until it is lost or closed. */
export class Screen {
  readonly canvas: HTMLCanvasElement;
  readonly display: Display;
  readonly #gl: WebGL2RenderingContext | null;
  #isWatched = false;
  #frame = { time: 0, start: 0 };
  /** Those who were put off in the last frame, and in this one. */
  #waited = new Set<object>();
  #waiting = new Set<object>();

  private constructor(canvas: HTMLCanvasElement, display: Display, backend: Backend) {
    this.canvas = canvas;
    this.display = display;
    this.#gl = backend === "webgl2" ? canvas.getContext("webgl2") : null;
  }

  static async open(bindings: Bindings, backend: Backend): Promise<Screen> {
    const canvas = document.createElement("canvas");
    return new Screen(canvas, await bindings.Display.open(canvas, backend), backend);
  }

  /** WebGL knows this before it says so, and must not be drawn into meanwhile. */
  get isLost(): boolean {
    return this.#gl?.isContextLost() ?? false;
  }

  /** Whether `who` may draw in the frame that began at `time`. Those who have waited go first. */
  isTurnOf(who: object, time: number): boolean {
    if (time !== this.#frame.time) {
      this.#frame = { time, start: performance.now() };
      [this.#waited, this.#waiting] = [this.#waiting, new Set()];
    }
    if (!this.#waited.delete(who) && this.#waited.size > 0) return false;
    const isLate = performance.now() - this.#frame.start > BUDGET_MS;
    if (isLate) this.#waiting.add(who);
    return !isLate;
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
    try {
      this.display.close();
    } catch {
      // An engine that has trapped cannot tidy up; closing the context frees what it held.
    }
    if (this.#gl) this.#gl.getExtension("WEBGL_lose_context")?.loseContext();
    else this.#webGpu?.getConfiguration?.()?.device.destroy();
    this.canvas.remove();
  }

  get #webGpu(): GPUCanvasContext | null {
    return this.canvas.getContext("webgpu") as GPUCanvasContext | null;
  }
}
