// What subscriptions, schedules, triggers and tools have in common.
import type { Api } from "./api.js";
import { type Duration, toApiFields } from "./arguments.js";
import type { Route } from "./routes.js";
import type { Session } from "./session.js";

/** One project of a test's world. */
export interface Project {
  session: Session;
  api: Api;
}

/** A fault lasts for a number of times, which is 1 unless told, or for a duration. */
export interface FaultOptions {
  times?: number;
  duration?: Duration;
}

const PATHS = {
  hook: ["webhooks", "webhook_id"],
  schedule: ["schedules", "schedule_id"],
  trigger: ["triggers", "trigger_id"],
  tool: ["tools", "tool_name"],
} as const;

type Noun = keyof typeof PATHS;

/** Something for which faults can be queued. They apply in the order in which they were given. */
export abstract class FaultTarget {
  /** @internal */
  protected readonly session: Session;
  /** @internal */
  protected readonly api: Api;
  /** @internal */
  protected readonly noun: Noun;
  readonly #id: string;

  /** @internal */
  constructor({ session, api }: Project, noun: Noun, id: string) {
    this.session = session;
    this.api = api;
    this.noun = noun;
    this.#id = id;
    // A runner that compares or prints this object must not go through the whole session.
    for (const name of ["session", "api"]) Object.defineProperty(this, name, { enumerable: false });
  }

  /** Drops the faults that are queued for it. */
  clearFaults(): Promise<void> {
    return this.session.run(`${this.noun}.clearFaults()`, async () => {
      await this.callOwn("DELETE $CONTROL", "/faults");
    });
  }

  /** @internal `own` names the options of this kind of fault, and `given` holds its arguments. */
  protected inject(method: string, kind: string, options: object, own: string[] = [], given = {}) {
    return this.session.run(`${this.noun}.${method}()`, async () => {
      const fields = toApiFields(options, ["times", "duration", ...own]);
      await this.callOwn("POST $CONTROL", "/faults", { ...fields, ...given, kind });
    });
  }

  /** @internal Calls a route that each of these things has. The emulator checks the body. */
  protected callOwn(start: string, end: string, body?: object): Promise<unknown> {
    const [collection, name] = PATHS[this.noun];
    const route = `${start}/${collection}/{${name}}${end}` as Route;
    return this.api.call(route, { path: { [name]: this.#id }, body } as never);
  }
}

/** A subscription, a schedule or a trigger. */
export abstract class Switchable extends FaultTarget {
  readonly id: string;

  /** @internal */
  constructor(project: Project, noun: Exclude<Noun, "tool">, id: string) {
    super(project, noun, id);
    this.id = id;
  }

  /** Whether it is enabled now. */
  get enabled(): Promise<boolean> {
    return this.session.run(`${this.noun}.enabled`, async () => {
      return ((await this.callOwn("GET $SCOPE", "")) as { enabled: boolean }).enabled;
    });
  }

  /** Enables it, and returns after the attempts that were held back. */
  enable(): Promise<void> {
    return this.#change("enable", "PATCH", { enabled: true });
  }

  /** Disables it. A subscription then holds its pending deliveries, and gets no new ones. */
  disable(): Promise<void> {
    return this.#change("disable", "PATCH", { enabled: false });
  }

  /** Deletes it. A subscription's pending deliveries are canceled. */
  delete(): Promise<void> {
    return this.#change("delete", "DELETE");
  }

  #change(name: string, method: string, body?: object): Promise<void> {
    return this.session.change(`${this.noun}.${name}()`, async () => {
      await this.callOwn(`${method} $SCOPE`, "", body);
    });
  }
}
