import { ORBIT, SETTINGS } from "./attributes.js";
import { type Build, CORE, toError, UnsupportedError, WEBGPU_ONLY } from "./engine.js";
import type { ErrorType, EventDetails } from "./events.js";
import { listen } from "./input.js";
import { load } from "./load.js";
import { type Listener, Runtime } from "./runtime.js";
import { Shadow } from "./shadow.js";
import { download, fromUrl, type Source } from "./sources.js";
import type { Backend, Happening } from "./types.js";
import { World } from "./world.js";

const LABELS = ["alt", "camera-controls", "walk"];
/** These name a part of one model, and may be set ahead of the `src` that has it. */
const OF_MODEL = ["variant-name", "animation-name"];

export const OBSERVED = ["src", "up", "poster", "environment-image", "alt"].concat(
  SETTINGS.flatMap((setting) => setting.attributes),
);

/** An element's life: it starts and stops the runtime, loads models and applies attributes. */
export class Controller implements Listener {
  /** The stage that is showing. */
  world: World | undefined;
  /** How the latest load ends. */
  outcome = new Outcome();
  readonly frameCallbacks = new Set<(seconds: number) => void>();
  /** What a script set before there was a model to pause. */
  startsPaused = false;

  readonly #host: HTMLElement;
  readonly #shadow: Shadow;
  /** Files that stand in for `src`, until that is next set. */
  #files: Source | undefined;
  #isConnected = false;
  #running = new AbortController();
  #loading = new AbortController();
  #lighting = new AbortController();
  #lit: Promise<void> | undefined;
  #build = CORE;
  /** Whether the runtime has no WebGL2 to fall back on, and whether one such has given up. */
  #lacksFallback = false;
  #webGpuGaveUp = false;
  #starting: Promise<Runtime> | undefined;
  /** Keeps the runtime alive, as a world will not. */
  #runtime: Runtime | undefined;
  #showsPoster = true;
  /** Whether the view is still the one that the attributes chose, and so follows a resize. */
  #keepsFraming = false;

  constructor(host: HTMLElement) {
    this.#host = host;
    this.#shadow = new Shadow(host);
    this.#shadow.describe(host);
  }

  connect(): void {
    if (this.#isConnected) return;
    this.#isConnected = true;
    void this.#load();
  }

  disconnect(): void {
    this.#isConnected = false;
    this.#stop();
    this.outcome.reject(new Error("the viewer was removed from the page"));
  }

  attributeChanged(name: string, isSame: boolean): void {
    if (name === "src" && (!isSame || this.#files || this.outcome.hasFailed)) this.open(undefined);
    if (isSame && ORBIT.attributes.includes(name)) this.resetView();
    if (isSame) return;
    if (name === "up") this.open(this.#files);
    if (name === "poster") this.#showPoster(this.#showsPoster);
    if (name === "environment-image") this.#lit = this.#light();
    if (LABELS.includes(name)) this.#shadow.describe(this.#host);
    const wantsTable = name === "drape" && !this.#files && !this.#attribute("src");
    if (wantsTable && this.world?.read((session) => session.root()) === undefined) {
      this.open(undefined);
    } else {
      this.#apply(SETTINGS.filter((setting) => setting.attributes.includes(name)));
    }
  }

  /** Loads these files, or with none what the attributes say. */
  open(files: Source | undefined): void {
    this.#files = files;
    this.#renewOutcome();
    if (this.#isConnected) void this.#load();
  }

  resetView(): void {
    this.#apply([ORBIT]);
  }

  /** Notes that a script has moved the camera. */
  steered(): void {
    this.#keepsFraming = false;
    if (this.#runtime) this.#runtime.userSteers = false;
  }

  happened(happening: Happening): void {
    const { world } = this;
    if (!world) return;
    switch (happening.type) {
      case "pick":
        this.#emit("pick", { hit: world.hit(happening.hit) });
        break;
      case "grab":
        this.#emit("grab", { cloth: world.cloth(happening.cloth), point: happening.point });
        break;
      case "release":
        this.#emit("release", { cloth: world.cloth(happening.cloth) });
        break;
      case "camera-change": {
        const { userSteers, autoRotates } = world.runtime;
        this.#keepsFraming &&= !userSteers && !autoRotates;
        this.#emit("camera-change", { source: userSteers ? "user-interaction" : "none" });
        break;
      }
      case "settled":
        this.#emit("settled", null);
        break;
      case "warning":
        console.warn(`drapery: ${happening.message}`);
        break;
      case "refused":
        this.#report("refused", new Error(happening.message));
    }
  }

  framing(seconds: number): boolean {
    for (const callback of this.world ? [...this.frameCallbacks] : []) {
      try {
        callback(seconds);
      } catch (error) {
        // It would only throw again in every frame.
        this.frameCallbacks.delete(callback);
        reportError(error);
      }
    }
    return this.frameCallbacks.size > 0;
  }

  drew(): void {
    if (this.#showsPoster && this.world?.read((it) => it.entities()).length) {
      this.#showPoster(false);
    }
  }

  resized(): void {
    if (this.#keepsFraming) this.#apply([ORBIT]);
  }

  died(type: ErrorType, error: Error): void {
    this.#stop();
    if (type === "contextlost" && this.#lacksFallback) {
      this.#webGpuGaveUp = true;
      void this.#load();
    } else {
      this.#fail(type, error);
    }
  }

  async #load(): Promise<void> {
    this.#loading = renewed(this.#loading);
    const { signal } = this.#loading;
    this.#renewOutcome();
    // The script that asked may have more attributes to set, and listeners to add.
    await Promise.resolve();
    if (signal.aborted) return;
    const url = this.#files ? null : this.#attribute("src") || null;
    const source = this.#files ?? (url ? fromUrl(url, signal) : undefined);
    const report = (share: number) => signal.aborted || this.#progress(share);
    this.#shadow.message = "";
    report(0);
    const up = this.#attribute("up") || "y";
    try {
      const starter = {
        start: (build: Build) => this.#start(build),
        displaces: (build: Build) => build !== CORE && build !== this.#build && !this.#showsPoster,
        lit: () => this.#lit,
      };
      if (source) await load(source, up, starter, signal, report);
      else await this.#loadNothing(signal);
    } catch (error) {
      if (!signal.aborted) this.#failToLoad(toError(error), source);
      return;
    }
    this.#show(url, signal);
  }

  /** Cloth is never left with nothing to land on: it gets the built-in table. */
  async #loadNothing(signal: AbortSignal): Promise<void> {
    const runtime = await this.#start(CORE);
    await this.#lit;
    signal.throwIfAborted();
    const drapes = this.#host.hasAttribute("drape");
    runtime.replaceStage((session) => (drapes ? session.open_table() : session.clear()));
  }

  /** Any listener on the way may start another load, which aborts `signal`. */
  #show(url: string | null, signal: AbortSignal): void {
    if (!this.#runtime) return;
    const world = new World(this.#runtime);
    this.world = world;
    if (this.startsPaused) world.write((session) => session.toggle_pause());
    this.startsPaused = false;
    this.#apply(SETTINGS);
    if (!signal.aborted) this.#progress(1);
    if (signal.aborted) return;
    this.outcome.resolve();
    if (world.read((session) => session.root()) !== undefined) this.#emit("load", { url });
  }

  /** A runtime that can do what `build` can. The one with codecs replaces the one without. */
  #start(build: Build): Promise<Runtime> {
    if (this.#starting && (build === CORE || build === this.#build)) return this.#starting;
    this.#stopRuntime();
    this.#build = build;
    const { signal } = this.#running;
    this.#starting = this.#startSmallest(build, signal).then(
      (runtime) => {
        signal.throwIfAborted();
        this.#runtime = runtime;
        listen(this.#shadow.surface, runtime);
        if (this.#attribute("environment-image")) this.#lit = this.#light();
        return runtime;
      },
      (error) => {
        if (!signal.aborted) this.#starting = undefined;
        throw error;
      },
    );
    return this.#starting;
  }

  async #startSmallest(build: Build, signal: AbortSignal): Promise<Runtime> {
    const start = (build: Build, backends: Backend[]) => {
      signal.throwIfAborted();
      this.#lacksFallback = build === WEBGPU_ONLY && asked !== "webgpu";
      return Runtime.start(build, this.#shadow.surface, backends, this, signal);
    };
    const asked = this.#attribute("backend");
    if (asked === "webgpu") return start(build === CORE ? WEBGPU_ONLY : build, [asked]);
    if (asked === "webgl2" || this.#webGpuGaveUp) return start(build, ["webgl2"]);
    if (build !== CORE) return start(build, ["webgpu", "webgl2"]);
    const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
    const withBoth = () => start(CORE, ["webgpu", "webgl2"]);
    return adapter ? start(WEBGPU_ONLY, ["webgpu"]).catch(withBoth) : withBoth();
  }

  #stop(): void {
    this.#loading = renewed(this.#loading);
    this.#shadow.progress = 1;
    this.#stopRuntime();
  }

  #stopRuntime(): void {
    this.#running = renewed(this.#running);
    this.#lighting = renewed(this.#lighting);
    this.#starting = this.#runtime = this.world = undefined;
    this.#showPoster(true);
  }

  async #light(): Promise<void> {
    const [runtime, address] = [this.#runtime, this.#attribute("environment-image")];
    if (!runtime) return;
    this.#lighting = renewed(this.#lighting);
    const { signal } = this.#lighting;
    try {
      const isStudio = !address || address === "neutral";
      const file = isStudio ? undefined : await download(address, signal);
      if (!signal.aborted) runtime.write((session) => session.set_environment(file));
    } catch (cause) {
      if (!signal.aborted) this.#report("loadfailure", explained(`${address}`, cause));
    }
  }

  #apply(settings: typeof SETTINGS): void {
    for (const { attributes, apply } of settings) {
      if (!this.world) return;
      if (apply === ORBIT.apply) this.#keepsFraming = false;
      try {
        apply(this.world, (name) => this.#attribute(name));
        this.#keepsFraming ||= apply === ORBIT.apply;
      } catch (cause) {
        const present = attributes.filter((name) => this.#attribute(name));
        const report = () =>
          this.#report("attribute", explained(present.join(", ") || "drape", cause));
        const isOfModel = present.some((name) => OF_MODEL.includes(name));
        if (settings === SETTINGS) report();
        else queueMicrotask(() => (isOfModel && this.outcome.isPending) || report());
      }
    }
  }

  #failToLoad(error: Error, source: Source | undefined): void {
    this.#loading = renewed(this.#loading);
    if (error instanceof UnsupportedError) this.#fail("unsupported", error);
    else this.#fail("loadfailure", explained(`Cannot load ${source?.name ?? "the viewer"}`, error));
  }

  #fail(type: ErrorType, error: Error): void {
    this.#renewOutcome();
    this.outcome.reject(error);
    this.#shadow.message = error.message;
    this.#progress(1);
    this.#report(type, error);
  }

  #report(type: ErrorType, sourceError: Error): void {
    console.warn(`drapery: ${sourceError.message}`);
    this.#emit("error", { type, sourceError });
  }

  #progress(totalProgress: number): void {
    this.#shadow.progress = totalProgress;
    this.#emit("progress", { totalProgress });
  }

  #showPoster(shows: boolean): void {
    this.#showsPoster = shows;
    this.#shadow.poster = shows ? this.#host.getAttribute("poster") : null;
  }

  /** Those who wait for a load that is superseded go on to wait for its successor. */
  #renewOutcome(): void {
    if (!this.outcome.isPending) this.outcome = new Outcome();
  }

  #attribute(name: string): string | undefined {
    return this.#host.getAttribute(name) ?? undefined;
  }

  #emit<K extends keyof EventDetails>(type: K, detail: EventDetails[K]): void {
    this.#host.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/** Aborts some work. Its controller must go too, as its listeners and reason hold on to memory. */
function renewed(work: AbortController): AbortController {
  work.abort();
  return new AbortController();
}

function explained(subject: string, cause: unknown): Error {
  return new Error(`${subject}: ${toError(cause).message}`, { cause });
}

/** A promise that is settled from outside, and that nobody has to wait for. */
class Outcome {
  isPending = true;
  hasFailed = false;
  #parts = { resolve() {}, reject(_: Error) {} };
  readonly promise = new Promise<void>((resolve, reject) => {
    this.#parts = { resolve, reject };
  });

  resolve(): void {
    this.isPending = false;
    this.#parts.resolve();
  }

  reject(error: Error): void {
    this.hasFailed ||= this.isPending;
    this.isPending = false;
    this.promise.catch(() => {});
    this.#parts.reject(error);
  }
}
