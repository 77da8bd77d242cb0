import type { Session } from "./builds.js";
import { Cloth, Entity, type Hit } from "./entity.js";
import type { Runtime } from "./runtime.js";
import type { RawHit } from "./types.js";

/** One loaded stage. It hands out one object for each entity, so that `===` works. */
export class World {
  /** Whether it came from a scene file. */
  readonly isScene: boolean;
  /** The sheet that the `drape` attribute asked for. */
  sheet: Cloth | undefined;
  /** The cloth that the `garment` attribute asked for. */
  garment: Cloth | undefined;
  /** What had to be guessed before the engine saw any file. */
  warnings: string[] = [];
  /** Weak, so that an entity kept by the page does not keep a stopped engine's memory. */
  readonly #runtime: WeakRef<Runtime>;

  readonly #entities = new Map<number, Entity>();
  readonly #cloths = new Map<number, Cloth>();

  constructor(runtime: Runtime, isScene: boolean) {
    this.isScene = isScene;
    this.#runtime = new WeakRef(runtime);
  }

  get runtime(): Runtime {
    const runtime = this.#runtime.deref();
    if (!runtime || runtime.signal.aborted) throw new Error("that model is no longer loaded");
    return runtime;
  }

  read<T>(call: (session: Session) => T): T {
    return this.runtime.read(call);
  }

  write<T>(call: (session: Session) => T): T {
    return this.runtime.write(call);
  }

  entity(id: number): Entity {
    return remembered(this.#entities, id, () => new Entity(this, id));
  }

  entities(ids: Iterable<number>): Entity[] {
    return Array.from(ids, (id) => this.entity(id));
  }

  cloth(id: number): Cloth {
    return remembered(this.#cloths, id, () => new Cloth(this, this.entity(id)));
  }

  hit(hit: RawHit | null): Hit | null {
    return hit && { ...hit, entity: this.entity(hit.entity) };
  }

  idOf(entity: Entity): number {
    if (!entity || this.#entities.get(entity.id) !== entity) {
      throw new TypeError("that is not an entity of this viewer's model");
    }
    return entity.id;
  }
}

function remembered<T>(known: Map<number, T>, id: number, create: () => T): T {
  const value = known.get(id) ?? create();
  known.set(id, value);
  return value;
}
