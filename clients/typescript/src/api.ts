// The emulator's HTTP API. It does not use fetch, whose timeouts fire when fake timers jump.
import { once } from "node:events";
import http, {
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type RequestOptions,
} from "node:http";
import { text } from "node:stream/consumers";
import { checkOptions, toJson } from "./arguments.js";
import type { ListItem, ListRoute, Route, RouteAnswer, RouteArguments } from "./routes.js";
import { ignoreTraffic } from "./traffic.js";

// These are kept from the start, so that an HTTP mock neither sees nor blocks our requests.
const { Agent, request } = http;

const PAGE_SIZE = 100;

/** The variables that point a client at one project of the emulator. */
export interface Variables {
  ARCADE_API_ORIGIN: string;
  ARCADE_BASE_URL: string;
  ARCADE_API_KEY: string;
  ARCADE_ORG_ID: string;
  ARCADE_PROJECT_ID: string;
}

interface Input {
  path?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
}

/** The emulator refused a request. */
export class ArcadeError extends Error {
  override name = "ArcadeError";

  constructor(
    message: string,
    /** The HTTP status of the refusal. */
    readonly status: number,
  ) {
    super(message);
  }
}

export class Api {
  readonly project: string;
  readonly #agent = new Agent({ keepAlive: true });
  #unanswered = 0;
  #hasHungUp = false;

  constructor(
    readonly variables: Variables,
    private readonly headers: () => OutgoingHttpHeaders = () => ({}),
    private readonly onResponse: (response: IncomingMessage) => void = () => {},
  ) {
    this.project = `/orgs/${variables.ARCADE_ORG_ID}/projects/${variables.ARCADE_PROJECT_ID}`;
  }

  call<R extends Route>(route: R, ...[input]: RouteArguments<R>): Promise<RouteAnswer<R>> {
    return this.send(route, input as Input | undefined) as Promise<RouteAnswer<R>>;
  }

  /** All the pages of a list, oldest first. */
  async list<R extends ListRoute>(route: R, ...[given]: RouteArguments<R>): Promise<ListItem<R>[]> {
    const input = given as Input | undefined;
    const items: ListItem<R>[] = [];
    for (;;) {
      const query = { ...input?.query, limit: PAGE_SIZE, offset: items.length };
      const answer = await this.send(route, { ...input, query });
      const page = answer as { items: ListItem<R>[]; total_count: number };
      items.push(...page.items);
      if (items.length >= page.total_count) return items.reverse();
    }
  }

  /** Whether a request awaits its answer. Those of the clock are left out: they wait for us. */
  get isWaiting(): boolean {
    return this.#unanswered > 0;
  }

  /** Ends the requests that are under way, which also stops an advance, and sends no more. */
  hangUp(): void {
    this.#hasHungUp = true;
    this.#agent.destroy();
  }

  private async send(route: string, input: Input = {}): Promise<unknown> {
    checkOptions(input, ["path", "query", "body"]);
    if (this.#hasHungUp) throw new Error(`${route} came after its test had ended`);
    const [method, template = ""] = route.split(" ");
    const { body } = input;
    const content = body === undefined || ArrayBuffer.isView(body) ? body : toJson(body);
    const headers = { ...this.headers(), authorization: `Bearer ${this.variables.ARCADE_API_KEY}` };
    const url = this.url(template, input);
    const { status, answer } = await this.exchange(url, { method, headers }, content);
    if (status >= 300) throw new ArcadeError(`${route} got ${status}: ${answer}`, status);
    return answer ? JSON.parse(answer) : undefined;
  }

  /** One request to the emulator, whatever comes of it. */
  async exchange(url: URL, options: RequestOptions, content?: string | ArrayBufferView) {
    const count = url.pathname.startsWith("/_emulator/clock") ? 0 : 1;
    this.#unanswered += count;
    try {
      const sent = request(url, { ...options, agent: this.#agent });
      sent.on("socket", ignoreTraffic).end(content);
      const [response] = (await once(sent, "response")) as [IncomingMessage];
      const answer = await text(response);
      this.onResponse(response);
      return { status: response.statusCode ?? 0, answer };
    } finally {
      this.#unanswered -= count;
    }
  }

  private url(template: string, { path = {}, query = {} }: Input): URL {
    if (!/^(\/|\$SCOPE\/|\$CONTROL\/)/.test(template)) {
      throw new TypeError('A route is a method and a path, as in "GET $SCOPE/webhooks"');
    }
    const filled = template
      .replace("$SCOPE", `/v1${this.project}`)
      .replace("$CONTROL", `/_emulator${this.project}`)
      .replace(/{(\w+)}/g, (_, name: string) => {
        if (!path[name]) throw new TypeError(`${template} needs \`path: { ${name} }\``);
        return encodeURIComponent(path[name]);
      });
    const url = new URL(this.variables.ARCADE_API_ORIGIN + filled);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
    }
    return url;
  }
}
