// Servers that the test runs by itself, and subscribes by their URL. They see its fake time.
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import type { Handler } from "./receivers.js";
import { listSockets } from "./sockets.js";
import { ignoreTraffic } from "./traffic.js";

// As for the API, an HTTP mock must not see these requests.
const senders = { "http:": http.request, "https:": https.request };

export function isServedByThisProcess(url: URL): boolean {
  if (!/^(localhost|127(\.\d+){3}|\[::1?\]|0\.0\.0\.0)$/.test(url.hostname)) return false;
  return listSockets().listening.includes(Number(url.port));
}

export function forwardTo({ origin, protocol }: URL): Handler {
  return async (request, response) => {
    const options = { method: request.method, headers: request.headers, agent: false };
    const sent = senders[protocol as keyof typeof senders](origin + request.url, options);
    request.pipe(sent.on("socket", ignoreTraffic));
    try {
      const [answer] = (await once(sent, "response")) as [IncomingMessage];
      const body = await buffer(answer);
      response.writeHead(answer.statusCode ?? 0, answer.rawHeaders).end(body);
    } catch {
      // A server that is down or hangs up costs an attempt, as it would without this detour.
      response.destroy();
    }
  };
}
