import type { Vec2 } from "./types.js";

/** How far off screen an element is still near, and so is loaded and keeps its picture. */
const NEAR = { rootMargin: "50%", scrollMargin: "50%" };

/** Follows an element's size, the display's pixel ratio, and how near the element is to the window. */
export class Viewport {
  readonly element: HTMLElement;
  /** In CSS pixels, before any transform. */
  size: Vec2;
  #intersects = false;
  /** Unknown at first. */
  #isWithinReach: boolean | undefined;

  constructor(element: HTMLElement, signal: AbortSignal, onChange: () => void) {
    this.element = element;
    this.size = [element.clientWidth, element.clientHeight];
    const observers = [
      new ResizeObserver((entries) => {
        for (const { contentRect } of entries) this.size = [contentRect.width, contentRect.height];
        onChange();
      }),
      new IntersectionObserver((entries) => {
        for (const entry of entries) this.#intersects = entry.isIntersecting;
        onChange();
      }),
      new IntersectionObserver((entries) => {
        for (const entry of entries) this.#isWithinReach = entry.isIntersecting;
        onChange();
      }, NEAR),
    ];
    for (const observer of observers) {
      observer.observe(element);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    const watchRatio = () => {
      const changed = () => {
        watchRatio();
        onChange();
      };
      const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      query.addEventListener("change", changed, { once: true, signal });
    };
    watchRatio();
  }

  get isOnScreen(): boolean {
    return this.#intersects && Math.min(...this.size) > 0;
  }

  get isNear(): boolean {
    return this.#isWithinReach === true;
  }

  get isFar(): boolean {
    return this.#isWithinReach === false;
  }

  /** The size in device pixels. */
  get pixels(): Vec2 {
    const scaled = (side: number) => Math.max(1, Math.round(side * devicePixelRatio));
    return [scaled(this.size[0]), scaled(this.size[1])];
  }

  /** Where a point of the window is in the picture, even if the page has scaled it. */
  fromClient(x: number, y: number): Vec2 {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [((x - left) * this.size[0]) / (width || 1), ((y - top) * this.size[1]) / (height || 1)];
  }

  /** Where a point of the picture is in the window. */
  toClient([x, y]: Vec2): Vec2 {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [left + (x * width) / (this.size[0] || 1), top + (y * height) / (this.size[1] || 1)];
  }
}
