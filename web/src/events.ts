import type { Cloth, Hit } from "./entity.js";
import type { Vec3 } from "./types.js";

/**
 * - `loadfailure`: a model or environment could not be fetched or read. What was showing stays.
 * - `unsupported`: the browser has neither WebGPU nor WebGL2, or no WebAssembly SIMD.
 * - `attribute`: an attribute's value was refused.
 * - `refused`: a gesture or a frame could not be carried out.
 * - `contextlost`: the graphics device failed again and again.
 * - `internal`: the engine crashed, as when memory runs out.
 *
 * After the last two the viewer has stopped, and the next load starts it afresh.
 */
export type ErrorType =
  "loadfailure" | "unsupported" | "attribute" | "refused" | "contextlost" | "internal";

/** The `detail` of each event. None bubbles. */
export interface EventDetails {
  /** A model is on the stage. */
  load: { url: string | null };
  /** From 0 to 1. Every load that is not superseded ends at 1, even one that fails. */
  progress: { totalProgress: number };
  error: { type: ErrorType; sourceError: Error };
  "camera-change": { source: "user-interaction" | "none" };
  /** A click or tap landed on this, or on nothing. */
  pick: { hit: Hit | null };
  /** A pointer took hold of a cloth at this point of the world. */
  grab: { cloth: Cloth; point: Vec3 };
  release: { cloth: Cloth };
  /** All cloth has come to rest. */
  settled: null;
}

export type DraperyEventMap = Omit<HTMLElementEventMap, keyof EventDetails> & {
  [K in keyof EventDetails]: CustomEvent<EventDetails[K]>;
};
