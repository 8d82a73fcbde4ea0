// What a test is handed: subscriptions, events and the clock of one project.
import { checkOptions, type Duration, toSeconds } from "./arguments.js";
import { Hook } from "./hook.js";
import { forwardTo, isServedByThisProcess } from "./own-servers.js";
import { type App, type FetchHandler, handlerFor } from "./receivers.js";
import type { ListItem, ListRoute, Route, RouteAnswer, RouteArguments, Schemas } from "./routes.js";
import type { Session } from "./session.js";
import { timeline } from "./timeline.js";

/** Something that happened in the project, and that its subscriptions are sent. */
export type ArcadeEvent = Schemas["Event"];

export interface MountOptions {
  /** With `false`, an exception in the app is only a 500, and is retried. */
  raiseErrors?: boolean;
}

export interface SubscribeOptions extends MountOptions {
  /** The path of the app's route, such as `"/events"`. */
  path?: string;
  /** The signing secret that the app expects. By default the emulator makes one. */
  secret?: string;
}

/** Subscriptions, events and the clock of one test. Every method must be awaited. */
export class Arcade {
  /** The emulator's address, for your own client. */
  readonly origin: string;
  readonly apiKey: string;
  readonly orgId: string;
  readonly projectId: string;
  /** The URL that the project's routes start with. */
  readonly scopeUrl: string;
  readonly #session: Session;
  #apps = 0;

  /** @internal */
  constructor(session: Session) {
    const { variables, project } = session.api;
    this.#session = session;
    this.origin = variables.ARCADE_API_ORIGIN;
    this.apiKey = variables.ARCADE_API_KEY;
    this.orgId = variables.ARCADE_ORG_ID;
    this.projectId = variables.ARCADE_PROJECT_ID;
    this.scopeUrl = `${this.origin}/v1${project}`;
  }

  /** The virtual time. */
  get now(): Date {
    return new Date(this.#session.now);
  }

  /** Subscribes a Fetch handler, a `node:http` listener or a URL to some types of event. */
  subscribe(
    receiver: FetchHandler,
    eventTypes: string[],
    options?: SubscribeOptions,
  ): Promise<Hook>;
  subscribe(
    receiver: App | URL | string,
    eventTypes: string[],
    options?: SubscribeOptions,
  ): Promise<Hook>;
  subscribe(receiver: App | URL | string, eventTypes: string[], options: SubscribeOptions = {}) {
    const { api } = this.#session;
    return this.#session.run("arcade.subscribe()", async () => {
      checkOptions(options, ["path", "secret", "raiseErrors"]);
      const { path, secret, raiseErrors = true } = options;
      const isUrl = typeof receiver === "string" || receiver instanceof URL;
      const url = withPath(
        new URL(isUrl ? receiver : `http://receiver-${++this.#apps}.test`),
        path,
      );
      if (isUrl) await this.#reach(url, raiseErrors);
      else await this.#session.mount(url.origin, handlerFor(receiver, url.origin), raiseErrors);
      const body = { url: url.href, event_types: eventTypes };
      const { id } = await api.call("POST $SCOPE/webhooks", { body });
      if (secret !== undefined) {
        const input = { path: { webhook_id: id }, body: { secret } };
        await api.call("PUT $CONTROL/webhooks/{webhook_id}/secret", input);
      }
      return new Hook(this.#session, id);
    });
  }

  /** Sends the deliveries for an origin to an app. Use it if the app subscribes by itself. */
  mount(app: FetchHandler, origin: string, options?: MountOptions): Promise<void>;
  mount(app: App, origin: string, options?: MountOptions): Promise<void>;
  mount(app: App, origin: string, options: MountOptions = {}) {
    return this.#session.run("arcade.mount()", async () => {
      checkOptions(options, ["raiseErrors"]);
      const handler = handlerFor(app, new URL(origin).origin);
      await this.#session.mount(origin, handler, options.raiseErrors ?? true);
    });
  }

  /** All the project's subscriptions, whoever made them, oldest first. */
  webhooks(): Promise<Hook[]> {
    return this.#session.run("arcade.webhooks()", async () => {
      const found = await this.#session.api.list("GET $SCOPE/webhooks");
      return found.map(({ id }) => new Hook(this.#session, id));
    });
  }

  /** The subscription with this id. */
  webhook(id: string): Promise<Hook> {
    return this.#session.run("arcade.webhook()", async () => {
      await this.#session.api.call("GET $SCOPE/webhooks/{webhook_id}", {
        path: { webhook_id: id },
      });
      return new Hook(this.#session, id);
    });
  }

  /** Publishes an event and returns it, after its first attempts. */
  emit(eventType: string, data: object = {}): Promise<ArcadeEvent> {
    const body = { type: eventType, data: data as ArcadeEvent["data"], wait: false };
    return this.#session.change("arcade.emit()", () =>
      this.#session.api.call("POST $CONTROL/events", { body }),
    );
  }

  /** The project's retained events, oldest first. */
  events(eventType?: string): Promise<ArcadeEvent[]> {
    return this.#session.read("arcade.events()", () =>
      this.#session.api.list("GET $SCOPE/events", { query: { type: eventType } }),
    );
  }

  /** Moves the clock by seconds, or by text such as `"27h35m5s"`, and runs all that falls due. */
  advance(duration: Duration): Promise<void> {
    return this.#session.run("arcade.advance()", async () => {
      const body = { seconds: toSeconds(duration) };
      await this.#session.api.call("POST /_emulator/clock/advance", { body });
    });
  }

  /** Advances until the deliveries that are pending now have ended. */
  drain(): Promise<void> {
    return this.#session.run("arcade.drain()", async () => {
      await this.#session.api.call("POST /_emulator/clock/drain");
    });
  }

  /** The latest attempts, tool calls and unmatched events, as a failed test shows them. */
  timeline(): Promise<string> {
    return this.#session.read("arcade.timeline()", () => timeline(this.#session.api));
  }

  /**
   * Calls any route, as in `api("POST $SCOPE/schedules", { body })`, and returns its answer after
   * the attempts that it caused. A refusal is thrown as an `ArcadeError`.
   */
  api<R extends Route>(route: R, ...input: RouteArguments<R>): Promise<RouteAnswer<R>> {
    return this.#session.change(`arcade.api("${route}")`, () =>
      this.#session.api.call(route, ...input),
    );
  }

  /** All the pages of a list, oldest first, as in `list("GET $CONTROL/tool_calls")`. */
  list<R extends ListRoute>(route: R, ...input: RouteArguments<R>): Promise<ListItem<R>[]> {
    return this.#session.read(`arcade.list("${route}")`, () =>
      this.#session.api.list(route, ...input),
    );
  }

  async #reach(url: URL, raiseErrors: boolean): Promise<void> {
    const { origin } = url;
    if (isServedByThisProcess(url)) return this.#session.mount(origin, forwardTo(url), raiseErrors);
    // The test itself named this host, so it may be reached even if it is not loopback.
    await this.#session.api.call("POST /_emulator/mounts", { body: { origin, to: origin } });
  }
}

function withPath(url: URL, path: string | undefined): URL {
  if (path === undefined) return url;
  if (url.pathname + url.search !== "/") {
    throw new TypeError("Give the path in the URL or as `path`, not both");
  }
  return new URL(url.href + path.replace(/^\//, ""));
}
