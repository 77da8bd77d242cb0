import type { Parcel } from "../generated/drapery/drapery.js";
import { type Build, buildFor, CORE, type Engine, instantiate } from "./engine.js";
import type { Runtime } from "./runtime.js";
import type { Source } from "./sources.js";

/** The share of the progress bar that the model's own file stands for. */
const MAIN_SHARE = 0.6;
/** The share that is done once everything has arrived, and is yet to be decoded. */
const DOWNLOADED = 0.95;

type Found = [path: string, file: Uint8Array];

export interface Starter {
  start(build: Build): Promise<Runtime>;
  /** Whether starting this build would take away a scene that is showing. */
  displaces(build: Build): boolean;
  /** Settles when the environment has arrived, or failed to. */
  lit(): Promise<void> | undefined;
}

/** Fetches a model while the runtime starts, and shows it. */
export async function load(
  source: Source,
  up: string,
  starter: Starter,
  signal: AbortSignal,
  report: (share: number) => void,
): Promise<void> {
  const arriving = source.main((share) => report(share * MAIN_SHARE));
  const [file] = await Promise.all([arriving, starter.start(CORE)]);
  signal.throwIfAborted();
  const build = buildFor(file);
  // A trial in an engine of its own, so that a failure leaves the scene as it was.
  const trial = starter.displaces(build) ? await instantiate(build) : undefined;
  const engine = trial ?? (await starter.start(build)).engine;
  signal.throwIfAborted();
  const others = await gather(engine, source, file, (share) =>
    report(MAIN_SHARE + (DOWNLOADED - MAIN_SHARE) * share),
  );
  signal.throwIfAborted();
  trial?.Session.create().open(pack(trial, file, others), up);
  const runtime = await starter.start(build);
  await starter.lit();
  signal.throwIfAborted();
  runtime.replaceStage((session) => session.open(pack(runtime.engine, file, others), up));
}

/** Fetches the files that a model names. */
export async function gather(
  engine: Engine,
  source: Source,
  file: Uint8Array,
  report: (share: number) => void = () => {},
): Promise<Found[]> {
  const parcel = new engine.Parcel(file);
  let wanted: string[][];
  try {
    wanted = parcel.wanted();
  } finally {
    parcel.free();
  }
  let done = 0;
  const others = wanted.map(async (paths) => {
    const found = await firstOf(source, paths);
    report(++done / wanted.length);
    return found;
  });
  return (await Promise.all(others)).filter((found) => found !== undefined);
}

export function pack(engine: Engine, file: Uint8Array, others: Found[]): Parcel {
  const parcel = new engine.Parcel(file);
  for (const other of others) parcel.add(...other);
  return parcel;
}

async function firstOf(source: Source, paths: string[]): Promise<Found | undefined> {
  for (const path of paths) {
    const file = await source.other(path);
    if (file) return [path, file];
  }
  return undefined;
}
