// What the demo offers. Two are attributes alone, and two are built by script.

import type { DraperyViewer, FabricName } from "../src/index.js";

export interface Scene {
  alt: string;
  fabric: FabricName;
  /** In metres a second. */
  wind: number;
  attributes: Partial<DraperyViewer>;
  /** Fills an empty stage. */
  build?(viewer: DraperyViewer): void;
}

/** What the attributes are when a scene does not say. */
export const PLAIN = {
  drape: false,
  garment: null,
  autoplay: false,
  hidePins: false,
  cameraOrbit: null,
};

const WOOD = { color: "#8a5a36", roughness: 0.55 };

export const SCENES = {
  tablecloth: {
    alt: "A cloth draped over a table",
    fabric: "cotton",
    wind: 0,
    attributes: { drape: true },
  },
  flag: {
    alt: "A flag on a pole",
    fabric: "polyester",
    wind: 6,
    attributes: { hidePins: true, cameraOrbit: "15deg 80deg 110%" },
    build(viewer) {
      const pole = viewer.createEntity({
        position: [0, 1.1, 0],
        mesh: { shape: "cylinder", radius: 0.018, height: 2.2 },
        material: { color: "#e4e1da", roughness: 0.35 },
      });
      viewer.createEntity({
        parent: pole,
        position: [0, 1.13, 0],
        mesh: { shape: "sphere", radius: 0.04 },
        material: { color: "#e0b555", metallic: 1, roughness: 0.3 },
      });
      const rotation = [Math.SQRT1_2, 0, 0, Math.SQRT1_2] as const;
      viewer
        .addCloth({ size: [1.5, 1], resolution: 42, position: [0.775, 1.66, 0], rotation })
        .pin({ edge: "left" });
    },
  },
  cushion: {
    alt: "A cushion on a stool",
    fabric: "velvet",
    wind: 0,
    attributes: { cameraOrbit: "auto auto 115%" },
    build(viewer) {
      const seat = viewer.createEntity({
        position: [0, 0.28, 0],
        mesh: { shape: "box", size: [0.56, 0.04, 0.56] },
        material: WOOD,
      });
      for (const x of [-0.22, 0.22]) {
        for (const z of [-0.22, 0.22]) {
          const mesh = { shape: "cylinder", radius: 0.022, height: 0.26 } as const;
          viewer.createEntity({ parent: seat, position: [x, -0.15, z], mesh, material: WOOD });
        }
      }
      viewer.addCloth({ shape: "cushion", size: 0.48, resolution: 28, position: [0, 0.46, 0] });
    },
  },
  dress: {
    alt: "A mannequin walking in a dress",
    fabric: "cotton",
    wind: 0,
    attributes: { garment: "dress", autoplay: true, cameraOrbit: "30deg 80deg 95%" },
  },
  yours: {
    alt: "A cloth draped over your model",
    fabric: "cotton",
    wind: 0,
    attributes: { drape: true },
  },
} satisfies Record<string, Scene>;
