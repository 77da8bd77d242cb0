import type { CameraOrbit, DraperyViewer, FabricName, Files } from "../src/index.js";
import { droppedFiles } from "./dropped.js";
import { tell, tellFailure, tellWarnings } from "./notices.js";
import { PLAIN, SCENES, type Scene } from "./scenes.js";

/** Cloth has blown away once it is this share of the camera's distance from what that looks at. */
const AWAY = 0.6;

const one = <T extends HTMLElement>(selector: string) => document.querySelector(selector) as T;
const viewer = one<DraperyViewer>("drapery-viewer");
const form = one<HTMLFormElement>("form");
const control = (name: string) => form.elements.namedItem(name) as HTMLInputElement;

/** The opening view, for as long as the cloth is still in it. */
let home: CameraOrbit | undefined;
/** Counts the visitor's choices, so that a slow one gives way to a later. */
let choices = 0;

/** Runs what the visitor asked for, and tells them if it fails. */
async function attempt(action: () => unknown): Promise<void> {
  tell();
  try {
    await action();
  } catch (error) {
    tellFailure(error);
  }
}

/** Gives the cloth what the controls say, and the controls what is left to the cloth. */
function dress(): void {
  const fabric = control("fabric").value as FabricName;
  Object.assign(viewer, { fabric, wind: `${control("wind").value} 0 0` });
  one("#snippet-fabric").textContent = fabric;
  for (const cloth of viewer.cloths) {
    if (cloth.fabric !== fabric) cloth.fabric = fabric;
    if (viewer.clothColor) cloth.color = viewer.clothColor;
    control("color").value = cloth.color ?? control("color").value;
  }
  const { simulation, activeBackend } = viewer;
  const facts = [activeBackend === "webgpu" ? "WebGPU" : "WebGL2"];
  if (simulation) {
    const vertices = simulation.vertices.toLocaleString("en");
    facts.push(`${vertices} vertices on the ${simulation.solver.toUpperCase()}`);
  }
  one("#status").textContent = facts.join(" · ");
}

async function show(name: keyof typeof SCENES, files?: Files): Promise<void> {
  const [scene, choice]: [Scene, number] = [SCENES[name], ++choices];
  one("#status").textContent = name === "dress" ? "Sewing…" : "Loading…";
  try {
    if (files) {
      // Otherwise the dress would be sewn on the model.
      viewer.garment = null;
      await viewer.loadFiles(files);
    } else {
      viewer.src = "";
    }
    if (choice !== choices) return;
    Object.assign(viewer, { ...PLAIN, ...scene.attributes, alt: scene.alt });
    await viewer.whenLoaded();
    if (choice !== choices) return;
    if (scene.build) {
      for (const root of viewer.entities.filter((it) => !it.parent)) root.remove();
      scene.build(viewer);
    }
    control("scene").value = name;
    one("#scenes").dataset.showing = name;
    [control("fabric").value, control("wind").value] = [scene.fabric, String(scene.wind)];
    arrive();
  } catch (error) {
    control("scene").value = one("#scenes").dataset.showing ?? "";
    one("#status").textContent = "";
    throw error;
  }
}

function arrive(): void {
  dress();
  viewer.resetView();
  home = viewer.getCameraOrbit();
  tellWarnings(viewer);
  for (const button of document.querySelectorAll("button")) button.disabled = false;
}

function dropAgain(): void {
  // A garment starts on the body as that stands still, so it is sewn again.
  if (viewer.garment) Object.assign(viewer, { garment: null }, { garment: "dress" });
  else viewer.resetCloth();
  home ??= viewer.getCameraOrbit();
}

/** A fabric shows its character in how it falls. */
function changeFabric(): void {
  dress();
  if (viewer.loaded && !viewer.garment) dropAgain();
}

function dye(): void {
  viewer.clothColor = control("color").value;
  dress();
}

setInterval(() => {
  const box = viewer.loaded && viewer.cloths[0]?.entity.bounds;
  if (!home || !box) return;
  const { target, radius } = home;
  const along = (axis: 0 | 2) => (box.min[axis] + box.max[axis]) / 2 - target[axis];
  if (Math.hypot(along(0), along(2)) < AWAY * radius) return;
  home = undefined;
  tell("The cloth has blown away. Turn the wind down, and choose Drop again.");
}, 500);

async function open(files: Files): Promise<void> {
  await show("yours", files);
  viewer.scrollIntoView({ block: "nearest" });
}

function save(file: Blob, name: string): void {
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: name }).click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

viewer.whenLoaded().then(() => choices === 0 && arrive(), tellFailure);
viewer.addEventListener("error", ({ detail }) => tellFailure(detail.sourceError));
viewer.addEventListener("grab", () => one("#hint").classList.add("heeded"));

const ACTIONS: [selector: string, event: string, action: () => unknown][] = [
  ["#scenes", "change", () => show(control("scene").value as keyof typeof SCENES)],
  ["#fabrics", "change", changeFabric],
  ["#color", "input", dye],
  ["#wind", "input", dress],
  ["#again", "click", dropAgain],
  ["#view", "click", () => viewer.resetView()],
  ["#picture", "click", async () => save(await viewer.toBlob(), "draped.png")],
  ["#download", "click", async () => save(await viewer.exportScene(), "draped.glb")],
];
for (const [selector, event, action] of ACTIONS) {
  one(selector).addEventListener(event, () => attempt(action));
}

for (const input of document.querySelectorAll<HTMLInputElement>("[type=file]")) {
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    // Otherwise choosing the same file again is no change.
    input.value = "";
    if (files.length > 0) void attempt(() => open(files));
  });
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dropping");
});
addEventListener("drop", (event) => {
  const { dataTransfer } = event;
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (dataTransfer) void attempt(async () => open(await droppedFiles(dataTransfer)));
});
