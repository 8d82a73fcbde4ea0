// Provider ingress, with the test playing Slack or GitHub.
import { createHmac, randomBytes, randomUUID } from "node:crypto";
import type { Api } from "./api.js";
import { checkOptions } from "./arguments.js";
import type { EventData } from "./events.js";
import type { Project } from "./resource.js";
import type { Session } from "./session.js";

/** The providers that post their events to Arcade. */
export type IngressProvider = "slack" | "github";

/** What the provider posted, and how the emulator answered. */
export interface Callback {
  statusCode: number;
  /** `published`, or why it was not: `duplicate`, `other_target`, `unavailable` and so on. */
  outcome: string;
  body: string;
  headers: Record<string, string>;
}

/** Where a Slack message was written, and by whom. */
export interface MessageOptions {
  teamId?: string;
  channel?: string;
  user?: string;
}

/** Where a commit was pushed. */
export interface PushOptions {
  /** Its owner and its name, as in `example/app`. */
  repository?: string;
  ref?: string;
  repositoryId?: number;
  installationId?: number;
  organizationId?: number;
}

const PUSH_OPTIONS = ["repository", "ref", "repositoryId", "installationId", "organizationId"];

export const randomHex = (bytes: number) => randomBytes(bytes).toString("hex");

/** A provider's ingress. Its methods post signed callbacks, as Slack or GitHub would. */
export class Ingress {
  /** Where the provider posts. */
  readonly callbackUrl: string;
  /** The secret with which the provider signs. */
  readonly signingSecret: string;
  readonly #session: Session;
  readonly #api: Api;
  readonly #provider: IngressProvider;
  #lastMessageMicros = 0;

  /** @internal */
  constructor({ session, api }: Project, provider: IngressProvider, url: string, secret: string) {
    this.callbackUrl = url;
    this.signingSecret = secret.trim();
    this.#session = session;
    this.#api = api;
    this.#provider = provider;
  }

  /** Whether a callback has been verified with the current signing secret. */
  get verified(): Promise<boolean> {
    return this.#session.run("ingress.verified", async () => {
      const route = "GET $SCOPE/auth_providers/{provider_id}/ingress";
      const shown = await this.#api.call(route, { path: { provider_id: this.#provider } });
      return shown.current_secret_verified === true;
    });
  }

  /** Posts Slack's URL challenge, or GitHub's ping. */
  verify(): Promise<Callback> {
    return this.#session.change("ingress.verify()", () =>
      this.#provider === "slack"
        ? this.#post(JSON.stringify({ type: "url_verification", challenge: randomHex(16) }))
        : this.#post(JSON.stringify({ zen: "Keep it small.", hook_id: 1 }), githubHeaders("ping")),
    );
  }

  /** Posts a Slack message event. */
  sendMessage(text = "Hello", options: MessageOptions = {}): Promise<Callback> {
    return this.#session.change("ingress.sendMessage()", () => {
      this.#require("slack", "sendMessage", text);
      checkOptions(options, ["teamId", "channel", "user"]);
      const { teamId = "T0001", channel = "C0001", user = "U0001" } = options;
      // A message's `ts` is its id in the channel, so no two are the same.
      this.#lastMessageMicros = Math.max(this.#session.now * 1000, this.#lastMessageMicros + 1);
      const seconds = Math.floor(this.#lastMessageMicros / 1e6);
      const ts = `${seconds}.${String(this.#lastMessageMicros % 1e6).padStart(6, "0")}`;
      const body: EventData["slack.message.received"] = {
        type: "event_callback",
        team_id: teamId,
        api_app_id: "A0001",
        event: { type: "message", channel, user, text, ts, event_ts: ts, channel_type: "channel" },
        event_id: `Ev${randomHex(6).toUpperCase()}`,
        event_time: seconds,
      };
      return this.#post(JSON.stringify(body));
    });
  }

  /** Posts a GitHub push event with one commit. */
  push(message = "Update the README", options: PushOptions = {}): Promise<Callback> {
    return this.#session.change("ingress.push()", () => {
      this.#require("github", "push", message);
      checkOptions(options, PUSH_OPTIONS);
      const { repository = "example/app", ref = "refs/heads/main" } = options;
      const { repositoryId = 1, installationId = 1, organizationId = 1 } = options;
      const slash = repository.lastIndexOf("/");
      const [owner, name] = [repository.slice(0, Math.max(slash, 0)), repository.slice(slash + 1)];
      const author = { name: owner, email: "user@example.com" };
      const timestamp = new Date(this.#session.now).toISOString();
      const commit = { id: randomHex(20), message, timestamp, author };
      const body: EventData["github.push.received"] = {
        ref,
        before: randomHex(20),
        after: commit.id,
        created: false,
        deleted: false,
        forced: false,
        commits: [commit],
        head_commit: commit,
        repository: { id: repositoryId, name, full_name: repository },
        organization: { id: organizationId, login: owner },
        installation: { id: installationId },
        pusher: author,
        sender: { id: 1, login: owner },
      };
      return this.#post(JSON.stringify(body), githubHeaders("push"));
    });
  }

  /** Posts an earlier callback again, newly signed, as its provider would. */
  redeliver(callback: Callback): Promise<Callback> {
    return this.#session.change("ingress.redeliver()", () => {
      if (typeof callback?.body !== "string") {
        throw new TypeError("Expected the callback that an earlier post has returned");
      }
      return this.#post(callback.body, callback.headers);
    });
  }

  /** Removes the ingress, so that its callback URL takes nothing more. */
  remove(): Promise<void> {
    return this.#session.run("ingress.remove()", () =>
      this.#api.call("DELETE $SCOPE/auth_providers/{provider_id}/ingress", {
        path: { provider_id: this.#provider },
      }),
    );
  }

  #require(provider: IngressProvider, method: string, text: unknown): void {
    if (this.#provider !== provider) {
      throw new TypeError(
        `${method}() is for a ${provider} ingress, and this is ${this.#provider}'s`,
      );
    }
    if (typeof text !== "string")
      throw new TypeError(`Give ${method}() its text before its options`);
  }

  async #post(body: string, given: Record<string, string> = {}): Promise<Callback> {
    const headers = { ...given, "Content-Type": "application/json", ...this.#signature(body) };
    // The callback URL may name a public origin, and a test sends only to its own emulator.
    const url = new URL(new URL(this.callbackUrl).pathname, this.#api.variables.ARCADE_API_ORIGIN);
    const { status, answer } = await this.#api.exchange(url, { method: "POST", headers }, body);
    const said: { status?: string; name?: string } = JSON.parse(answer);
    return { statusCode: status, outcome: said.status ?? said.name ?? "challenge", body, headers };
  }

  #signature(body: string): Record<string, string> {
    const sign = (text: string) =>
      createHmac("sha256", this.signingSecret).update(text).digest("hex");
    if (this.#provider === "github") return { "X-Hub-Signature-256": `sha256=${sign(body)}` };
    const seconds = String(Math.floor(this.#session.now / 1000));
    return {
      "X-Slack-Request-Timestamp": seconds,
      "X-Slack-Signature": `v0=${sign(`v0:${seconds}:${body}`)}`,
    };
  }
}

function githubHeaders(event: string): Record<string, string> {
  return { "X-GitHub-Event": event, "X-GitHub-Delivery": randomUUID() };
}
