// A connected account, as a test handles it.
import { readFile } from "node:fs/promises";
import { inspect } from "node:util";
import type { Api } from "./api.js";
import { type Duration, isObject, toApiFields } from "./arguments.js";
import type { ExpiryReason } from "./events.js";
import type { Project } from "./resource.js";
import type { Schemas } from "./routes.js";
import type { Session } from "./session.js";

/** The fields of a mail, other than its subject. */
export interface MailOptions {
  sender?: string;
  /** By default that is the owner of the mailbox. */
  to?: string[];
  cc?: string[];
  bcc?: string[];
  body?: string;
  /** Mails with the same one are in one thread. A thread's id is that of its first mail. */
  threadId?: string;
}

/** A whole mail: the path or the bytes of an `.eml` file. */
export interface MailFile {
  eml: string | URL | Uint8Array;
}

/** A user's connection to an auth provider. Await all but `id`, `userId` and `providerId`. */
export class Account {
  readonly id: string;
  /** Whose it is. */
  readonly userId: string;
  /** Its provider, such as `google`. */
  readonly providerId: string;
  readonly #session: Session;
  readonly #api: Api;
  readonly #path: { connection_id: string };

  /** @internal */
  constructor({ session, api }: Project, { id, user_id, provider_id }: Schemas["Connection"]) {
    this.id = id;
    this.userId = user_id;
    this.providerId = provider_id;
    this.#session = session;
    this.#api = api;
    this.#path = { connection_id: id };
  }

  /** Whether it can be used now. */
  get status(): Promise<"active" | "expired"> {
    return this.#session.read("account.status", async () => (await this.#read()).connection_status);
  }

  /** The scopes that the user has granted. */
  get scopes(): Promise<string[]> {
    return this.#session.run("account.scopes", async () => (await this.#read()).scopes);
  }

  /** Expires it now, or when a token that lives for `after` runs out. */
  expire(options?: { after?: Duration }): Promise<void>;
  expire(reason: ExpiryReason, options?: { after?: Duration }): Promise<void>;
  expire(first?: ExpiryReason | object, second: object = {}) {
    return this.#session.change("account.expire()", async () => {
      const [reason, options] = isObject(first) ? [undefined, first] : [first, second];
      const body = {
        ...toApiFields(options, ["after"]),
        reason: reason as ExpiryReason,
        wait: false,
      };
      const route = "POST $CONTROL/connections/{connection_id}/expire";
      await this.#api.call(route, { path: this.#path, body });
    });
  }

  /** Goes through the OAuth flow again, for its former scopes or for these. */
  reconnect(scopes?: string[]): Promise<void> {
    return this.#session.change("account.reconnect()", async () => {
      const oauth2 = { scopes: scopes ?? (await this.#read()).scopes };
      const body = {
        user_id: this.userId,
        auth_requirement: { provider_id: this.providerId, oauth2 },
      };
      const flow = await this.#api.call("POST $SCOPE/auth/authorize", { body });
      if (flow.status !== "pending") return;
      await this.#api.call("POST $CONTROL/authorizations/{authorization_id}/approve", {
        path: { authorization_id: flow.id },
        body: { wait: false },
      });
    });
  }

  /** Puts a mail in the mailbox, and returns its id. A trigger finds it at its next poll. */
  receiveEmail(subject?: string, options?: MailOptions): Promise<string>;
  receiveEmail(options: MailOptions | MailFile): Promise<string>;
  receiveEmail(first?: string | object, second: object = {}) {
    const [api, path] = [this.#api, this.#path];
    return this.#session.run("account.receiveEmail()", async () => {
      const [subject, options] = isObject(first) ? [undefined, first] : [first as string, second];
      const given = toApiFields(options, ["sender", "to", "cc", "bcc", "body", "threadId", "eml"]);
      const { eml, sender, ...fields } = given;
      if (eml === undefined) {
        const input = { path, body: { ...fields, subject, from: sender as string } };
        return (await api.call("POST $CONTROL/connections/{connection_id}/gmail/messages", input))
          .id;
      }
      if (subject !== undefined || Object.keys(given).length > 1) {
        throw new TypeError("Give `eml` or the mail's fields, not both");
      }
      const input = { path, body: await readMailFile(eml) };
      return (await api.call("POST $CONTROL/connections/{connection_id}/gmail/eml", input)).id;
    });
  }

  /** Deletes the connection. Its triggers become unhealthy. */
  delete(): Promise<void> {
    return this.#session.change("account.delete()", () =>
      this.#api.call("DELETE $SCOPE/admin/user_connections/{connection_id}", { path: this.#path }),
    );
  }

  #read() {
    return this.#api.call("GET $CONTROL/connections/{connection_id}", { path: this.#path });
  }
}

async function readMailFile(eml: unknown): Promise<Uint8Array> {
  if (ArrayBuffer.isView(eml)) return eml as Uint8Array;
  if (typeof eml === "string" || eml instanceof URL) return readFile(eml);
  throw new TypeError(`\`eml\` must be a path or bytes, got ${inspect(eml)}`);
}

/** Refuses a promise of an account, whose missing id would mean "no account" to the emulator. */
export function requireAccount(account: Account): Account {
  if (account instanceof Account) return account;
  throw new TypeError(`Expected an account of arcade.connect(), got ${inspect(account, false, 0)}`);
}
