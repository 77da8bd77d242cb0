import type { Lighting } from "../generated/scenes/drapery.js";
import { type Bindings, type BuildName, fetchBuild, UnsupportedError } from "./builds.js";
import { errand } from "./helper.js";
import { Screen } from "./screen.js";

import { download } from "./sources.js";
import type { Backend } from "./types.js";
import { isTrap, toError } from "./values.js";

/** More losses of the context than this within the window are not worth recovering from. */
const MOST_LOSSES = 3;
const LOSS_WINDOW_MS = 10_000;
/** The panoramas that are kept for the next element or model that wants the same. */
const MOST_PANORAMAS = 3;

export type Death = "contextlost" | "internal";

/** One who draws with an engine. */
export interface Member {
  /** Whether it is in the window, or about to be. */
  readonly isNear: boolean;
  wake(): void;
  /** The screen is about to close. */
  detach(): void;
  died(type: Death, error: Error): void;
}

interface Parts {
  bindings: Bindings;

  studio: Lighting;
}

/**
 * A WebAssembly instance and a graphics device, which all of a page's elements share. A page may hold
 * only a few contexts, and each would compile its own shaders. It ends when nobody holds it, which
 * is the only way to give WebAssembly's memory back.
 */
export class Engine {
  static readonly #running = new Set<Engine>();

  readonly build: BuildName;
  readonly backend: Backend;
  readonly members = new Set<Member>();
  readonly #ready: Promise<unknown>;
  readonly #panoramas = new Map<string, Promise<Lighting>>();
  #parts: Parts | undefined;
  #screen: Screen | undefined;
  #opening: Promise<Screen> | undefined;
  #losses: number[] = [];
  #holders = 0;

  /** The first of these back ends that works, held until `signal` aborts. */
  static async acquire(backends: Backend[], hasScenes: boolean, signal: AbortSignal) {
    const failures = [];
    for (const backend of backends) {
      const build = hasScenes ? "scenes" : backend;
      const find = () =>
        [...Engine.#running].find((it) => it.build === build && it.backend === backend);
      if (!find() && backend === "webgpu" && !(await hasWebGpu())) continue;
      signal.throwIfAborted();
      const engine = find() ?? new Engine(build, backend);
      engine.hold(signal);
      try {
        await engine.#ready;
        return engine;
      } catch (error) {
        if (!(error instanceof NoDevice) && backend === backends.at(-1)) throw error;
        failures.push(error);
      }
    }
    const names = backends.map((it) => (it === "webgpu" ? "WebGPU" : "WebGL2")).join(" or ");
    const advice = "Try another browser, or turn on hardware acceleration.";
    throw new UnsupportedError(`This 3D view needs ${names}. ${advice}`, { cause: failures });
  }

  private constructor(build: BuildName, backend: Backend) {
    this.build = build;
    this.backend = backend;
    Engine.#running.add(this);
    this.#ready = this.#start();
    this.#ready.catch(() => this.#end());
  }

  get parts(): Parts {
    if (!this.#parts) throw new Error("the viewer has stopped");
    return this.#parts;
  }

  /** The screen, unless it is lost. */
  get screen(): Screen | undefined {
    if (this.#screen?.isLost) this.lose(this.#screen);
    return this.#screen;
  }

  hold(signal: AbortSignal): void {
    this.#holders += 1;
    // An element that is only changing its model is back by then.
    const release = () => setTimeout(() => --this.#holders === 0 && this.#end());
    signal.addEventListener("abort", release, { once: true });
  }

  /** Calls into the instance. A refusal is thrown, and leaves it as it was. */
  guard<T>(call: () => T): T {
    // On a lost WebGL context, wgpu may panic.
    void this.screen;
    try {
      return call();
    } catch (error) {
      if (isTrap(error)) this.#die("internal", toError(error));
      throw error;
    }
  }

  /** Opens a screen in place of one that was lost. */
  reopen(): Promise<Screen> {
    this.#opening ??= this.#open(this.parts.bindings).finally(() => {
      this.#opening = undefined;
    });
    this.#opening.catch((error) => this.#die("contextlost", toError(error)));
    return this.#opening;
  }

  /** The next frame opens another screen, so one that nobody sees waits until it is wanted. */
  lose(screen: Screen, cause?: Error): void {
    if (screen !== this.#screen) return;
    if (cause) console.warn(`drapery: ${cause.message}`);
    this.#closeScreen();
    const now = performance.now();
    this.#losses = [...this.#losses.filter((time) => now - time < LOSS_WINDOW_MS), now];
    if (this.#losses.length <= MOST_LOSSES) this.wakeAll();
    else this.#die("contextlost", new Error("The graphics device keeps failing.", { cause }));
  }

  wakeAll(): void {
    for (const member of this.members) member.wake();
  }

  /** The light of the Radiance panorama at an address. */
  panorama(address: string): Promise<Lighting> {
    const { href } = new URL(address, document.baseURI);
    const light = this.#panoramas.get(href) ?? download(href).then((file) => this.prefilter(file));
    this.#panoramas.set(href, light);
    light.catch(() => this.#panoramas.delete(href));
    for (const old of [...this.#panoramas.keys()].slice(0, -MOST_PANORAMAS)) {
      this.#panoramas.delete(old);
    }
    return light;
  }

  async prefilter(panorama: Uint8Array): Promise<Lighting> {
    const bytes = await errand(this.build, "prefilter", panorama);
    return this.guard(() => this.parts.bindings.Lighting.unpack(bytes));
  }

  async #start(): Promise<void> {
    const build = await fetchBuild(this.build);
    const bindings = build.script.createBindings() as Bindings;
    const [light] = await Promise.all([
      errand(this.build, "prefilter", undefined),
      bindings.default({ module_or_path: build.module }).then(() => this.#open(bindings)),
    ]);
    this.#parts = { bindings, studio: bindings.Lighting.unpack(light) };
  }

  async #open(bindings: Bindings): Promise<Screen> {
    const screen = await Screen.open(bindings, this.backend).catch((cause) => {
      throw new NoDevice(toError(cause).message, { cause });
    });
    this.#screen = screen;
    if (Engine.#running.has(this)) this.wakeAll();
    else this.#closeScreen();
    return screen;
  }

  #closeScreen(): void {
    const screen = this.#screen;
    this.#screen = undefined;
    for (const member of this.members) member.detach();
    screen?.close();
  }

  #die(type: Death, error: Error): void {
    this.#end();
    for (const member of [...this.members]) member.died(type, error);
  }

  #end(): void {
    Engine.#running.delete(this);
    this.#closeScreen();
    this.#parts = undefined;
  }
}

class NoDevice extends Error {}

async function hasWebGpu(): Promise<boolean> {
  return Boolean(await navigator.gpu?.requestAdapter().catch(() => null));
}
