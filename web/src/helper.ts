// The page's side of its workers.

import { type Build, type BuildName, fetchBuild } from "./builds.js";
import type { Errands } from "./worker/errands.js";
import type { Answer, Port, Request } from "./worker/main.js";

/** How long a worker with no errands waits for another, before it ends and gives its memory back. */
const PATIENCE_MS = 1000;

interface Pending {
  request: Request;
  resolve(result: never): void;
  reject(error: Error): void;
}

/** A worker that runs errands in turn. If the page's policy allows none, its own thread does. */
export class Helper {
  /** Why it takes no more errands, once it does not. */
  end: Error | undefined;
  readonly #build: Build;
  readonly #pending: Pending[] = [];
  #port: Port | undefined;
  #stop = () => {};
  #hasAnswered = false;

  constructor(build: Build) {
    this.#build = build;
    try {
      const worker = spawn(build.address);
      worker.onerror = (event) => {
        event.preventDefault();
        if (this.#hasAnswered) this.close(new Error(event.message));
        else this.#stayHome();
      };
      this.#use(worker as Port, () => worker.terminate());
    } catch {
      this.#stayHome();
    }
  }

  get isIdle(): boolean {
    return this.#pending.length === 0;
  }

  call<K extends keyof Errands>(
    name: K,
    ...parameters: Parameters<Errands[K]>
  ): Promise<ReturnType<Errands[K]>> {
    return new Promise((resolve, reject) => {
      if (this.end) throw this.end;
      const request = { name, parameters };
      this.#port?.postMessage(request);
      this.#pending.push({ request, resolve, reject });
    });
  }

  close(cause = new Error("the worker was stopped")): void {
    this.end ??= cause;
    this.#stop();
    for (const { reject } of this.#pending.splice(0)) reject(cause);
  }

  #stayHome(): void {
    if (this.end) return;
    console.warn("drapery: no worker could start, so the page's thread does its work");
    const { port1, port2 } = new MessageChannel();
    this.#build.script.serve(port2);
    this.#use(port1, () => port1.close());
  }

  #use(port: Port, stop: () => void): void {
    this.#stop();
    [this.#port, this.#stop] = [port, stop];
    port.onmessage = ({ data }: MessageEvent<Answer>) => {
      this.#hasAnswered = true;
      if ("result" in data) this.#pending.shift()?.resolve(data.result as never);
      else if (data.isFatal) this.close(new Error(`the engine crashed: ${data.failure}`));
      else this.#pending.shift()?.reject(new Error(data.failure));
    };
    port.postMessage(this.#build.module);
    for (const { request } of this.#pending) port.postMessage(request);
  }
}

/** A worker's script must be of the page's origin, though it may import from another. */
function spawn(address: URL): Worker {
  if (address.origin === location.origin) return new Worker(address, { type: "module" });
  const script = new Blob([`import ${JSON.stringify(address)}`], { type: "text/javascript" });
  const local = URL.createObjectURL(script);
  try {
    return new Worker(local, { type: "module" });
  } finally {
    URL.revokeObjectURL(local);
  }
}

const runners = new Map<BuildName, Helper>();

/** Has a build's errand run by the one worker that all elements share for that. */
export async function errand<K extends keyof Errands>(
  buildName: BuildName,
  name: K,
  ...parameters: Parameters<Errands[K]>
): Promise<ReturnType<Errands[K]>> {
  const build = await fetchBuild(buildName);
  const known = runners.get(buildName);
  const helper = known && !known.end ? known : new Helper(build);
  runners.set(buildName, helper);
  try {
    return await helper.call(name, ...parameters);
  } finally {
    setTimeout(() => helper.isIdle && helper.close(), PATIENCE_MS);
  }
}
