// Passes the DOM's events to a runtime, and keeps from the page only those that it used.

import type { Runtime } from "./runtime.js";
import type { UserInput } from "./types.js";

/** Pixels of a trackpad's pinch that make things e times larger. */
const PINCH_PIXELS = 100;

type Events = HTMLElementEventMap;

export function listen(surface: HTMLElement, runtime: Runtime): void {
  const { signal, viewport } = runtime;
  const on = <K extends keyof Events>(type: K, listener: (event: Events[K]) => void) =>
    surface.addEventListener(type, listener, { signal, passive: false });
  const place = (event: MouseEvent) => viewport.fromClient(event.clientX, event.clientY);
  const pointer = (it: PointerEvent) => (it.pointerType === "touch" ? it.pointerId >>> 0 : null);
  const send = (event: MouseEvent | KeyboardEvent, input: UserInput) => {
    runtime.handle({
      modifiers: { shift: event.shiftKey, command: event.ctrlKey || event.metaKey },
    });
    return runtime.handle(input);
  };
  let pressWasUsed = false;

  on("pointerdown", (event) => {
    if (event.button < 0) return;
    pressWasUsed = send(event, { press: [pointer(event), place(event), event.button] });
    if (event.isTrusted) surface.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    // A move with no button down follows a release that went unheard.
    if (event.buttons === 0) runtime.handle({ cancel: pointer(event) });
    send(event, { move: [pointer(event), place(event)] });
  });
  on("pointerup", (event) => send(event, { release: pointer(event) }));
  on("pointercancel", (event) => runtime.handle({ cancel: pointer(event) }));
  on("lostpointercapture", (event) => runtime.handle({ cancel: pointer(event) }));
  on("pointerleave", (event) => pointer(event) === null && runtime.handle("leave"));

  // Each of these follows a pointerdown. A finger that took hold of nothing scrolls the page.
  on("touchstart", (event) => pressWasUsed && event.cancelable && event.preventDefault());
  on("contextmenu", (event) => pressWasUsed && event.preventDefault());
  on("mousedown", (event) => pressWasUsed && event.button === 1 && event.preventDefault());

  on("wheel", (event) => {
    if (send(event, scrolled(event, runtime))) event.preventDefault();
  });
  on("keydown", (event) => {
    const input = event.repeat ? { keyRepeat: event.key } : { keyDown: event.key };
    if (!event.altKey && send(event, input)) event.preventDefault();
  });
  on("keyup", (event) => send(event, { keyUp: event.key }));
  on("blur", () => runtime.handle("blur"));
  addEventListener("blur", () => runtime.handle("blur"), { signal });
}

function scrolled(event: WheelEvent, { viewport }: Runtime): UserInput {
  // Firefox reports lines only to those who ask for the mode first.
  const { deltaMode, deltaY } = event;
  const at = viewport.fromClient(event.clientX, event.clientY);
  if (deltaMode === WheelEvent.DOM_DELTA_LINE) return { scrollLines: [at, -deltaY] };
  const pixels = -deltaY * (deltaMode === WheelEvent.DOM_DELTA_PAGE ? viewport.size[1] : 1);
  // Browsers report a trackpad's pinch as scrolling with Control down.
  const ratio = Math.exp(Math.max(-0.5, Math.min(0.5, pixels / PINCH_PIXELS)));
  return event.ctrlKey ? { magnify: [at, ratio] } : { scrollPixels: [at, pixels] };
}
