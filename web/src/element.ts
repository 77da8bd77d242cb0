import { home } from "./builds.js";
import { Controller, OBSERVED } from "./controller.js";
import type { Cloth, Entity, Hit } from "./entity.js";
import type { DraperyEventMap } from "./events.js";
import { unpack } from "./load.js";
import { type Files, fromFiles, fromUrl } from "./sources.js";
import type {
  Backend,
  Bounds,
  CameraOrbit,
  MaterialOptions,
  MeshData,
  Shape,
  SheetOptions,
  Simulation,
  Vec2,
  Vec3,
} from "./types.js";
import { encode, text } from "./values.js";
import type { World } from "./world.js";

const FLAGS = [
  "drape",
  "camera-controls",
  "auto-rotate",
  "autoplay",
  "walk",
  "disable-grab",
  "hide-pins",
];
const REFLECTED = [...new Set([...OBSERVED, "backend"])];

/** How `toBlob` takes its picture. */
export interface PictureOptions {
  /** In pixels. By default as on screen, and given one side, in the element's proportions. */
  width?: number;
  height?: number;
  /** By default `image/png`, with a transparent background. A JPEG's is white. */
  mimeType?: string;
  /** From 0 to 1, for JPEG and WebP. */
  qualityArgument?: number;
}

/** What `createEntity` starts one with. */
export interface EntityOptions {
  name?: string;
  parent?: Entity | null;
  /** In its parent's space. */
  position?: Vec3;
  mesh?: MeshData | Shape;
  material?: MaterialOptions;
}

/**
 * `<drapery-viewer>`: a glTF model, with cloth that can be dragged.
 *
 * What needs a model throws until one is [loaded]{@link DraperyViewer.whenLoaded}. A request that
 * is refused throws, and changes nothing.
 */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the interface only types the events.
export class DraperyViewer extends HTMLElement {
  static readonly observedAttributes = OBSERVED;

  /** The folder that has the `drapery-*` files, if a bundler has moved this script away from them. */
  static get baseUrl(): string | URL | null {
    return home.base;
  }

  static set baseUrl(base: string | URL | null) {
    home.base = base;
  }

  /** The address of a `.glb` or `.gltf` file, or of a `.toml` scene file. */
  declare src: string | null;
  /** Which of its axes is up: `y`, or `z` as in most CAD files. Changing it loads the model again. */
  declare up: string | null;
  /** What it shows, for those who cannot see it. */
  declare alt: string | null;
  /** An image to show until the model is drawn. */
  declare poster: string | null;
  /** `eager` loads at once. Otherwise it waits to be near the window, or for `whenLoaded()`. */
  declare loading: string | null;
  /** Lets the user orbit, pan and zoom. */
  declare cameraControls: boolean;
  /** Azimuth, polar angle and radius, as in `45deg 70deg 120%`. Any may be `auto`. */
  declare cameraOrbit: string | null;
  /** The point that is looked at, as in `0m 0.5m 0m`. Any part may be `auto`. */
  declare cameraTarget: string | null;
  declare autoRotate: boolean;
  /** Lets the user walk with the keyboard, in place of orbiting. */
  declare walk: boolean;
  /** The address of a Radiance `.hdr` panorama to light the scene with. */
  declare environmentImage: string | null;
  declare exposure: string | null;
  declare animationName: string | null;
  declare autoplay: boolean;
  declare variantName: string | null;
  /** Drops a sheet on the model, or with no model on a built-in table. */
  declare drape: boolean;
  /**
   * Sews a garment on the model, or with no model on a built-in mannequin: `dress`, `skirt`, `tshirt`,
   * `trousers`, or the address of a GarmentCode pattern. Changing it loads the model again.
   */
  declare garment: string | null;
  /** That sheet's or garment's fabric, such as cotton, silk or velvet. `FabricName` lists them. */
  declare fabric: string | null;
  /** Its colour, as in CSS: `#b5473a`, `navy` or `rgb(181 71 58)`. */
  declare clothColor: string | null;
  /** Its size, as in `2`, `2x1.5` or `180cm`. */
  declare clothSize: string | null;
  /** The cells along a sheet's longer side, or in the height of a garment's wearer. */
  declare clothResolution: string | null;
  /** Keeps the user's hands off all cloth. */
  declare disableGrab: boolean;
  /** Neither draws pins nor lets the user pull them out. */
  declare hidePins: boolean;
  /** The air's velocity in metres a second, as in `3 0 1`. */
  declare wind: string | null;
  /** The solver to prefer: `auto`, `cpu` or `gpu`. */
  declare solver: string | null;
  /** Allows only `webgpu` or only `webgl2`. It is read when the viewer starts. */
  declare backend: string | null;

  readonly #controller = new Controller(this);

  static {
    for (const name of REFLECTED) {
      const isFlag = FLAGS.includes(name);
      Object.defineProperty(DraperyViewer.prototype, camelCase(name), {
        get(this: HTMLElement) {
          return isFlag ? this.hasAttribute(name) : this.getAttribute(name);
        },
        set(this: HTMLElement, value: unknown) {
          if (isFlag) this.toggleAttribute(name, Boolean(value));
          else if (value === null || value === undefined) this.removeAttribute(name);
          else this.setAttribute(name, String(value));
        },
      });
    }
  }

  /** @internal */
  connectedCallback(): void {
    // A property set before the element was defined hides the accessor.
    for (const property of REFLECTED.map(camelCase).filter((it) => Object.hasOwn(this, it))) {
      const value = Reflect.get(this, property);
      Reflect.deleteProperty(this, property);
      Reflect.set(this, property, value);
    }
    this.#controller.connect();
  }

  /** @internal */
  disconnectedCallback(): void {
    // An element that is only being moved is back by then, and carries on.
    queueMicrotask(() => this.isConnected || this.#controller.disconnect());
  }

  /** @internal */
  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    this.#controller.attributeChanged(name, before === after);
  }

  /** Whether the latest load has succeeded. */
  get loaded(): boolean {
    const { world, outcome } = this.#controller;
    return world !== undefined && !outcome.isPending && !outcome.hasFailed;
  }

  /** Resolves when the latest load has succeeded, and rejects if it fails. A lazy one starts now. */
  whenLoaded(): Promise<void> {
    this.#controller.hurry();
    return this.#controller.outcome.promise;
  }

  /** Loads a model or scene from the user's files or folder, in place of `src` until that is next set. */
  async loadFiles(files: Files): Promise<void> {
    this.#controller.open(fromFiles(files));
    return this.whenLoaded();
  }

  /** The graphics API that is drawing; null before there is one. */
  get activeBackend(): Backend | null {
    return this.#controller.world?.runtime.engine.backend ?? null;
  }

  get availableAnimations(): string[] {
    return this.#contents?.animations ?? [];
  }

  get availableVariants(): string[] {
    return this.#contents?.variants ?? [];
  }

  /** What had to be guessed or left out in reading the model. */
  get warnings(): string[] {
    return [...(this.#controller.world?.warnings ?? []), ...(this.#contents?.warnings ?? [])];
  }

  /** How long a scene unit was guessed to be, as in `m` or `cm`; null before loading. */
  get unit(): string | null {
    return this.#contents?.unit ?? null;
  }

  /** The entity that all of the model hangs from. */
  get model(): Entity | null {
    return this.#entity(this.#controller.world?.read((session) => session.root()));
  }

  get entities(): Entity[] {
    const { world } = this.#controller;
    return world?.entities(world.read((session) => session.entities())) ?? [];
  }

  /** Adds an entity. With no `src`, the viewer loads as an empty scene. */
  createEntity({ parent, mesh, material, ...rest }: EntityOptions = {}): Entity {
    const parentId = parent ? this.#world.idOf(parent) : undefined;
    const entity = this.#world.entity(this.#world.write((session) => session.spawn(parentId)));
    try {
      if (rest.name !== undefined) entity.name = rest.name;
      if (rest.position) entity.position = rest.position;
      if (mesh) entity.setMesh(mesh);
      if (material) entity.setMaterial(material);
    } catch (error) {
      entity.remove();
      throw error;
    }
    return entity;
  }

  /** Adds another model, from an address or from files, and returns its root. */
  async addModel(from: string | Files): Promise<Entity> {
    const world = this.#world;
    const { engine, signal } = world.runtime;
    const source = typeof from === "string" ? fromUrl(from, signal) : await fromFiles(from);
    const parts = await unpack(engine.build, source, await source.main(() => {}));
    return world.entity(world.write((session) => session.add_model(parts)));
  }

  /**
   * Calls back before each frame with the seconds since the last, a tenth at most. Frames then keep
   * coming while the viewer is on screen, until the function that is returned is called.
   */
  onFrame(callback: (seconds: number) => void): () => void {
    const { frameCallbacks, world } = this.#controller;
    frameCallbacks.add(callback);
    world?.write(() => {});
    return () => void frameCallbacks.delete(callback);
  }

  /** An entity of this name. */
  find(name: string): Entity | null {
    return this.#entity(this.#world.read((session) => session.find(String(name))));
  }

  /** The tight box round all that is drawn, cloth included. */
  get bounds(): Bounds | null {
    return this.#controller.world?.read((session) => session.bounds()) ?? null;
  }

  /** Glides to fit an entity and all below it, or everything. */
  frame(entity?: Entity): void {
    const id = entity && this.#world.idOf(entity);
    this.#world.write((session) => session.focus(id));
    this.#controller.steered();
  }

  /** Goes back to the view that the attributes describe. */
  resetView(): void {
    this.#controller.resetView();
  }

  /** Follows an entity's camera until the user steers, or with null orbits from there. */
  lookThrough(entity: Entity | null): void {
    const id = entity ? this.#world.idOf(entity) : undefined;
    this.#world.write((session) => session.look_through(id));
    this.#controller.steered();
  }

  /** As text it suits `cameraOrbit`, and its `target` suits `cameraTarget`. */
  getCameraOrbit(): CameraOrbit {
    const orbit = this.#world.read((session) => session.orbit());
    const value = () => `${orbit.theta}rad ${orbit.phi}rad ${orbit.radius}m`;
    return Object.defineProperty(orbit, "toString", { value });
  }

  /** What is seen at a point of the window, given as a pointer event's `clientX` and `clientY`. */
  pick(clientX: number, clientY: number): Hit | null {
    const { viewport } = this.#world.runtime;
    const at = viewport.fromClient(clientX, clientY);
    if (!at.every((it, axis) => it >= 0 && it <= (viewport.size[axis] ?? 0))) return null;
    return this.#world.hit(this.#world.read((session) => session.pick(...at)));
  }

  /** Where in the window a point of the world is seen; null if it is behind the eye. */
  project(point: Vec3): Vec2 | null {
    const at = this.#world.read((session) => session.project(...point));
    return at && this.#world.runtime.viewport.toClient(at);
  }

  get cloths(): Cloth[] {
    const { world } = this.#controller;
    const ids = world?.read((session) => session.cloths()) ?? [];
    return Array.from(ids, (id) => this.#world.cloth(id));
  }

  /** Drops a sheet. */
  addCloth(options: SheetOptions = {}): Cloth {
    const size = Array.isArray(options.size) ? options.size.join("x") : text(options.size);
    const request = encode({ ...options, size });
    return this.#world.cloth(this.#world.write((session) => session.add_sheet(request)));
  }

  /** Returns all cloth to where it started, to fall again. */
  resetCloth(): void {
    this.#world.write((session) => session.reset_cloth());
  }

  /** Sets the air's velocity in metres a second, and the `wind` attribute to match. */
  setWind(velocity: Vec3): void {
    this.#world.write((session) => session.set_wind(...velocity));
    this.wind = velocity.join(" ");
  }

  /** How the cloth is getting on; null if there is none. */
  get simulation(): Simulation | null {
    return this.#controller.world?.read((session) => session.simulation()) ?? null;
  }

  /** Whether time stands still for cloth and animation. It runs while cloth is held. */
  get paused(): boolean {
    const { world, startsPaused } = this.#controller;
    return startsPaused || (world?.read((session) => session.is_paused()) ?? false);
  }

  set paused(paused: boolean) {
    const { world, outcome } = this.#controller;
    this.#controller.startsPaused = Boolean(paused) && (!world || outcome.isPending);
    world?.write((session) => session.is_paused() === Boolean(paused) || session.toggle_pause());
  }

  /** The model and the cloth as they are now, as a GLB. */
  async exportScene(): Promise<Blob> {
    const file = await this.#world.runtime.waitFor((session) => session.export_glb());
    return new Blob([file as Uint8Array<ArrayBuffer>], { type: "model/gltf-binary" });
  }

  /** Takes a picture at the best quality, with no pins in it. */
  async toBlob(options: PictureOptions = {}): Promise<Blob> {
    const { runtime } = this.#world;
    const [across, down] = runtime.viewport.pixels;
    const width = options.width ?? Math.ceil(((options.height ?? down) * across) / down);
    const height = options.height ?? Math.ceil((width * down) / across);
    if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side < 2 ** 31)) {
      throw new TypeError(`cannot take a picture of ${width} by ${height} pixels`);
    }
    const image = await runtime.photograph(width, height);
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d");
    context?.putImageData(image, 0, 0);
    if (context && options.mimeType?.toLowerCase() === "image/jpeg") {
      Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: "white" });
      context.fillRect(0, 0, width, height);
    }
    return canvas.convertToBlob({ type: options.mimeType, quality: options.qualityArgument });
  }

  get #world(): World {
    const { world } = this.#controller;
    if (!world) throw new Error("the viewer has not loaded; await whenLoaded() first");
    return world;
  }

  get #contents() {
    return this.#controller.world?.read((session) => session.contents());
  }

  #entity(id: number | undefined): Entity | null {
    return id === undefined ? null : this.#world.entity(id);
  }
}

type Listening<Options> = (<K extends keyof DraperyEventMap>(
  type: K,
  listener: (this: DraperyViewer, event: DraperyEventMap[K]) => unknown,
  options?: boolean | Options,
) => void) &
  HTMLElement["addEventListener"];

export interface DraperyViewer {
  addEventListener: Listening<AddEventListenerOptions>;
  removeEventListener: Listening<EventListenerOptions>;
}

function camelCase(name: string): string {
  return name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
}
