import type { DraperyViewer, Files } from "../src/index.js";
import { droppedFiles } from "./dropped.js";

const one = <T extends HTMLElement>(selector: string) => document.querySelector(selector) as T;
const viewer = one<DraperyViewer>("drapery-viewer");
const color = one<HTMLInputElement>("#color");
const status = one("#status");

/** Runs what the user asked for, and tells them if it fails. */
async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    status.textContent = error instanceof Error ? error.message : String(error);
  }
}

function describe(): void {
  const { simulation, activeBackend, warnings } = viewer;
  const facts = [activeBackend === "webgpu" ? "WebGPU" : "WebGL2"];
  if (simulation) {
    const vertices = simulation.vertices.toLocaleString("en");
    facts.push(`${vertices} vertices on the ${simulation.solver.toUpperCase()}`);
  }
  status.textContent = [...facts, ...warnings.slice(0, 2)].join(" · ");
  color.value = viewer.cloths[0]?.color ?? color.value;
  for (const button of document.querySelectorAll("button")) button.disabled = false;
}

async function open(files: Files): Promise<void> {
  await viewer.loadFiles(files);
  viewer.alt = "A cloth draped over your model";
  viewer.scrollIntoView({ block: "nearest" });
}

function save(file: Blob, name: string): void {
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: name }).click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

viewer.addEventListener("load", describe);
if (viewer.loaded) describe();
viewer.addEventListener("error", ({ detail }) => {
  status.textContent = detail.sourceError.message;
});
viewer.addEventListener("grab", () => one("#hint").classList.add("heeded"));

one("#fabrics").addEventListener("change", ({ target }) => {
  viewer.fabric = one("#snippet-fabric").textContent = (target as HTMLInputElement).value;
  if (!viewer.simulation) return;
  // A fabric shows its character in how it falls.
  viewer.resetCloth();
  describe();
});
color.addEventListener("input", () => {
  viewer.clothColor = color.value;
});
one("#wind").addEventListener("input", ({ target }) => {
  viewer.wind = `${(target as HTMLInputElement).value} 0 0`;
});

const ACTIONS = {
  "#again": () => viewer.resetCloth(),
  "#picture": async () => save(await viewer.toBlob(), "draped.png"),
  "#download": async () => save(await viewer.exportScene(), "draped.glb"),
};
for (const [button, action] of Object.entries(ACTIONS)) {
  one(button).addEventListener("click", () => attempt(action));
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
