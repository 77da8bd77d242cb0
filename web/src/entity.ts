import type { Session } from "./builds.js";
import { meshOf } from "./shapes.js";
import type {
  Bounds,
  CameraOptions,
  EntityEdit,
  EntityState,
  FabricName,
  HitOn,
  LightOptions,
  MaterialOptions,
  Matrix,
  MeshData,
  PinRegion,
  Quaternion,
  Shape,
  Vec3,
} from "./types.js";
import { encode, text } from "./values.js";
import type { World } from "./world.js";

/** Where a ray meets a triangle, in world space. */
export type Hit = HitOn<Entity>;

const PLAIN = [
  "name",
  "visible",
  "position",
  "rotation",
  "scale",
  "matrix",
  "worldPosition",
  "worldRotation",
  "worldScale",
  "worldMatrix",
] as const;

/**
 * A node of the scene. Every read is right straight after any write. Vectors are frozen, so assign
 * a whole one. Once the entity is removed, or another model is loaded, using it throws.
 */
export class Entity {
  declare name: string;
  /** Hiding an entity hides all below it, and cloth falls through what is hidden. */
  declare visible: boolean;
  declare position: Vec3;
  declare rotation: Quaternion;
  declare scale: Vec3;
  declare matrix: Matrix;
  declare worldPosition: Vec3;
  /** The product of the local rotations. */
  declare worldRotation: Quaternion;
  /** The lengths of the world axes, negative where mirrored. */
  declare worldScale: Vec3;
  /** The exact map to the world, shear included. */
  declare worldMatrix: Matrix;

  readonly #world: World;
  /** @internal */
  readonly id: number;

  static {
    for (const key of PLAIN) {
      Object.defineProperty(Entity.prototype, key, {
        get(this: Entity) {
          return Object.freeze(this.#state[key]);
        },
        set(this: Entity, value: unknown) {
          this.#edit({ [key]: value ?? null });
        },
      });
    }
  }

  /** @internal */
  constructor(world: World, id: number) {
    this.#world = world;
    this.id = id;
  }

  /** Setting it keeps the entity where it is in the world. */
  get parent(): Entity | null {
    const { parent } = this.#state;
    return parent === null ? null : this.#world.entity(parent);
  }

  set parent(parent: Entity | null) {
    this.#edit({ parent: parent === null ? null : this.#world.idOf(parent) });
  }

  get children(): Entity[] {
    return this.#world.entities(this.#world.read((session) => session.children(this.id)));
  }

  /** The tight world box round it and all below it; null if they draw nothing. */
  get bounds(): Bounds | null {
    return this.#world.read((session) => session.bounds(this.id));
  }

  /** Its cloth, if it is one. */
  get cloth(): Cloth | null {
    const isCloth = this.#world.read((session) => session.cloths()).includes(this.id);
    return isCloth ? this.#world.cloth(this.id) : null;
  }

  /** Whether cloth collides with its mesh. Turning that off does so for all below it too. */
  get solid(): boolean {
    return this.#world.read((session) => session.is_solid(this.id));
  }

  set solid(solid: boolean) {
    this.#world.write((session) => session.set_solid(this.id, Boolean(solid)));
  }

  /** How well it grips cloth, from 0 to 10. With null, as its parent does or as the fabric has it. */
  get friction(): number | null {
    return this.#world.read((session) => session.friction(this.id)) ?? null;
  }

  set friction(friction: number | null) {
    this.#world.write((session) => session.set_friction(this.id, friction));
  }

  /** Plays an animation of the model that it is part of, by default the first. */
  play(animation?: string): void {
    this.#world.write((session) => session.set_animation(this.id, text(animation), true));
  }

  /** Stops that, and leaves the model as its file poses it. */
  stop(): void {
    this.#world.write((session) => session.set_animation(this.id, undefined, false));
  }

  /** Gives it a mesh, in place of any that it had. It keeps its material. */
  setMesh(mesh: MeshData | Shape): void {
    const { positions, indices, normals = [], uvs = [] } = "shape" in mesh ? meshOf(mesh) : mesh;
    const corners = Array.from(indices ?? { length: positions.length / 3 }, (it, k) =>
      indices ? it : k,
    );
    if (!corners.every((it) => Number.isInteger(it) && it >= 0 && it < 2 ** 32)) {
      throw new TypeError("indices are whole numbers from zero up");
    }
    const floats = (numbers: ArrayLike<number>) => Float32Array.from(numbers);
    this.#world.write((session) =>
      session.set_mesh(
        this.id,
        floats(positions),
        Uint32Array.from(corners),
        floats(normals),
        floats(uvs),
      ),
    );
  }

  /** Changes the materials of its mesh, and of no other. */
  setMaterial(options: MaterialOptions): void {
    this.#world.write((session) => session.set_material(this.id, encode(options)));
  }

  setLight(options: LightOptions | null): void {
    this.#world.write((session) => session.set_light(this.id, encode(options)));
  }

  setCamera(options: CameraOptions | null): void {
    this.#world.write((session) => session.set_camera(this.id, encode(options)));
  }

  /** Copies it and all below it, under the same parent. Cloth is copied as a solid. */
  clone(): Entity {
    return this.#world.entity(this.#world.write((session) => session.duplicate(this.id)));
  }

  /** Turns its own mesh into cloth, at rest as it is now posed. */
  makeCloth(fabric?: FabricName): Cloth {
    this.#world.write((session) => session.make_cloth(this.id, text(fabric)));
    return this.#world.cloth(this.id);
  }

  /** Removes it and all below it. */
  remove(): void {
    this.#world.write((session) => session.despawn(this.id));
  }

  get #state(): EntityState {
    return this.#world.read((session) => session.read(this.id));
  }

  #edit(edit: EntityEdit): void {
    this.#world.write((session) => session.write(this.id, encode(edit)));
  }
}

/** A piece of cloth. */
export class Cloth {
  /** The entity whose mesh it is. Moving that moves its pins and its starting place. */
  readonly entity: Entity;
  readonly #world: World;

  /** @internal */
  constructor(world: World, entity: Entity) {
    this.#world = world;
    this.entity = entity;
  }

  /** It can be changed while the cloth moves. */
  get fabric(): FabricName {
    return this.#read((session, id) => session.read_cloth(id)).fabric;
  }

  set fabric(name: FabricName) {
    this.#write((session, id) => session.set_fabric(id, text(name)));
  }

  /** As `#rrggbb`; null for a mesh with its own materials. Set null for the fabric's usual one. */
  get color(): string | null {
    return this.#read((session, id) => session.read_cloth(id)).color;
  }

  set color(color: string | null) {
    this.#write((session, id) => session.set_color(id, text(color)));
  }

  /** X, Y and Z of each vertex in the world. While the cloth moves, a frame or two old. */
  get positions(): Float32Array {
    return this.#read((session, id) => session.folds(id));
  }

  /** The vertices that are pinned. */
  get pinned(): number[] {
    return this.#read((session, id) => session.read_cloth(id)).pinned;
  }

  /** Holds some vertices where they are now. An entity given as `to` carries them along. */
  pin(region: PinRegion, options: { to?: Entity } = {}): void {
    const carrier = options.to && this.#world.idOf(options.to);
    this.#write((session, id) => session.pin(id, encode(region), carrier));
  }

  clearPins(): void {
    this.#write((session, id) => session.clear_pins(id));
  }

  /** Removes a sheet, or gives a mesh back its own shape. */
  remove(): void {
    this.#write((session, id) => session.remove_cloth(id));
  }

  #read<T>(call: (session: Session, id: number) => T): T {
    return this.#world.read((session) => call(session, this.entity.id));
  }

  #write(call: (session: Session, id: number) => void): void {
    this.#world.write((session) => call(session, this.entity.id));
  }
}
