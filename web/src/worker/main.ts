// A build's script. The page imports it for the bindings, and a worker runs it to serve errands.

import { createBindings } from "#bindings";
import type { Bindings } from "../builds.js";
import { isTrap, toError } from "../values.js";
import { type Errands, errands } from "./errands.js";

export { createBindings };

export type Port = Pick<MessagePort, "postMessage" | "onmessage">;
export type Request = { name: keyof Errands; parameters: unknown[] };
export type Answer = { result: unknown } | { failure: string; isFatal: boolean };

/** Takes the build's module as the first message, and then answers each request in turn. */
export function serve(port: Port): void {
  let ready: Promise<Errands> | undefined;
  port.onmessage = async ({ data }: MessageEvent<Request & WebAssembly.Module>) => {
    if (!ready) {
      const bindings = createBindings();
      ready = bindings.default({ module_or_path: data }).then(() => errands(bindings as Bindings));
      return;
    }
    try {
      const result: unknown = Reflect.apply((await ready)[data.name], null, data.parameters);
      const arrays = [result].flat().filter(ArrayBuffer.isView);
      const transfer = arrays.map((array) => array.buffer as ArrayBuffer);
      port.postMessage({ result } satisfies Answer, { transfer });
    } catch (error) {
      port.postMessage({
        failure: toError(error).message,
        isFatal: isTrap(error),
      } satisfies Answer);
    }
  };
}

if ("WorkerGlobalScope" in globalThis) serve(self as unknown as Port);
