import { DraperyViewer } from "./element.js";

export type { EntityOptions, PictureOptions } from "./element.js";
export type { Cloth, Entity, Hit } from "./entity.js";
export type { DraperyEventMap, ErrorType, EventDetails } from "./events.js";
export type { Files } from "./sources.js";
export type {
  Backend,
  Bounds,
  CameraOptions,
  CameraOrbit,
  Edge,
  FabricName,
  LightOptions,
  MaterialOptions,
  Matrix,
  MeshData,
  PinRegion,
  Quaternion,
  Shape,
  SheetOptions,
  Simulation,
  Vec2,
  Vec3,
} from "./types.js";
export { DraperyViewer };

declare global {
  interface HTMLElementTagNameMap {
    "drapery-viewer": DraperyViewer;
  }
}

if (!customElements.get("drapery-viewer")) customElements.define("drapery-viewer", DraperyViewer);
