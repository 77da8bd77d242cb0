// Where a model and the files that it names come from.

import { toError } from "./values.js";

export interface Source {
  /** What messages call it. */
  name: string;
  /** Its file's name, if it is a scene file. */
  scene?: string | undefined;
  /** What had to be guessed in choosing it. */
  warnings: string[];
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
    scene: /([^/?#]*\.toml)($|[?#])/i.exec(address)?.[1],
    warnings: [],
    async main(report) {
      const response = await request(new URL(address, base), signal);
      base = response.url;
      return body(response, report);
    },
    async other(path) {
      const relative = path.split("/").map(encodeURIComponent).join("/");
      // Only files beside it are read, and an address that is all data has none.
      if (relative.startsWith("/") || /^(data|blob):/i.test(base)) return undefined;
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

/** The files that are named by one of a source's others. */
export function beside(source: Source, path: string): Pick<Source, "other"> {
  return { other: (other) => source.other(path.replace(/[^/]*$/, () => other)) };
}

type Entry = readonly [path: string, file: Blob];

/** Opens the topmost scene file, or else the topmost model. If there is none, it throws at once. */
export function fromFiles(files: Files): Promise<Source> {
  const entries = [...files].map(
    (it): Entry => (it instanceof File ? [it.webkitRelativePath || it.name, it] : it),
  );
  const [models, texts] = [named(entries, /\.(glb|gltf)$/i), named(entries, /\.toml$/i)];
  const usual = models[0] ?? texts[0] ?? (entries.length === 1 ? entries[0] : undefined);
  if (!usual) throw new Error("none of these files is a .glb or .gltf, or a scene file");
  return scenesAmong(texts).then((scenes) => {
    const [choices, kind] = scenes.length > 0 ? [scenes, "scene files"] : [models, "models"];
    const [name, file] = choices[0] ?? usual;
    const choice = `of these ${choices.length} ${kind}, only ${name} was opened`;
    const read = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());
    return {
      name,
      scene: /[^/]*\.toml$/i.exec(name)?.[0],
      warnings: choices.length > 1 ? [choice] : [],
      main: () => read(file),
      async other(path) {
        const blob = find(entries, join(name, path));
        return blob && read(blob);
      },
    };
  });
}

/** Topmost first. A leading dot marks the shadow files that macOS leaves in archives. */
function named(entries: Entry[], extension: RegExp): Entry[] {
  const depth = (path: string) => path.split("/").length;
  const found = entries.filter(([path]) => extension.test(path) && !/(^|\/)\.[^/]*$/.test(path));
  return found.sort(([a], [b]) => depth(a) - depth(b) || a.localeCompare(b));
}

/** A folder may hold some other program's TOML. */
async function scenesAmong(texts: Entry[]): Promise<Entry[]> {
  const contents = await Promise.all(texts.map(([, file]) => file.text().catch(() => "")));
  return texts.filter((_, index) => /\[\[\s*(model|cloth)\s*]]/.test(contents[index] ?? ""));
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
function find(entries: Entry[], wanted: string): Blob | undefined {
  const fold = (path: string) => path.normalize().toLowerCase();
  const spellings = [(path: string) => path, fold, (path: string) => fold(path).split("/").at(-1)];
  const matches = spellings.map((spell) => entries.filter(([it]) => spell(it) === spell(wanted)));
  return matches.find((found) => found.length === 1)?.[0]?.[1];
}

export async function download(address: string, signal?: AbortSignal): Promise<Uint8Array> {
  return body(await request(address, signal));
}

async function request(address: string | URL, signal?: AbortSignal): Promise<Response> {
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
