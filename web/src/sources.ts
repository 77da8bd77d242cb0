// Where a model and the files that it names come from.

import { toError } from "./engine.js";

export interface Source {
  /** What messages call it. */
  name: string;
  /** The model's own file. */
  main(report: (share: number) => void): Promise<Uint8Array>;
  /** A file by its path from the model's folder, if there is one. */
  other(path: string): Promise<Uint8Array | undefined>;
}

/** Files as an `<input>` gives them, or by their paths. */
export type Files = Iterable<File> | ReadonlyMap<string, Blob>;

export function fromUrl(address: string, signal: AbortSignal): Source {
  let base = document.baseURI;
  return {
    name: /^(data|blob):/i.test(address) ? "the model" : address,
    async main(report) {
      const response = await request(new URL(address, base), signal);
      base = response.url;
      return body(response, report);
    },
    async other(path) {
      const relative = path.split("/").map(encodeURIComponent).join("/");
      if (!URL.canParse(relative, base)) return undefined;
      try {
        const response = await fetch(new URL(relative, base), { signal });
        // Single-page servers answer any unknown path with their page.
        const isPage = response.headers.get("content-type")?.startsWith("text/html");
        if (isPage || [403, 404, 410].includes(response.status)) return undefined;
        return await body(accepted(response));
      } catch (cause) {
        throw new Error(`${path}: ${toError(cause).message}`, { cause });
      }
    },
  };
}

export function fromFiles(files: Files): Source {
  const entries = [...files].map((it): readonly [string, Blob] =>
    it instanceof File ? [it.webkitRelativePath || it.name, it] : it,
  );
  const depth = (path: string) => path.split("/").length;
  // A leading dot marks the shadow files that macOS leaves in archives.
  const models = entries.filter(([path]) => /(^|\/)[^./][^/]*\.(glb|gltf)$/i.test(path));
  models.sort(([a], [b]) => depth(a) - depth(b) || a.localeCompare(b));
  const model = models[0] ?? (entries.length === 1 ? entries[0] : undefined);
  if (!model) throw new Error("none of these files is a .glb or .gltf");
  const read = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());
  return {
    name: model[0],
    main: () => read(model[1]),
    async other(path) {
      const blob = find(entries, join(model[0], path));
      return blob && read(blob);
    },
  };
}

function join(model: string, path: string): string {
  const parts = model.split("/").slice(0, -1);
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else parts.push(part);
  }
  return parts.join("/");
}

/** Files picked one by one have lost their folders, so a name alone will do if only one has it. */
function find(entries: (readonly [string, Blob])[], wanted: string): Blob | undefined {
  const fold = (path: string) => path.normalize().toLowerCase();
  const spellings = [(path: string) => path, fold, (path: string) => fold(path).split("/").at(-1)];
  const matches = spellings.map((spell) => entries.filter(([it]) => spell(it) === spell(wanted)));
  return matches.find((found) => found.length === 1)?.[0]?.[1];
}

export async function download(address: string, signal: AbortSignal): Promise<Uint8Array> {
  return body(await request(address, signal));
}

async function request(address: string | URL, signal: AbortSignal): Promise<Response> {
  return accepted(await fetch(address, { signal }));
}

function accepted(response: Response): Response {
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}

async function body(response: Response, report?: (share: number) => void): Promise<Uint8Array> {
  const expected = Number(response.headers.get("content-length"));
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      received += chunk.length;
      // A compressed response's length is that on the wire, which the count will pass.
      if (expected > 0) report?.(Math.min(1, received / expected));
      output.enqueue(chunk);
    },
  });
  try {
    return new Uint8Array(await new Response(response.body?.pipeThrough(counter)).arrayBuffer());
  } catch (cause) {
    throw new Error(`the download was cut off after ${received} bytes`, { cause });
  }
}
