import type { Session } from "./builds.js";
import type { Death, Engine, Member } from "./engine.js";
import { Pane } from "./pane.js";
import type { Screen } from "./screen.js";
import { Replica } from "./solvers.js";
import type { Happening, UserInput } from "./types.js";
import { encode, explained, toError } from "./values.js";
import type { Viewport } from "./viewport.js";

/** Radians a millisecond of auto-rotation, and how long it waits after the user. */
const TURN_RATE = Math.PI / 10_000;
const TURN_DELAY_MS = 3000;
/** How long a replica is kept with nothing to do. */
const IDLE_MS = 5000;

export interface Listener {
  happened(happening: Happening): void;
  /** A frame is about to be simulated and drawn. Returns whether another is wanted. */
  framing(seconds: number): boolean;
  drew(): void;
  /** The runtime has stopped for good. */
  died(type: Death, error: Error): void;
}

/** One stage and its frames. It sleeps whenever it can, and far off screen keeps only the stage. */
export class Runtime implements Member {
  readonly engine: Engine;
  readonly viewport: Viewport;
  /** Whether the user, and not a script, last moved the camera. */
  userSteers = false;
  autoRotates = false;

  readonly #session: Session;
  readonly #listener: Listener;
  readonly #pane: Pane;
  readonly #life = new AbortController();
  /** The screen that the session has its textures and buffers on. */
  #attached: Screen | undefined;
  #replica: Replica | undefined;
  #frameRequest = 0;
  #idling = 0;
  #holds = 0;
  #lastFrame = 0;
  #lastInput = -Infinity;

  /** Takes over a session of that engine's, and runs until it is stopped. */
  constructor(engine: Engine, session: Session, viewport: Viewport, listener: Listener) {
    this.engine = engine;
    this.viewport = viewport;
    this.#session = session;
    this.#listener = listener;
    this.#pane = new Pane(viewport.element);
    engine.hold(this.signal);
    engine.members.add(this);
    this.#attach();
    this.follow();
  }

  /** Aborts when the runtime stops. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  get isNear(): boolean {
    return this.viewport.isNear;
  }

  /** Calls into the engine. A refusal is thrown, and leaves it as it was. */
  read<T>(call: (session: Session) => T): T {
    return this.engine.guard(() => {
      if (this.signal.aborted) throw new Error("the viewer has stopped");
      return call(this.#session);
    });
  }

  /** Like `read`, for a call that may change the picture. */
  write<T>(call: (session: Session) => T): T {
    this.wake();
    return this.read(call);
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

  /** Takes up the viewport's size and place. */
  follow(): void {
    this.read((session) => session.resize(...this.viewport.size));
    this.#giveBack();
    // Whether any of them has the canvas to itself may have changed.
    this.engine.wakeAll();
  }

  /** Holds time still until `poll` yields something, as the GPU or a worker hands it over. */
  waitFor<T>(poll: (session: Session) => T | undefined): Promise<T> {
    return this.#holding(async () => {
      for (;;) {
        const result = this.read(poll);
        if (result !== undefined) return result;
        await new Promise((resume) => setTimeout(resume, 4));
      }
    });
  }

  /** Draws the first picture, and only then fetches the solver. If `runs`, it has that do a frame. */
  warmUp(runs: boolean): Promise<void> {
    return this.#holding(async () => {
      const { screen } = this.engine;
      try {
        if (screen && this.isNear && this.#draw(screen, performance.now())) this.#listener.drew();
      } catch {
        // The first frame will meet the same, and knows what to do.
      }
      if (runs && this.viewport.isOnScreen && this.read((it) => it.needs_replica()))
        await this.#step();
    });
  }

  /** It works anywhere on the page. */
  photograph(width: number, height: number): Promise<ImageData> {
    return this.#holding(async () => {
      if (!this.engine.screen) await this.engine.reopen();
      this.#attach();
      const photograph = this.read((session) => session.photograph(width, height));
      const screen = this.#attached;
      const poll = () => {
        if (this.#attached !== screen) throw new Error("the graphics device was lost");
        return photograph.poll();
      };
      return this.waitFor(poll).finally(() => photograph.free());
    });
  }

  wake(): void {
    if (this.#frameRequest || this.signal.aborted || !this.isNear) return;
    this.#frameRequest = requestAnimationFrame((time) => this.#frame(time));
  }

  detach(): void {
    if (!this.#attached) return;
    this.#attached = undefined;
    this.#pane.expire();
    tidy(() => this.#session.detach());
  }

  died(type: Death, error: Error): void {
    this.stop();
    this.#listener.died(type, error);
  }

  stop(): void {
    if (this.signal.aborted) return;
    this.#life.abort();
    cancelAnimationFrame(this.#frameRequest);
    clearTimeout(this.#idling);
    this.#replica?.forget();
    this.#pane.clear();
    this.engine.members.delete(this);
    this.engine.wakeAll();
    tidy(() => this.#session.free());
  }

  #frame(time: number): void {
    this.#frameRequest = 0;
    const { screen } = this.engine;
    if (this.#holds > 0 || this.signal.aborted || !this.isNear) return;
    if (!screen) return void this.engine.reopen();
    try {
      this.#attach();
      // Just off screen, it is only drawn, so as to be ready.
      const isScripted = this.viewport.isOnScreen && this.#advance(time);
      const isDrawn = this.#draw(screen, time);
      const wantsMore = isScripted || this.autoRotates || this.read((it) => it.needs_frame());
      if (!isDrawn || (wantsMore && this.viewport.isOnScreen)) this.wake();
    } catch (error) {
      if (this.signal.aborted || screen !== this.engine.screen) return;
      if (screen.display.has_failed()) this.engine.lose(screen, toError(error));
      else this.#listener.happened({ type: "refused", message: toError(error).message });
      return;
    }
    screen.watch(() => this.engine.lose(screen));
    this.viewport.element.style.cursor = this.read((session) => session.cursor());
    this.#listener.drew();
    this.#announce();
  }

  /** Returns whether a script wants another frame. */
  #advance(time: number): boolean {
    const elapsed = Math.min(100, time - this.#lastFrame);
    this.#lastFrame = time;
    if (this.autoRotates && time - this.#lastInput > TURN_DELAY_MS) {
      this.userSteers = false;
      this.read((session) => session.turn(elapsed * TURN_RATE));
    }
    const isScripted = this.#listener.framing(elapsed / 1000);
    void this.#step();
    return isScripted;
  }

  /** Settles when the replica has done its part. */
  #step(): Promise<unknown> {
    this.read((session) => session.advance());
    return Promise.all(this.read((it) => it.take_orders()).map((order) => this.#relay(order)));
  }

  /** Returns whether the picture is up to date. */
  #draw(screen: Screen, time: number): boolean {
    const { pixels } = this.viewport;
    const isAlone = ![...this.engine.members].some((it) => it !== this && it.isNear);
    if (this.#pane.holds(pixels, isAlone) && !this.read((it) => it.needs_drawing())) return true;
    if (!isAlone && !screen.isTurnOf(this, time)) return false;
    const isDrawn = this.read((session) => session.draw(screen.display, ...pixels));
    if (isDrawn) this.#pane.show(screen.canvas, pixels, isAlone);
    return isDrawn;
  }

  async #relay(order: Uint8Array): Promise<void> {
    const replica = this.#useReplica();
    const reply = await replica.answer(order).catch(toError);
    if (replica !== this.#replica || this.signal.aborted) return;
    this.#useReplica();
    if (!(reply instanceof Error)) return this.read((session) => session.deliver(reply));
    // Letting time run again tries another.
    this.#dropReplica();
    this.write((session) => session.is_paused() || session.toggle_pause());
    this.#listener.happened({
      type: "refused",
      message: explained("Cannot simulate", reply).message,
    });
  }

  #useReplica(): Replica {
    clearTimeout(this.#idling);
    const isIdle = () => this.#replica?.isIdle && !this.signal.aborted;
    this.#idling = setTimeout(() => isIdle() && this.#dropReplica(), IDLE_MS);
    this.#replica ??= new Replica();
    return this.#replica;
  }

  #dropReplica(): void {
    if (this.#replica) this.read((session) => session.change_replica());
    this.#replica?.forget();
    this.#replica = undefined;
  }

  #announce(): void {
    for (const happening of this.signal.aborted ? [] : this.read((it) => it.take_events())) {
      if (!this.signal.aborted) this.#listener.happened(happening);
    }
  }

  async #holding<T>(work: () => Promise<T>): Promise<T> {
    this.#holds += 1;
    try {
      return await work();
    } finally {
      this.#holds -= 1;
      this.#giveBack();
      this.wake();
    }
  }

  #attach(): void {
    const { screen } = this.engine;
    if (!screen || screen === this.#attached) return;
    this.#attached = screen;
    this.read((session) => session.attach(screen.display));
  }

  #giveBack(): void {
    if (!this.viewport.isFar || this.#holds > 0 || this.signal.aborted) return;
    this.detach();
    this.#pane.clear();
    this.#dropReplica();
  }
}

/** An engine that has trapped cannot tidy up, and is about to be dropped whole. */
function tidy(work: () => void): void {
  try {
    work();
  } catch {}
}
