import { type Build, buildFor, CORE } from "./engine.js";
import type { Runtime } from "./runtime.js";
import type { Source } from "./sources.js";

/** The share of the progress bar that the model's own file stands for. */
const MAIN_SHARE = 0.6;
/** The share that is done once everything has arrived, and is yet to be decoded. */
const DOWNLOADED = 0.95;

/** Fetches a model while the runtime starts, and shows it. */
export async function load(
  source: Source,
  up: string,
  start: (build: Build) => Promise<Runtime>,
  signal: AbortSignal,
  report: (share: number) => void,
): Promise<void> {
  const arriving = source.main((share) => report(share * MAIN_SHARE));
  const [file] = await Promise.all([arriving, start(CORE)]);
  signal.throwIfAborted();
  const runtime = await start(buildFor(file));
  signal.throwIfAborted();
  const parcel = runtime.read(() => new runtime.engine.Parcel(file));
  try {
    const wanted = runtime.read(() => parcel.wanted());
    let done = 0;
    const others = await Promise.all(
      wanted.map(async (paths) => {
        const found = await firstOf(source, paths);
        report(MAIN_SHARE + ((DOWNLOADED - MAIN_SHARE) * ++done) / wanted.length);
        return found;
      }),
    );
    signal.throwIfAborted();
    for (const other of others) if (other) runtime.read(() => parcel.add(...other));
  } catch (error) {
    parcel.free();
    throw error;
  }
  runtime.replaceStage((session) => session.open(parcel, up));
}

async function firstOf(source: Source, paths: string[]): Promise<[string, Uint8Array] | undefined> {
  for (const path of paths) {
    const file = await source.other(path);
    if (file) return [path, file];
  }
  return undefined;
}
