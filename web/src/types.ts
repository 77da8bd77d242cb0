// Plain data. The Rust crate drapery-web reads and writes these shapes as JSON.

export type Vec2 = readonly [x: number, y: number];
export type Vec3 = readonly [x: number, y: number, z: number];
export type Quaternion = readonly [x: number, y: number, z: number, w: number];
/** Sixteen numbers, column by column, as in glTF. */
export type Matrix = readonly number[];

export type Backend = "webgpu" | "webgl2";
export type FabricName =
  | "cotton"
  | "silk"
  | "wool"
  | "polyester"
  | "denim"
  | "leather"
  | "costume"
  | "linen"
  | "velvet"
  | "terry"
  | "canvas"
  | "knit";

/** A box along the world's axes. */
export interface Bounds {
  min: Vec3;
  max: Vec3;
}

/** The eye is at target + radius · (sin φ sin θ, cos φ, sin φ cos θ). Angles are in radians. */
export interface CameraOrbit {
  theta: number;
  phi: number;
  radius: number;
  target: Vec3;
}

/** A sheet of cloth, in the scene's units. What is left out is fitted to the model. */
export interface SheetOptions {
  /** By default, cotton. */
  fabric?: FabricName;
  /** Any opaque CSS colour. By default, the fabric's usual colour. */
  color?: string;
  shape?: "rectangle" | "disc" | "cushion" | "pillow" | "duvet";
  /** One side, width and depth, or text such as `180x120cm`. */
  size?: number | Vec2 | string;
  /** Cells along the longer side, from 1 to 1024. */
  resolution?: number;
  /** Where its centre starts. */
  position?: Vec3;
  /** Turns it about its centre. It starts level, with its width along X. */
  rotation?: Quaternion;
}

/** Triangles, as flat arrays: three numbers to a position or normal, and two to a `uv`. */
export interface MeshData {
  positions: ArrayLike<number>;
  /** Three to a triangle, counter-clockwise from the front. By default, the vertices in turn. */
  indices?: ArrayLike<number>;
  /** Without them, each triangle is shaded flat. */
  normals?: ArrayLike<number>;
  uvs?: ArrayLike<number>;
}

/** Each is centred on its entity, and one unit across unless told. A plane lies level. */
export type Shape =
  | { shape: "box"; size?: number | Vec3 }
  | { shape: "plane"; size?: number | Vec2; resolution?: number }
  | { shape: "sphere"; radius?: number }
  | { shape: "cylinder"; radius?: number; height?: number };

/** What is left out stays as it is. Colours are as in CSS, and numbers from 0 to 1. */
export interface MaterialOptions {
  color?: string;
  emissive?: string;
  roughness?: number;
  metallic?: number;
  opacity?: number;
}

/** A light shines along its entity's -Z. */
export interface LightOptions {
  type: "directional" | "point" | "spot";
  color?: string;
  /** Lux for a directional light, and otherwise candela. By default, 1. */
  intensity?: number;
  /** The distance at which it has faded out. */
  range?: number;
  /** From a spot's axis to its edge, in radians. */
  angle?: number;
}

/** A camera looks along its entity's -Z. With a `height` to see, it is orthographic. */
export interface CameraOptions {
  /** Vertical, in radians. */
  fov?: number;
  height?: number;
}

/** A side of a cloth as its texture shows it. On a level sheet the top is toward -Z. */
export type Edge = "top" | "bottom" | "left" | "right";

/** Some of a cloth's vertices. A box takes those that start inside it. */
export type PinRegion =
  | { edge: Edge }
  | { corner: readonly [Edge, Edge] }
  | { box: Bounds }
  | { vertices: readonly number[] };

/** How the cloth is getting on. */
export interface Simulation {
  /** The solver that is running, whichever was asked for. The CPU's runs in a worker. */
  solver: "cpu" | "gpu";
  vertices: number;
  /** Simulated time. It stands still while the cloth sleeps. */
  seconds: number;
  settled: boolean;
  warnings: string[];
}

/** Where a ray meets a triangle, in world space. `E` stands for the entity. */
export interface HitOn<E> {
  entity: E;
  distance: number;
  point: Vec3;
  normal: Vec3;
  primitive: number;
  triangle: number;
  uv: Vec2 | null;
}

// The rest passes between the element and the engine, and is not exported from the package.

export type RawHit = HitOn<number>;

/** What a load is to stage. The paths are those of its cargo. */
export interface Plan {
  model?: string;
  scene?: string;
  up: string;
  drapes: boolean;
  garment: string | undefined;
  resolution: number | undefined;
}

/** The files that a scene file names. */
export interface Needs {
  files: string[];
  environment: string | null;
}

export interface Contents {
  unit: string;
  animations: string[];
  variants: string[];
  warnings: string[];
}

/** `share` is the radius as a share of the one that frames the model. */
export type OrbitRequest = { [K in keyof CameraOrbit | "share"]?: Orbiting[K] | undefined };
type Orbiting = Omit<CameraOrbit, "target"> & { share: number; target: (number | undefined)[] };

export interface EntityState {
  name: string;
  visible: boolean;
  parent: number | null;
  position: Vec3;
  rotation: Quaternion;
  scale: Vec3;
  matrix: Matrix;
  worldPosition: Vec3;
  worldRotation: Quaternion;
  worldScale: Vec3;
  worldMatrix: Matrix;
}

/** Holds exactly one property. */
export type EntityEdit = Partial<EntityState>;

export interface ClothState {
  fabric: FabricName;
  color: string | null;
  pinned: number[];
}

/** A finger's id, or null for a mouse or pen. */
type Pointer = number | null;

export type UserInput =
  | { press: [Pointer, Vec2, button: number] }
  | { move: [Pointer, Vec2] }
  | { release: Pointer }
  | { cancel: Pointer }
  | { scrollLines: [Vec2, number] }
  | { scrollPixels: [Vec2, number] }
  | { magnify: [Vec2, ratio: number] }
  | { keyDown: string }
  | { keyRepeat: string }
  | { keyUp: string }
  | { modifiers: { shift: boolean; command: boolean } }
  | "leave"
  | "blur";

export type Happening =
  | { type: "pick"; hit: RawHit | null }
  | { type: "grab"; cloth: number; point: Vec3 }
  | { type: "release"; cloth: number }
  | { type: "camera-change" | "settled" }
  | { type: "warning" | "refused"; message: string };
