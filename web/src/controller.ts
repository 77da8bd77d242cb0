import type { Lighting } from "../generated/scenes/drapery.js";
import { ORBIT, SETTINGS } from "./attributes.js";
import { UnsupportedError } from "./builds.js";
import { pack } from "./cargo.js";
import { type Death, Engine } from "./engine.js";
import type { ErrorType, EventDetails } from "./events.js";
import { listen } from "./input.js";
import { type Loaded, load, type Wishes } from "./load.js";
import { Outcome } from "./outcome.js";
import { type Listener, Runtime } from "./runtime.js";
import { Shadow } from "./shadow.js";
import { fromUrl, type Source } from "./sources.js";
import type { Backend, Happening } from "./types.js";
import { explained, isTrap, toError } from "./values.js";
import { Viewport } from "./viewport.js";
import { World } from "./world.js";

const LABELS = ["alt", "camera-controls", "walk"];
/** These name a part of one model, and may be set ahead of the `src` that has it. */
const OF_MODEL = ["variant-name", "animation-name"];

export const OBSERVED = [
  "src",
  "up",
  "garment",
  "loading",
  "poster",
  "environment-image",
  "alt",
].concat(SETTINGS.flatMap((setting) => setting.attributes));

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
  #files: Promise<Source> | undefined;
  /** There is one while the element is in a page. */
  #viewport: Viewport | undefined;
  #connection = new AbortController();
  #loading = new AbortController();
  /** Whether a script has asked for the load, wherever the element is. */
  #isHurried = false;
  /** Has a load that is waiting to be near the window look again. */
  #nudge = () => {};
  #webGpuGaveUp = false;
  /** Keeps the runtime alive, as a world will not. */
  #runtime: Runtime | undefined;
  /** The light that there is with no `environment-image`. */
  #ownLight: Lighting | undefined;
  #showsPoster = true;
  /** Whether the view is still the one that the attributes chose, and so follows a resize. */
  #keepsFraming = false;

  constructor(host: HTMLElement) {
    this.#host = host;
    this.#shadow = new Shadow(host);
    this.#shadow.describe(host);
  }

  connect(): void {
    if (this.#viewport) return;
    this.#viewport = new Viewport(this.#shadow.surface, this.#connection.signal, () =>
      this.#moved(),
    );
    void this.#load();
  }

  disconnect(): void {
    this.#connection = renewed(this.#connection);
    this.#viewport = undefined;
    this.#stop();
    this.outcome.reject(new Error("the viewer was removed from the page"));
  }

  attributeChanged(name: string, isSame: boolean): void {
    if (name === "src" && (!isSame || this.#files || this.outcome.hasFailed)) this.open(undefined);
    if (isSame && ORBIT.attributes.includes(name)) this.resetView();
    if (isSame) return;
    const isSewn = name === "cloth-resolution" && this.#attribute("garment");
    if (name === "up" || name === "garment" || isSewn) this.open(this.#files);
    if (name === "loading") this.#nudge();
    if (name === "poster") this.#showPoster(this.#showsPoster);
    if (name === "environment-image") void this.#relight();
    if (LABELS.includes(name)) this.#shadow.describe(this.#host);
    const wantsTable = name === "drape" && !this.#files && !this.#attribute("src");
    if (wantsTable && this.world?.read((session) => session.root()) === undefined) {
      this.open(undefined);
    } else {
      this.#apply(SETTINGS.filter((setting) => setting.attributes.includes(name)));
    }
  }

  /** Loads these files, or with none what the attributes say. */
  open(files: Promise<Source> | undefined): void {
    this.#files = files;
    this.#renewOutcome();
    if (this.#viewport) void this.#load();
  }

  /** Stops waiting to be near the window. */
  hurry(): void {
    this.#isHurried = true;
    this.#nudge();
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

  died(type: Death, error: Error): void {
    const canFallBack = this.#runtime?.engine.backend === "webgpu" && this.#backends().length > 1;
    this.#stop();
    if (type === "contextlost" && canFallBack) {
      this.#webGpuGaveUp = true;
      void this.#load();
    } else {
      this.#fail(type, error);
    }
  }

  #moved(): void {
    this.#nudge();
    this.#runtime?.follow();
    if (this.#keepsFraming) this.#apply([ORBIT]);
  }

  /** What was showing stays until all of its successor is ready. */
  async #load(): Promise<void> {
    this.#loading = renewed(this.#loading);
    const { signal } = this.#loading;
    this.#renewOutcome();
    // The script that asked may have more attributes to set, and listeners to add.
    await Promise.resolve();
    await this.#approach(signal);
    if (signal.aborted) return;
    const url = this.#files ? null : this.#attribute("src") || null;
    const source = this.#files ? await this.#files : url ? fromUrl(url, signal) : undefined;
    const report = (share: number) => signal.aborted || this.#progress(share);
    this.#shadow.message = "";
    report(0);
    const holding = new AbortController();
    try {
      const wishes = this.#wishes();
      const hasScenes = Boolean(source?.scene || wishes.garment);
      const keepsScenes = this.#runtime?.engine.build === "scenes";
      const starting = Engine.acquire(this.#backends(), hasScenes || keepsScenes, holding.signal);
      const build = starting.then((engine) => engine.build);
      const [engine, cargo] = await Promise.all([
        starting,
        load(source, wishes, build, signal, report),
      ]);
      const own = cargo.panorama ? await engine.prefilter(cargo.panorama) : engine.parts.studio;
      const light = await this.#light(engine, signal);
      signal.throwIfAborted();
      const world = this.#stage(engine, cargo, light ?? own);
      [this.#ownLight, world.warnings] = [own, source?.warnings ?? []];
    } catch (error) {
      if (!signal.aborted) this.#failToLoad(toError(error), source);
      return;
    } finally {
      holding.abort();
    }
    await this.#show(url, signal);
  }

  async #approach(signal: AbortSignal): Promise<void> {
    const isWanted = () => this.#isHurried || this.#attribute("loading") === "eager";
    while (!signal.aborted && !isWanted() && !this.#runtime && !this.#viewport?.isNear) {
      await new Promise<void>((resume) => {
        this.#nudge = resume;
      });
    }
  }

  #wishes(): Wishes {
    const garment = this.#attribute("garment") || undefined;
    // A value that is no number is reported with the other attributes.
    const resolution = Number(this.#attribute("cloth-resolution")) || undefined;
    const drapes = this.#host.hasAttribute("drape");
    return { up: this.#attribute("up") || "y", drapes, garment, resolution };
  }

  #backends(): Backend[] {
    const asked = this.#attribute("backend");
    if (asked === "webgpu" || asked === "webgl2") return [asked];
    return this.#webGpuGaveUp ? ["webgl2"] : ["webgpu", "webgl2"];
  }

  #stage(engine: Engine, cargo: Loaded, light: Lighting): World {
    const { bindings } = engine.parts;
    const viewport = this.#viewport as Viewport;
    const session = engine.guard(() => bindings.Session.create(light));
    let garment: number | undefined;
    try {
      garment = engine.guard(() => session.open(pack(bindings, cargo)));
    } catch (error) {
      if (!isTrap(error)) session.free();
      throw error;
    }
    this.#runtime?.stop();
    this.#runtime = new Runtime(engine, session, viewport, this);
    listen(this.#shadow.surface, this.#runtime);
    this.world = new World(this.#runtime, cargo.plan.scene !== undefined);
    if (garment !== undefined) this.world.garment = this.world.cloth(garment);
    return this.world;
  }

  /** Any listener on the way may start another load, which aborts `signal`. */
  async #show(url: string | null, signal: AbortSignal): Promise<void> {
    const world = this.world as World;
    const { isScene, runtime } = world;

    const isSet = (name: string) => this.#host.hasAttribute(name);
    const wanted = SETTINGS.filter(
      (it) => !(isScene && it.isInScenes) || it.attributes.some(isSet),
    );
    this.#apply(wanted, true);
    if (!signal.aborted) await runtime.warmUp(!this.startsPaused);
    if (signal.aborted) return;
    if (this.startsPaused) world.write((it) => it.is_paused() || it.toggle_pause());
    this.startsPaused = false;
    this.#progress(1);
    if (signal.aborted) return;
    this.outcome.resolve();
    if (isScene || world.read((it) => it.root()) !== undefined) this.#emit("load", { url });
  }

  #stop(): void {
    this.#loading = renewed(this.#loading);
    this.#shadow.progress = 1;
    this.#runtime?.stop();
    this.#runtime = this.world = this.#ownLight = undefined;
    this.#showPoster(true);
  }

  /** The light of `environment-image`, as that stands by the time that it has arrived. */
  async #light(engine: Engine, signal: AbortSignal): Promise<Lighting | undefined> {
    const address = this.#attribute("environment-image");
    if (!address) return undefined;
    const isCurrent = () => address === this.#attribute("environment-image");
    let light: Lighting | undefined;
    try {
      light = address === "neutral" ? engine.parts.studio : await engine.panorama(address);
    } catch (cause) {
      if (!signal.aborted && isCurrent()) this.#report("loadfailure", explained(address, cause));
    }
    return isCurrent() ? light : this.#light(engine, signal);
  }

  async #relight(): Promise<void> {
    const runtime = this.#runtime;
    if (!runtime) return;
    const asked = await this.#light(runtime.engine, runtime.signal);
    const light = this.#attribute("environment-image") ? asked : this.#ownLight;
    if (light && !runtime.signal.aborted) runtime.write((session) => session.set_lighting(light));
  }

  #apply(settings: typeof SETTINGS, isLoading = false): void {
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
        if (isLoading) report();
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
