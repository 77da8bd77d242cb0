import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = resolve(WEB, "..");
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
/** The site, which is also the npm package. */
export const SITE = join(TARGET, "web");
