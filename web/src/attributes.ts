// What each attribute does to a loaded model. A bad value throws, and changes nothing.

import type { OrbitRequest, Vec3 } from "./types.js";
import { encode } from "./values.js";
import type { World } from "./world.js";

/** An attribute's value; undefined if it is absent. */
export type Attributes = (name: string) => string | undefined;

interface Setting {
  attributes: string[];
  /** Whether a scene file may have set it, which then holds until an attribute says otherwise. */
  isInScenes?: true;
  apply(world: World, get: Attributes): void;
}

const ANGLES = { "": 1, rad: 1, deg: Math.PI / 180 };
const LENGTHS = { "": 1, m: 1, cm: 0.01, mm: 0.001 };

export const ORBIT: Setting = {
  attributes: ["camera-orbit", "camera-target"],
  apply(world, get) {
    const request = parseOrbit(get("camera-orbit") ?? "", get("camera-target") ?? "");
    world.write((session) => session.set_orbit(encode(request)));
    world.runtime.userSteers = false;
  },
};

/** In the order in which they are applied to a model that has just loaded. */
export const SETTINGS: Setting[] = [
  {
    attributes: ["solver"],
    apply: (world, get) => world.write((it) => it.set_solver(get("solver") || "auto")),
  },
  {
    attributes: ["variant-name"],
    isInScenes: true,
    apply: (world, get) => world.write((it) => it.set_variant(get("variant-name") || undefined)),
  },
  {
    attributes: ["animation-name", "autoplay"],
    isInScenes: true,
    apply(world, get) {
      const plays = get("autoplay") !== undefined;
      world.write((session) =>
        session.set_animation(undefined, get("animation-name") || undefined, plays),
      );
    },
  },
  {
    attributes: ["exposure"],
    apply(world, get) {
      const exposure = quantity(get("exposure") || "1", { "": 1 });
      if (exposure < 0) throw new Error("it must be zero or more");
      world.write((session) => session.set_exposure(exposure));
    },
  },
  {
    attributes: ["wind"],
    isInScenes: true,
    apply(world, get) {
      const wind = vector(get("wind") || "0 0 0", { "": 1 });
      world.write((session) => session.set_wind(...wind));
    },
  },
  { attributes: ["drape", "cloth-size", "cloth-resolution"], apply: drape },
  { attributes: ["fabric", "drape"], apply: setFabric },
  { attributes: ["cloth-color", "drape"], apply: setColor },
  ORBIT,
  {
    attributes: ["camera-controls", "disable-grab", "hide-pins", "walk"],
    apply(world, get) {
      const walks = get("walk") !== undefined;
      const steers = walks || get("camera-controls") !== undefined;
      const grabs = get("disable-grab") === undefined;
      // A scene file's pins are rails and seams, which a visitor should neither see nor pull out.
      const showsPins = get("hide-pins") === undefined && !world.isScene;
      world.write((session) => session.set_controls(steers, grabs, showsPins));
      world.write((session) => session.set_walking(walks));
    },
  },
  {
    attributes: ["auto-rotate"],
    apply(world, get) {
      const isWelcome = !matchMedia("(prefers-reduced-motion: reduce)").matches;
      world.write(() => {
        world.runtime.autoRotates = isWelcome && get("auto-rotate") !== undefined;
      });
    },
  },
];

function drape(world: World, get: Attributes): void {
  const old = sheetOf(world);
  const [size, cells] = [get("cloth-size") || undefined, get("cloth-resolution")];
  const resolution = cells ? quantity(cells, { "": 1 }) : undefined;
  const options = encode({ size, resolution });
  // A scene file has its own cloth.
  const drapes =
    get("drape") !== undefined &&
    !(world.isScene && !old && world.read((it) => it.cloths()).length > 0);
  if (old && drapes) {
    world.write((session) => session.cut_sheet(old.entity.id, options));
  } else if (drapes) {
    world.sheet = world.cloth(world.write((session) => session.add_sheet(options)));
    for (const dress of [setFabric, setColor]) {
      try {
        dress(world, get);
      } catch {
        // Its own attribute reports that.
      }
    }
  } else {
    old?.remove();
  }
}

function setFabric(world: World, get: Attributes): void {
  for (const id of dressed(world))
    world.write((it) => it.set_fabric(id, get("fabric") || undefined));
}

function setColor(world: World, get: Attributes): void {
  for (const id of dressed(world))
    world.write((it) => it.set_color(id, get("cloth-color") || undefined));
}

/** The cloths that attributes have made, and that no script has removed. */
function dressed(world: World): number[] {
  const all = world.read((session) => session.cloths());
  const ids = [world.sheet, world.garment].flatMap((cloth) => cloth?.entity.id ?? []);
  return ids.filter((id) => all.includes(id));
}

/** The `drape` attribute's sheet, unless a script has removed it. */
function sheetOf(world: World) {
  return world.sheet?.entity.cloth;
}

function parseOrbit(orbit: string, target: string): OrbitRequest {
  const [theta, phi, radius, extra] = words(orbit).map((it) => (it === "auto" ? undefined : it));
  if (extra || radius?.startsWith("-")) throw new Error("expected two angles and a radius");
  const isShare = radius?.endsWith("%");
  return {
    theta: theta ? quantity(theta, ANGLES) : undefined,
    phi: phi ? quantity(phi, ANGLES) : undefined,
    radius: radius && !isShare ? quantity(radius, LENGTHS) : undefined,
    share: radius && isShare ? quantity(radius, { "%": 0.01 }) : undefined,
    target: parseTarget(words(target)),
  };
}

function parseTarget(parts: string[]): OrbitRequest["target"] {
  if (parts.every((it) => it === "auto")) return undefined;
  if (parts.length !== 3) throw new Error("expected three numbers");
  return parts.map((it) => (it === "auto" ? undefined : quantity(it, LENGTHS)));
}

function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function vector(text: string, units: Record<string, number>): Vec3 {
  const numbers = words(text).map((word) => quantity(word, units));
  if (numbers.length !== 3) throw new Error("expected three numbers");
  return numbers as unknown as Vec3;
}

function quantity(text: string, units: Record<string, number>): number {
  const [, digits, unit = ""] =
    /^([-+.\d]+(?:e[-+]?\d+)?)(.*)$/.exec(text.trim().toLowerCase()) ?? [];
  const value = Number(digits) * (units[unit] ?? Number.NaN);
  if (Number.isFinite(Math.fround(value))) return value;
  const names = Object.keys(units).filter(Boolean).join(", ");
  throw new Error(`"${text}" is not a number${names && ` in ${names}`}`);
}
