// What a test is handed: subscriptions, events and the clock of one project.
import type { Api } from "./api.js";
import { checkOptions, type Duration, toSeconds } from "./arguments.js";
import type { ArcadeEvent, EventType } from "./events.js";
import { Hook } from "./hook.js";
import { forwardTo, isServedByThisProcess } from "./own-servers.js";
import { type App, type FetchHandler, handlerFor } from "./receivers.js";
import type { Project } from "./resource.js";
import type {
  ListItem,
  ListRoute,
  Route,
  RouteAnswer,
  RouteArguments,
  RouteInput,
} from "./routes.js";
import type { Session } from "./session.js";
import { Sources } from "./sources.js";
import { timeline } from "./timeline.js";
import {
  declareTool,
  refuseUnknownTool,
  retainedCalls,
  type Tool,
  type ToolCall,
  type ToolOptions,
} from "./tool.js";

const ADVANCES: Route[] = ["POST /_emulator/clock/advance", "POST /_emulator/clock/drain"];
const TOOL_CALLS = "GET $CONTROL/tool_calls";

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

/** Subscriptions, producers, tools and the clock of one test. Every method must be awaited. */
export class Arcade extends Sources {
  /** The emulator's address, for your own client. */
  readonly origin: string;
  readonly apiKey: string;
  readonly orgId: string;
  readonly projectId: string;
  /** The URL that the project's routes start with. */
  readonly scopeUrl: string;
  readonly #session: Session;
  readonly #api: Api;
  readonly #project: Project;
  /** What the projects of one test share: a count of their apps, and each other. */
  readonly #shared: { apps: number; projects: Map<string, Arcade> };

  /** @internal */
  constructor(session: Session, api = session.api, shared = { apps: 0, projects: new Map() }) {
    super({ session, api });
    const { variables, project } = api;
    this.#session = session;
    this.#api = api;
    this.#project = { session, api };
    this.#shared = shared;
    shared.projects.set(`${variables.ARCADE_ORG_ID}/${variables.ARCADE_PROJECT_ID}`, this);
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
    const api = this.#api;
    return this.#session.run("arcade.subscribe()", async () => {
      checkOptions(options, ["path", "secret", "raiseErrors"]);
      const { path, secret, raiseErrors = true } = options;
      const isUrl = typeof receiver === "string" || receiver instanceof URL;
      const url = withPath(
        new URL(isUrl ? receiver : `http://receiver-${++this.#shared.apps}.test`),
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
      return new Hook(this.#project, id);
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
      const found = await this.#api.list("GET $SCOPE/webhooks");
      return found.map(({ id }) => new Hook(this.#project, id));
    });
  }

  /** The subscription with this id. */
  webhook(id: string): Promise<Hook> {
    return this.#session.run("arcade.webhook()", async () => {
      await this.#api.call("GET $SCOPE/webhooks/{webhook_id}", {
        path: { webhook_id: id },
      });
      return new Hook(this.#project, id);
    });
  }

  /** The same interface for another tenant, on the same clock. */
  project(orgId: string, projectId: string): Promise<Arcade> {
    const session = this.#session;
    return session.run("arcade.project()", async () => {
      const known = this.#shared.projects.get(`${orgId}/${projectId}`);
      if (known) return known;
      const body = { org_id: orgId, project_id: projectId };
      const { api_key } = await session.api.call("POST /_emulator/projects", { body });
      const own = { ARCADE_API_KEY: api_key, ARCADE_ORG_ID: orgId, ARCADE_PROJECT_ID: projectId };
      return new Arcade(session, session.apiFor({ ...this.#api.variables, ...own }), this.#shared);
    });
  }

  /** Publishes an event and returns it, after its first attempts. */
  emit<Type extends EventType>(eventType: Type, data: object = {}): Promise<ArcadeEvent<Type>> {
    const body = { type: eventType, data: data as ArcadeEvent["data"], wait: false };
    return this.#session.change("arcade.emit()", async () => {
      const event: ArcadeEvent = await this.#api.call("POST $CONTROL/events", { body });
      return event as ArcadeEvent<Type>;
    });
  }

  /** The project's retained events, oldest first. */
  events<Type extends EventType = string>(eventType?: Type): Promise<ArcadeEvent<Type>[]> {
    return this.#session.read("arcade.events()", async () => {
      const found = await this.#api.list("GET $SCOPE/events", { query: { type: eventType } });
      return found as ArcadeEvent<Type>[];
    });
  }

  /** Declares a stub that the app can call. With only a name, it finds a tool that exists. */
  tool(name: string, options: ToolOptions = {}): Promise<Tool> {
    return this.#session.run("arcade.tool()", () => declareTool(this.#project, name, options));
  }

  /** The project's retained calls of all tools, or of one that exists, oldest first. */
  toolCalls(toolName?: string): Promise<ToolCall[]> {
    return this.#session.read("arcade.toolCalls()", () => retainedCalls(this.#api, toolName));
  }

  /** Moves the clock by seconds, or by text such as `"27h35m5s"`, and runs all that falls due. */
  advance(duration: Duration): Promise<void> {
    return this.#session.advance("arcade.advance()", async () => {
      const body = { seconds: toSeconds(duration) };
      await this.#api.call("POST /_emulator/clock/advance", { body });
    });
  }

  /** Advances until the deliveries that are pending now have ended. */
  drain(): Promise<void> {
    return this.#session.advance("arcade.drain()", async () => {
      await this.#api.call("POST /_emulator/clock/drain");
    });
  }

  /** The latest attempts, tool calls and unmatched events, as a failed test shows them. */
  timeline(): Promise<string> {
    return this.#session.read("arcade.timeline()", () => timeline(this.#api));
  }

  /**
   * Calls any route, as in `api("POST $SCOPE/schedules", { body })`, and returns its answer after
   * the attempts that it caused. A refusal is thrown as an `ArcadeError`.
   */
  api<R extends Route>(route: R, ...input: RouteArguments<R>): Promise<RouteAnswer<R>> {
    const way = ADVANCES.includes(route) ? "advance" : "change";
    return this.#session[way](`arcade.api("${route}")`, async () => {
      const answer = await this.#api.call(route, ...input);
      await this.#checkFilter(route, input[0], (answer as { items?: unknown[] })?.items ?? []);
      return answer;
    });
  }

  /** All the pages of a list, oldest first, as in `list("GET $CONTROL/tool_calls")`. */
  list<R extends ListRoute>(route: R, ...input: RouteArguments<R>): Promise<ListItem<R>[]> {
    return this.#session.read(`arcade.list("${route}")`, async () => {
      const items = await this.#api.list(route, ...input);
      await this.#checkFilter(route, input[0], items);
      return items;
    });
  }

  async #checkFilter(route: Route, input: unknown, items: unknown[]): Promise<void> {
    if (route !== TOOL_CALLS) return;
    const { query } = (input ?? {}) as RouteInput<typeof TOOL_CALLS>;
    await refuseUnknownTool(this.#api, query?.tool_name, items);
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
