// Serves the built site on this machine alone. PORT chooses the port.

import { createServer } from "node:http";
import sirv from "sirv";
import { SITE } from "./paths.js";

const server = createServer(sirv(SITE, { dev: true }));
server.listen(Number(process.env.PORT ?? 8000), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}/`);
});
