// The workers that simulate cloth. Each lasts as long as it has any.

import { fetchBuild } from "./builds.js";
import { Helper } from "./helper.js";

/** A core is left to the page. Each worker costs memory, so even a large machine has only a few. */
const MOST_WORKERS = 4;

/** How many replicas each has. */
const loads = new Map<Helper, number>();
let made = 0;

/** One stage's cloth in a worker. The solver is fetched for the first. */
export class Replica {
  readonly #key = made++;
  #unanswered = 0;
  readonly #helper = fetchBuild("solver").then((build) => {
    const running = [...loads].filter(([helper]) => !helper.end).sort((a, b) => a[1] - b[1]);
    const isFull = running.length >= Math.min(MOST_WORKERS, navigator.hardwareConcurrency - 1);
    const [helper, load] = (isFull && running[0]) || [new Helper(build), 0];
    loads.set(helper, load + 1);
    return helper;
  });

  get isIdle(): boolean {
    return this.#unanswered === 0;
  }

  answer(order: Uint8Array): Promise<Uint8Array> {
    this.#unanswered += 1;
    const reply = this.#helper.then((helper) => helper.call("answer", this.#key, order));
    return reply.finally(() => this.#unanswered--);
  }

  forget(): void {
    const leave = (helper: Helper) => {
      const load = (loads.get(helper) ?? 1) - 1;
      loads.set(helper, load);
      if (load > 0) return helper.call("forget", this.#key);
      loads.delete(helper);
      return helper.close();
    };
    this.#helper.then(leave).catch(() => {});
  }
}
