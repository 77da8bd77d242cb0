import { type Build, type Engine, encode, instantiate, type Session, toError } from "./engine.js";
import { Screen } from "./screen.js";
import type { Backend, Happening, UserInput } from "./types.js";
import { Viewport } from "./viewport.js";

/** More losses of the context than this within the window are not worth recovering from. */
const MOST_LOSSES = 3;
const LOSS_WINDOW_MS = 10_000;
/** Radians a millisecond of auto-rotation, and how long it waits after the user. */
const TURN_RATE = Math.PI / 10_000;
const TURN_DELAY_MS = 3000;

export interface Listener {
  happened(happening: Happening): void;
  /** A frame is about to be simulated and drawn. Returns whether another is wanted. */
  framing(seconds: number): boolean;
  drew(): void;
  resized(): void;
  /** The runtime has stopped for good. */
  died(type: "contextlost" | "internal", error: Error): void;
}

/** A running engine with its canvas and its frames. It sleeps whenever it can. */
export class Runtime {
  readonly engine: Engine;
  readonly viewport: Viewport;
  /** Stands for the stage that is showing. Entity ids mean nothing on any other. */
  stage: object = {};
  /** Whether the user, and not a script, last moved the camera. */
  userSteers = false;
  autoRotates = false;

  readonly #session: Session;
  readonly #surface: HTMLElement;
  readonly #listener: Listener;
  readonly #life = new AbortController();
  #backends: Backend[];
  #screen: Screen | undefined;
  #isOpening = false;
  #losses: number[] = [];
  #frameRequest = 0;
  #holds = 0;
  #lastFrame = 0;
  #lastInput = -Infinity;

  /** It runs until `signal` aborts. */
  static async start(
    build: Build,
    surface: HTMLElement,
    backends: Backend[],
    listener: Listener,
    signal: AbortSignal,
  ): Promise<Runtime> {
    const engine = await instantiate(build);
    signal.throwIfAborted();
    const runtime = new Runtime(engine, surface, backends, listener);
    signal.addEventListener("abort", () => runtime.#stop());
    await runtime.#openScreen().catch((error) => {
      runtime.#stop();
      throw error;
    });
    return runtime;
  }

  private constructor(
    engine: Engine,
    surface: HTMLElement,
    backends: Backend[],
    listener: Listener,
  ) {
    this.engine = engine;
    this.#session = engine.Session.create();
    this.#surface = surface;
    this.#backends = backends;
    this.#listener = listener;
    this.viewport = new Viewport(surface, this.signal, () => this.#resize());
    this.#session.resize(...this.viewport.size);
  }

  /** Aborts when the runtime stops. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  get backend(): Backend | undefined {
    return this.#screen?.backend;
  }

  /** Calls into the engine. A refusal is thrown, and leaves it as it was. */
  read<T>(call: (session: Session) => T): T {
    if (this.signal.aborted) throw new Error("the viewer has stopped");
    // On a lost WebGL context, wgpu may panic.
    if (this.#screen?.isLost) this.#lose();
    try {
      return call(this.#session);
    } catch (error) {
      // These unwind through Rust without tidying up.
      const traps = [WebAssembly.RuntimeError, RangeError, DOMException];
      if (traps.some((trap) => error instanceof trap)) this.#die("internal", toError(error));
      throw error;
    }
  }

  /** Like `read`, for a call that may change the picture. */
  write<T>(call: (session: Session) => T): T {
    this.#wake();
    return this.read(call);
  }

  replaceStage(call: (session: Session) => void): void {
    this.write(call);
    this.stage = {};
    this.userSteers = false;
  }

  /** Passes on what the user did, and returns whether the viewer had a use for it. */
  handle(input: UserInput): boolean {
    const used = this.write((session) => session.handle(encode(input)));
    if (used && input !== "leave") {
      this.#lastInput = performance.now();
      this.userSteers ||= !this.#session.is_holding();
    }
    this.#announce();
    return used;
  }

  /** Holds time still until `poll` yields something, as the GPU hands it over. */
  async waitFor<T>(poll: (session: Session) => T | undefined): Promise<T> {
    this.#holds += 1;
    try {
      for (;;) {
        const result = this.read(poll);
        if (result !== undefined) return result;
        await new Promise((resume) => setTimeout(resume, 4));
      }
    } finally {
      this.#holds -= 1;
      this.#wake();
    }
  }

  #wake(): void {
    if (this.#frameRequest || this.signal.aborted || !this.viewport.isOnScreen) return;
    this.#frameRequest = requestAnimationFrame((time) => this.#frame(time));
  }

  #frame(time: number): void {
    this.#frameRequest = 0;
    if (this.#screen?.isLost) this.#lose();
    if (this.#holds > 0 || this.#isOpening || this.signal.aborted) return;
    const screen = this.#screen;
    if (!screen) {
      this.#openScreen().catch((error) => this.#die("contextlost", toError(error)));
      return;
    }
    try {
      const elapsed = Math.min(100, time - this.#lastFrame);
      this.#lastFrame = time;
      this.#turn(time, elapsed);
      const isScripted = this.#listener.framing(elapsed / 1000);
      const wantsMore = this.read((session) => session.frame(...this.viewport.pixels));
      if (wantsMore || this.autoRotates || isScripted) this.#wake();
    } catch (error) {
      if (this.signal.aborted) return;
      if (this.#session.has_failed()) this.#lose(toError(error));
      else this.#listener.happened({ type: "refused", message: toError(error).message });
      return;
    }
    screen.watch(() => screen === this.#screen && this.#lose());
    this.#surface.style.cursor = this.read((session) => session.cursor());
    this.#listener.drew();
    this.#announce();
  }

  #turn(time: number, elapsed: number): void {
    if (this.autoRotates && time - this.#lastInput > TURN_DELAY_MS) {
      this.userSteers = false;
      this.#session.turn(elapsed * TURN_RATE);
    }
  }

  #announce(): void {
    for (const happening of this.read((session) => session.take_events())) {
      if (!this.signal.aborted) this.#listener.happened(happening);
    }
  }

  #resize(): void {
    this.write((session) => session.resize(...this.viewport.size));
    this.#listener.resized();
  }

  async #openScreen(): Promise<void> {
    this.#isOpening = true;
    const [screen, display] = await Screen.open(this.engine, this.#backends);
    if (this.signal.aborted) screen.close();
    this.signal.throwIfAborted();
    this.#isOpening = false;
    this.#screen = screen;
    this.#surface.append(screen.canvas);
    this.write((session) => session.attach(display));
  }

  /** The next frame opens another screen, so one that is out of sight waits until it is seen. */
  #lose(cause?: Error): void {
    if (cause) console.warn(`drapery: ${cause.message}`);
    const failed = this.backend;
    this.#closeScreen();
    const now = performance.now();
    this.#losses = [...this.#losses.filter((time) => now - time < LOSS_WINDOW_MS), now];
    if (this.#losses.length > MOST_LOSSES) {
      this.#losses = [];
      this.#backends = this.#backends.filter((backend) => backend !== failed);
    }
    if (this.#backends.length > 0) this.#wake();
    else this.#die("contextlost", new Error("The graphics device keeps failing.", { cause }));
  }

  #closeScreen(): void {
    const screen = this.#screen;
    this.#screen = undefined;
    try {
      this.#session.detach();
    } catch {
      // An engine that has trapped cannot tidy up; closing the context frees what it held.
    }
    screen?.close();
  }

  #die(type: "contextlost" | "internal", error: Error): void {
    if (this.signal.aborted) return;
    this.#stop();
    this.#listener.died(type, error);
  }

  #stop(): void {
    if (this.signal.aborted) return;
    this.#life.abort();
    cancelAnimationFrame(this.#frameRequest);
    this.#closeScreen();
  }
}
