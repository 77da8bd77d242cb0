// The one line that tells the visitor what went wrong, or what to know.

import type { DraperyViewer } from "../src/index.js";

const notice = document.querySelector("#notice") as HTMLElement;
const TOGETHER = "Choose the model together with its other files, or choose its whole folder.";

/** Shows a notice in place of any other, or with no text hides it. */
export function tell(text = ""): void {
  (notice.firstElementChild as HTMLElement).textContent = text;
  notice.hidden = !text;
}

notice.querySelector("button")?.addEventListener("click", () => tell());

export function tellFailure(error: unknown): void {
  const message = (error instanceof Error ? error.message : String(error)).replace(/\.?$/, ".");
  tell(message.includes("no such file") ? `${message} ${TOGETHER}` : message);
}

export function tellWarnings({ warnings }: DraperyViewer): void {
  const nameIn = (warning: string) => /^images.* cannot read "(.*)"/.exec(warning)?.[1];
  const missing = warnings.flatMap((warning) => nameIn(warning) ?? []);
  const others = warnings.filter((warning) => !nameIn(warning)).slice(0, 2);
  const names = missing.slice(0, 3).join(", ") + (missing.length > 3 ? " and more" : "");
  const sentences = others.map((it) => `${it.charAt(0).toUpperCase()}${it.slice(1)}.`);
  if (names) sentences.unshift(`Textures are missing: ${names}. ${TOGETHER}`);
  tell(sentences.join(" "));
}
