// Values on their way into the engine, and failures on their way out.

/** JSON for the engine. Left alone, JSON would turn NaN into null, and typed arrays into objects. */
export function encode(record: unknown): string {
  return JSON.stringify(record ?? null, (_, value) => {
    if (typeof value === "number" && !Number.isFinite(Math.fround(value))) {
      throw new TypeError(`${value} is not a finite number`);
    }
    return ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : value;
  });
}

/** Text for the engine, whose bindings trust their caller's types. */
export function text(value: unknown): string | undefined {
  return value === null || value === undefined ? undefined : String(value);
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** Whether it unwound through Rust without tidying up, which spoils the whole instance. */
export function isTrap(thrown: unknown): boolean {
  return [WebAssembly.RuntimeError, RangeError, DOMException].some((it) => thrown instanceof it);
}

export function explained(subject: string, cause: unknown): Error {
  return new Error(`${subject}: ${toError(cause).message}`, { cause });
}
