/**
 * Where an element's picture shows. An element that has its engine to itself holds the very canvas that
 * is drawn into. Where several take turns with that, each holds a copy.
 */
export class Pane {
  readonly #surface: HTMLElement;
  #copy: CanvasRenderingContext2D | null = null;
  #shown: HTMLCanvasElement | undefined;
  #key = "";

  constructor(surface: HTMLElement) {
    this.#surface = surface;
  }

  /** Whether what was last shown is still there, at this size and in this manner. */
  holds(pixels: readonly number[], isAlone: boolean): boolean {
    return this.#shown?.parentNode === this.#surface && this.#key === `${pixels} ${isAlone}`;
  }

  /** Call it in the task that drew `canvas`, after which browsers may clear that. */
  show(canvas: HTMLCanvasElement, pixels: readonly number[], isAlone: boolean): void {
    const shown = isAlone ? canvas : this.#copied(canvas);
    if (isAlone) this.#dropCopy();
    if (shown.parentNode !== this.#surface) this.#surface.replaceChildren(shown);
    [this.#shown, this.#key] = [shown, `${pixels} ${isAlone}`];
  }

  /** Asks for a new picture, and keeps any copy until that comes. */
  expire(): void {
    this.#key = "";
  }

  clear(): void {
    if (this.#shown?.parentNode === this.#surface) this.#shown.remove();
    this.#shown = undefined;
    this.#dropCopy();
  }

  #copied(canvas: HTMLCanvasElement): HTMLCanvasElement {
    const { width, height } = canvas;
    this.#copy ??= document.createElement("canvas").getContext("2d");
    if (!this.#copy) throw new Error("the browser has no room for another canvas");
    const copy = this.#copy.canvas;
    if (copy.width !== width || copy.height !== height) Object.assign(copy, { width, height });
    this.#copy.globalCompositeOperation = "copy";
    this.#copy.drawImage(canvas, 0, 0);
    return copy;
  }

  /** Its pixels go now, and not when it is collected. */
  #dropCopy(): void {
    if (this.#copy) this.#copy.canvas.width = 0;
    this.#copy = null;
  }
}
