// The methods of `arcade` that set up producers of events.
import { inspect } from "node:util";
import { Account, requireAccount } from "./account.js";
import { checkOptions, type Duration, toApiFields } from "./arguments.js";
import type { EventType, ExpiryReason } from "./events.js";
import { Ingress, type IngressProvider, randomHex } from "./ingress.js";
import type { Project } from "./resource.js";
import type { Schemas } from "./routes.js";
import { Schedule } from "./schedule.js";
import { Trigger } from "./trigger.js";

/** Give exactly one of `intervalSeconds`, `cron` and `runAt`. */
export interface ScheduleOptions {
  intervalSeconds?: number;
  cron?: string;
  /** The zone in which `cron` is read, such as `Europe/Paris`. */
  timezone?: string;
  runAt?: Date | string;
  /** The data of its events. */
  payload?: object;
  /** By default that is the type of its events. */
  name?: string;
}

/** What a new account may do, and for how long. */
export interface ConnectOptions {
  /** By default these are the scopes that the provider's triggers need. */
  scopes?: string[];
  binding?: Schemas["ConnectRequest"]["binding"];
  /** The account expires after this long. */
  tokenLifetime?: Duration;
  expiryReason?: ExpiryReason;
}

/** How the triggers of a declared type work. */
export interface TriggerTypeOptions {
  /** A `webhook` type, which is the default, publishes at once, and a `poll` type at a poll. */
  kind?: "poll" | "webhook";
  pollIntervalSeconds?: number;
  /** What an account needs for such a trigger to be healthy. */
  scopes?: string[];
  configSchema?: object;
  payloadSchema?: object;
}

/** How a provider's callbacks are verified, and to what they are pinned. */
export interface IngressOptions {
  /** By default it is random. */
  signingSecret?: string;
  /** For GitHub it is `repository` unless told. */
  externalScopeKind?: Schemas["IngressSettings"]["external_scope_kind"];
}

/** An OAuth flow that the app has started. */
export type Authorization = Schemas["Authorization"];

const SCHEDULE_OPTIONS = ["intervalSeconds", "cron", "timezone", "runAt", "payload", "name"];
const TRIGGER_TYPE_OPTIONS = [
  "kind",
  "pollIntervalSeconds",
  "scopes",
  "configSchema",
  "payloadSchema",
];
const INGRESS_DEFAULTS = {
  slack: { type: "slack.message.received" },
  github: { type: "github.push.received", external_scope_kind: "repository" },
} as const;

export abstract class Sources {
  readonly #project: Project;

  /** @internal */
  constructor(project: Project) {
    this.#project = project;
  }

  /** Creates a schedule. */
  schedule(eventType: string, options: ScheduleOptions): Promise<Schedule> {
    const { session, api } = this.#project;
    return session.change("arcade.schedule()", async () => {
      const fields = toApiFields(options, SCHEDULE_OPTIONS);
      const body = { name: eventType, event_type: eventType, ...fields };
      return new Schedule(this.#project, (await api.call("POST $SCOPE/schedules", { body })).id);
    });
  }

  /** All the project's schedules, whoever made them, oldest first. */
  schedules(): Promise<Schedule[]> {
    const { session, api } = this.#project;
    return session.run("arcade.schedules()", async () =>
      (await api.list("GET $SCOPE/schedules")).map(({ id }) => new Schedule(this.#project, id)),
    );
  }

  /** Adds an auth provider, which adds `scopes` to every authorization. */
  provider(providerId: string, options: { scopes?: string[] } = {}): Promise<void> {
    const { session, api } = this.#project;
    return session.run("arcade.provider()", async () => {
      checkOptions(options, ["scopes"]);
      const oauth2 = { authorize_request: { params: { scope: (options.scopes ?? []).join(" ") } } };
      const body = { id: `${providerId}-${randomHex(4)}`, provider_id: providerId, oauth2 };
      await api.call("POST $SCOPE/admin/auth_providers", { body });
    });
  }

  /** Creates an active account, and returns it after the attempts of its event. */
  connect(userId: string, providerId: string, options: ConnectOptions = {}): Promise<Account> {
    const { session, api } = this.#project;
    return session.change("arcade.connect()", async () => {
      const fields = toApiFields(options, ["scopes", "binding", "tokenLifetime", "expiryReason"]);
      const body = { user_id: userId, provider_id: providerId, ...fields, wait: false };
      return new Account(this.#project, await api.call("POST $CONTROL/connections", { body }));
    });
  }

  /** All the project's connected accounts, whoever made them, oldest first. */
  accounts(): Promise<Account[]> {
    const { session, api } = this.#project;
    return session.run("arcade.accounts()", async () =>
      (await api.list("GET $CONTROL/connections")).map((each) => new Account(this.#project, each)),
    );
  }

  /** The OAuth flows that the app has started, oldest first. */
  authorizations(): Promise<Authorization[]> {
    const { session, api } = this.#project;
    return session.read("arcade.authorizations()", () => api.list("GET $CONTROL/authorizations"));
  }

  /** Finishes an authorization that the app started, with all its scopes or with these. */
  approve(authorizationId: string, options: { scopes?: string[] } = {}): Promise<Account> {
    const { session, api } = this.#project;
    return session.change("arcade.approve()", async () => {
      const { user_id, provider_id } = await api.call(
        "POST $CONTROL/authorizations/{authorization_id}/approve",
        {
          path: { authorization_id: authorizationId },
          body: { ...toApiFields(options, ["scopes"]), wait: false },
        },
      );
      const [made] = await api.list("GET $CONTROL/connections", {
        query: { user_id, provider_id },
      });
      return new Account(this.#project, made as Schemas["Connection"]);
    });
  }

  /** Refuses an authorization that the app started, as its user could. */
  deny(authorizationId: string): Promise<void> {
    const { session, api } = this.#project;
    return session.change("arcade.deny()", async () => {
      const path = { authorization_id: authorizationId };
      await api.call("POST $CONTROL/authorizations/{authorization_id}/deny", { path });
    });
  }

  /** Declares a trigger type, whose triggers are fed with `observe`. */
  triggerType(slug: string, providerId: string, options: TriggerTypeOptions = {}): Promise<void> {
    const { session, api } = this.#project;
    return session.run("arcade.triggerType()", async () => {
      const fields = toApiFields(options, TRIGGER_TYPE_OPTIONS);
      const body = { slug, provider_id: providerId, kind: "webhook" as const, ...fields };
      await api.call("POST $CONTROL/trigger_types", { body });
    });
  }

  /** Creates a trigger that watches an account. `config` holds the type's filters. */
  trigger<Type extends EventType>(
    typeSlug: Type,
    account: Account,
    options: { config?: object } = {},
  ): Promise<Trigger<Type>> {
    const { session, api } = this.#project;
    return session.change("arcade.trigger()", async () => {
      const { id, userId } = requireAccount(account);
      const fields = toApiFields(options, ["config"]);
      const body = { type_slug: typeSlug, user_id: userId, connection_id: id, ...fields };
      return new Trigger(this.#project, (await api.call("POST $SCOPE/triggers", { body })).id);
    });
  }

  /** All the project's triggers, whoever made them, oldest first. */
  triggers(): Promise<Trigger[]> {
    const { session, api } = this.#project;
    return session.run("arcade.triggers()", async () =>
      (await api.list("GET $SCOPE/triggers")).map(({ id }) => new Trigger(this.#project, id)),
    );
  }

  /** Configures a provider's ingress. What it returns plays the provider. */
  ingress(
    providerId: IngressProvider,
    account?: Account | null,
    options: IngressOptions = {},
  ): Promise<Ingress> {
    const { session, api } = this.#project;
    return session.run("arcade.ingress()", async () => {
      if (!Object.hasOwn(INGRESS_DEFAULTS, providerId)) {
        throw new TypeError(`Only slack and github have ingress, not ${inspect(providerId)}`);
      }
      const body = {
        ...INGRESS_DEFAULTS[providerId],
        connection_id: account && requireAccount(account).id,
        signing_secret: randomHex(16),
        ...toApiFields(options, ["signingSecret", "externalScopeKind"]),
      };
      const input = { path: { provider_id: providerId }, body };
      const shown = await api.call("PUT $SCOPE/auth_providers/{provider_id}/ingress", input);
      return new Ingress(this.#project, providerId, shown.callback_url ?? "", body.signing_secret);
    });
  }
}
