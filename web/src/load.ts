// From addresses or files to what a stage is made of. Workers do all the decoding and sewing.

import { type BuildName, fetchBuild } from "./builds.js";
import type { Cargo } from "./cargo.js";
import { errand, Helper } from "./helper.js";
import { beside, download, type Source } from "./sources.js";
import type { Plan } from "./types.js";
import { explained } from "./values.js";

/** The share of the progress bar that the first file stands for. */
const MAIN_SHARE = 0.6;
/** The share that is done once everything has arrived, and is yet to be decoded. */
const DOWNLOADED = 0.95;

export type Report = (share: number) => void;

/** What the attributes ask for, besides the source. */
export type Wishes = Omit<Plan, "model" | "scene">;

export interface Loaded extends Cargo {
  /** A scene file's own light. */
  panorama?: Uint8Array | undefined;
}

/** `arriving` is the build of the engine, which is fetched alongside. */
export async function load(
  source: Source | undefined,
  wishes: Wishes,
  arriving: Promise<BuildName>,
  signal: AbortSignal,
  report: Report,
): Promise<Loaded> {
  const cargo: Loaded = { plan: { ...wishes }, models: new Map(), files: new Map(), sewn: [] };
  const { garment } = wishes;
  const [file, pattern, build] = await Promise.all([
    source?.main((share) => report(share * MAIN_SHARE)),
    garment && /[./]/.test(garment) ? downloadPattern(garment, signal) : undefined,
    arriving,
  ]);
  signal.throwIfAborted();
  const reportRest = (share: number) => report(MAIN_SHARE + (DOWNLOADED - MAIN_SHARE) * share);
  if (garment && pattern) cargo.files.set(garment, pattern);
  if (source?.scene && file) {
    cargo.plan.scene = source.scene;
    cargo.files.set(source.scene, file);
    await gatherScene(source, file, cargo, reportRest);
  } else if (source && file) {
    cargo.plan.model = "";
    cargo.models.set("", await unpack(build, source, file, reportRest));
  }
  signal.throwIfAborted();
  if (garment || source?.scene) cargo.sewn = await sew(cargo, signal);
  return cargo;
}

/** Fetches the files that a model names, and decodes them all. */
export async function unpack(
  engine: BuildName,
  source: Pick<Source, "other">,
  file: Uint8Array,
  report: Report = () => {},
): Promise<Uint8Array[]> {
  if (file.length === 0) throw new Error("the file is empty");
  const build = (await errand(engine, "needsCodecs", file)) ? "codecs" : engine;
  const others = new Map<string, Uint8Array>();
  await each(await errand(build, "dependencies", file), report, async (paths) => {
    for (const path of paths) {
      const found = await source.other(path);
      if (found) return void others.set(path, found);
    }
  });
  return errand(build, "unpack", file, others);
}

/** A file that is missing is left for the staging to report, which knows the line. */
async function gatherScene(source: Source, text: Uint8Array, cargo: Loaded, report: Report) {
  const { files, environment } = await errand("scenes", "needs", source.scene ?? "", text);
  await each([...new Set(files)], report, async (path) => {
    const file = await source.other(path);
    if (!file && path === environment) throw new Error(`${path}: there is no such file`);
    if (!file) return;
    if (path === environment) {
      cargo.panorama = file;
    } else if (/\.gl(b|tf)$/i.test(path)) {
      const parts = unpack("scenes", beside(source, path), file);
      cargo.models.set(path, await parts.catch((cause) => Promise.reject(explained(path, cause))));
    } else {
      cargo.files.set(path, file);
    }
  });
}

/** This takes seconds, so it has a worker of its own, which a later load can stop. */
async function sew(cargo: Cargo, signal: AbortSignal): Promise<Float32Array[]> {
  const helper = new Helper(await fetchBuild("scenes"));
  signal.addEventListener("abort", () => helper.close());
  return helper.call("sew", cargo).finally(() => helper.close());
}

function downloadPattern(address: string, signal: AbortSignal): Promise<Uint8Array> {
  return download(address, signal).catch((cause) => Promise.reject(explained(address, cause)));
}

async function each<T>(items: T[], report: Report, work: (item: T) => Promise<void>) {
  let done = 0;
  await Promise.all(items.map((item) => work(item).then(() => report(++done / items.length))));
}
