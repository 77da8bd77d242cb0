const STYLE = `
:host {
  display: block; position: relative; box-sizing: border-box; width: 100%; aspect-ratio: 16 / 10;
}
:host([hidden]), [hidden] { display: none !important; }
.frame { position: relative; width: 100%; height: 100%; overflow: hidden; border-radius: inherit; }
.surface, canvas, img { position: absolute; inset: 0; width: 100%; height: 100%; }
.surface { user-select: none; -webkit-user-select: none; outline-offset: -2px; }
:host([camera-controls]) .surface, :host([walk]) .surface { touch-action: none; }
img { object-fit: contain; pointer-events: none; }
.progress {
  position: absolute; inset: 0 0 auto; height: 3px; background: currentColor; opacity: 0.4;
  transform-origin: left; transition: transform 0.2s;
}
.message {
  position: absolute; inset: auto 12px 12px; width: fit-content; margin: auto; padding: 8px 14px;
  border-radius: 8px; background: #222d; color: #fff; font: 14px/1.4 system-ui, sans-serif;
  overflow-wrap: anywhere; cursor: pointer;
}
.message:empty { padding: 0; }
`;

const STEERING = "Arrow keys turn the view, plus and minus zoom, and Home resets it.";
const WALKING = "W, A, S and D walk, Q and E go down and up, and dragging looks around.";

/** The element's insides. They are built node by node, so no text is ever parsed as HTML. */
export class Shadow {
  /** Holds the canvas, and takes the focus and the pointer. */
  readonly surface = part("div", "surface");
  readonly #poster = part("img", "poster");
  readonly #progress = part("div", "progress");
  readonly #message = part("div", "message");

  constructor(host: HTMLElement) {
    const root = host.attachShadow({ mode: "open", delegatesFocus: true });
    // Unlike a <style>, this needs no exception in a content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    const frame = part("div", "frame");
    frame.append(this.surface, this.#poster, this.#progress, this.#message);
    root.append(frame);
    Object.assign(this.surface, { tabIndex: 0, role: "img" });
    Object.assign(this.#poster, { alt: "", hidden: true });
    this.#message.role = "alert";
    this.#message.addEventListener("click", () => this.#message.replaceChildren());
    this.progress = 1;
  }

  /** Tells assistive technology what the host shows, and how to work it. */
  describe(host: HTMLElement): void {
    const steering = host.hasAttribute("camera-controls") ? STEERING : "";
    this.surface.ariaLabel = host.getAttribute("alt") || "3D model";
    this.surface.ariaDescription = host.hasAttribute("walk") ? WALKING : steering;
  }

  set poster(address: string | null) {
    this.#poster.hidden = !address;
    if (address) this.#poster.src = address;
  }

  /** From 0 to 1, at which the bar goes. */
  set progress(share: number) {
    this.#progress.hidden = share === 1;
    this.#progress.style.transform = `scaleX(${share})`;
  }

  set message(text: string) {
    this.#message.textContent = text;
  }
}

function part<K extends keyof HTMLElementTagNameMap>(tag: K, name: string) {
  const element = document.createElement(tag);
  element.className = name;
  element.part.add(name);
  return element;
}
