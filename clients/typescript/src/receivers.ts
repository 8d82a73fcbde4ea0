// Gives each kind of receiver the shape of a `node:http` listener that rejects when the app throws.
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { buffer } from "node:stream/consumers";
import { inspect } from "node:util";

/** A function from a `Request` to a `Response`, as Hono's `app.fetch` is. */
// As a method, it may also ask for a subclass of `Request`.
export type FetchHandler = { handle(request: Request): Response | Promise<Response> }["handle"];

/** A `node:http` listener, as an Express app is. */
export type Listener = (request: IncomingMessage, response: ServerResponse) => unknown;

/** A receiver that runs inside the test. */
export type App = FetchHandler | { fetch: FetchHandler } | Listener;

export type Handler = (
  request: IncomingMessage,
  response: ServerResponse,
  onError: (error: unknown) => void,
) => Promise<void>;

const KINDS =
  "A function with one parameter is taken for a Fetch handler, and one with more for a " +
  "node:http listener. Pass a Fetch handler with more parameters as { fetch: handler }";

/** The second is the page that Express sends when it is a server of its own. */
const STOCK_ANSWER = /internal server error|<title>Error<\/title>/i;

export function handlerFor(app: App, origin: string): Handler {
  if (typeof app === "function") {
    return app.length < 2 ? fromFetch(app as FetchHandler, origin) : fromListener(app as Listener);
  }
  if (typeof app?.fetch === "function") return fromFetch((request) => app.fetch(request), origin);
  const got = inspect(app, { depth: 0 });
  throw new TypeError(`A receiver is a Fetch handler, a node:http listener or a URL, got ${got}`);
}

function fromFetch(handle: FetchHandler, origin: string): Handler {
  return async (request, response) => {
    const headers = request.headers as Record<string, string>;
    const body = await buffer(request);
    const answer = await handle(
      new Request(origin + request.url, { method: "POST", headers, body }),
    );
    if (!isResponse(answer)) {
      throw new TypeError(`The receiver returned ${inspect(answer)}, not a Response. ${KINDS}`);
    }
    const content = Buffer.from(await answer.arrayBuffer());
    response.writeHead(answer.status, [...answer.headers].flat()).end(content);
  };
}

function fromListener(listener: Listener): Handler {
  return async (request, response, onError) => {
    // Express catches what a route throws. Given a third argument, it passes that on.
    const next = (error?: { status?: number; expose?: boolean }) => {
      // Only `expose` marks a deliberate refusal. A failed call of an API has a `status` too.
      if (error && error.expose !== true) return onError(error);
      const status = error?.status ?? 404;
      if (!response.headersSent) response.writeHead(status).end(STATUS_CODES[status]);
    };
    if (isResponse(await Reflect.apply(listener, undefined, [request, response, next]))) {
      throw new TypeError(`The receiver returned a Response. ${KINDS}`);
    }
  };
}

function isResponse(value: unknown): value is Response {
  return typeof (value as Response | undefined)?.arrayBuffer === "function";
}

/** Hono, Koa and Fastify catch an exception themselves, and only their stock answer shows it. */
export function watchForCaughtException(response: ServerResponse, onError: (error: Error) => void) {
  const { end } = response;
  response.end = (...given: unknown[]) => {
    const body = ArrayBuffer.isView(given[0])
      ? new TextDecoder().decode(given[0] as Uint8Array)
      : String(given[0]);
    if (response.statusCode === 500 && STOCK_ANSWER.test(body)) {
      const message =
        `The receiver answered 500 ${inspect(body.slice(0, 300))}, as a framework does when it ` +
        "has caught an exception. If the test expects that, pass { raiseErrors: false }";
      onError(new Error(message));
    }
    return Reflect.apply(end, response, given);
  };
}
