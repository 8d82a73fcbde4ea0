// A subscription, as a test handles it.
import { ArcadeError } from "./api.js";
import type { ArcadeEvent } from "./arcade.js";
import { type Duration, toApiFields } from "./arguments.js";
import { type AssertArguments, findDelivery, readWanted } from "./assertions.js";
import type { Schemas } from "./routes.js";
import type { Session } from "./session.js";
import { inOrder } from "./timeline.js";

/** One event on its way to one subscription. Its `id` is the `webhook-id` of every attempt. */
export type Delivery = Schemas["DeliveryTrace"] & Pick<ArcadeEvent, "data">;

/** A fault lasts for a number of attempts, which is 1 unless told, or for a duration. */
export interface FaultOptions {
  times?: number;
  duration?: Duration;
}

type FaultKind = Schemas[
  | "Fail"
  | "Refuse"
  | "Timeout"
  | "LoseResponse"
  | "Duplicate"
  | "Delay"
  | "Skew"
  | "Tamper"]["kind"];

/**
 * A subscription: its deliveries, the operations on it, its faults, and assertions. All but `id`
 * must be awaited. Faults apply in the order in which they were given.
 */
export class Hook {
  readonly id: string;
  readonly #session: Session;
  readonly #path: { webhook_id: string };

  /** @internal */
  constructor(session: Session, id: string) {
    this.id = id;
    this.#session = session;
    this.#path = { webhook_id: id };
  }

  /** The secret that signs its deliveries now. */
  get secret(): Promise<string> {
    return this.#session.run("hook.secret", async () => {
      const route = "GET $CONTROL/webhooks/{webhook_id}/secret";
      return (await this.#session.api.call(route, { path: this.#path })).secret;
    });
  }

  /** Where its deliveries go. */
  get url(): Promise<string> {
    return this.#session.run("hook.url", async () => (await this.#read()).url);
  }

  /** The types of event that it gets. */
  get eventTypes(): Promise<string[]> {
    return this.#session.run("hook.eventTypes", async () => (await this.#read()).event_types);
  }

  /** Whether it is enabled now. */
  get enabled(): Promise<boolean> {
    return this.#session.run("hook.enabled", async () => (await this.#read()).enabled);
  }

  /** What was sent, in order. */
  get requests(): Promise<Schemas["SentRequest"][]> {
    return this.#session.read("hook.requests", async () =>
      inOrder(await this.#deliveries()).flatMap(({ attempt }) => attempt.request ?? []),
    );
  }

  /** Its deliveries, oldest first. */
  deliveries(): Promise<Delivery[]> {
    return this.#session.read("hook.deliveries()", () => this.#deliveries());
  }

  /** Requeues one dead delivery, and returns after its attempt. */
  retry(delivery: Delivery | string): Promise<void> {
    return this.#session.change("hook.retry()", async () => {
      const delivery_id = typeof delivery === "string" ? delivery : delivery.id;
      const route = "POST $SCOPE/webhooks/{webhook_id}/deliveries/{delivery_id}/retry";
      await this.#session.api.call(route, { path: { ...this.#path, delivery_id } });
    });
  }

  /**
   * Repeats the delivery of an event, given itself or its id, and returns after the attempt. The
   * delivery must have succeeded. It keeps its `webhook-id`, and is newly signed.
   */
  sendAgain(event: ArcadeEvent | string): Promise<void> {
    return this.#session.change("hook.sendAgain()", async () => {
      const body = { event_id: typeof event === "string" ? event : event.id, wait: false };
      const route = "POST $CONTROL/webhooks/{webhook_id}/send_again";
      await this.#session.api.call(route, { path: this.#path, body });
    });
  }

  /** Requeues the dead deliveries from a time on, and returns their number. */
  recover(since: Date | string): Promise<number> {
    return this.#sendSince("hook.recover()", "recover_deliveries", since);
  }

  /** Delivers the events that it missed from a time on, and returns their number. */
  replay(since: Date | string): Promise<number> {
    return this.#sendSince("hook.replay()", "replay_missing", since);
  }

  /** Enables it, and returns after the attempts that were held back. */
  enable(): Promise<void> {
    return this.#setEnabled("hook.enable()", true);
  }

  /** Disables it. It then holds its pending deliveries, and gets no new ones. */
  disable(): Promise<void> {
    return this.#setEnabled("hook.disable()", false);
  }

  /** Deletes it. Its pending deliveries are canceled. */
  delete(): Promise<void> {
    return this.#session.change("hook.delete()", () =>
      this.#session.api.call("DELETE $SCOPE/webhooks/{webhook_id}", { path: this.#path }),
    );
  }

  /** Returns the new secret. The old one also signs until the grace period ends. */
  rotateSecret(secret?: string): Promise<string> {
    const [{ api }, path] = [this.#session, this.#path];
    return this.#session.run("hook.rotateSecret()", async () => {
      const rotated = await api.call("POST $SCOPE/webhooks/{webhook_id}/rotate_secret", { path });
      if (secret === undefined) return rotated.secret;
      await api.call("PUT $CONTROL/webhooks/{webhook_id}/secret", { path, body: { secret } });
      return secret;
    });
  }

  /** Attempts get a status, 503 unless told, without reaching the receiver. */
  fail(options: FaultOptions & { status?: number } = {}): Promise<void> {
    return this.#inject("hook.fail()", "fail", options, ["status"]);
  }

  /** The connection is refused. */
  refuse(options: FaultOptions = {}): Promise<void> {
    return this.#inject("hook.refuse()", "refuse", options);
  }

  /** Attempts get no answer. The wait passes on the virtual clock. */
  timeout(options: FaultOptions = {}): Promise<void> {
    return this.#inject("hook.timeout()", "timeout", options);
  }

  /** The receiver handles the attempt, but its answer is lost, so a retry follows. */
  loseResponse(options: FaultOptions = {}): Promise<void> {
    return this.#inject("hook.loseResponse()", "lose_response", options);
  }

  /** An attempt arrives as several requests, 2 unless told, in turn or at once. */
  duplicate(options: FaultOptions & { copies?: number; atOnce?: boolean } = {}): Promise<void> {
    return this.#inject("hook.duplicate()", "duplicate", options, ["copies", "atOnce"]);
  }

  /** An attempt is held back, so that later events overtake it. */
  delay(options: FaultOptions & { seconds: Duration }): Promise<void> {
    return this.#inject("hook.delay()", "delay", options, ["seconds"]);
  }

  /** `webhook-timestamp` is ahead (positive) or behind (negative), and validly signed. */
  skew(options: FaultOptions & { seconds: number }): Promise<void> {
    return this.#inject("hook.skew()", "skew", options, ["seconds"]);
  }

  /** The body, or else the signature, is changed on the way, so that the two no longer agree. */
  tamper(options: FaultOptions & Pick<Schemas["Tamper"], "part"> = {}): Promise<void> {
    return this.#inject("hook.tamper()", "tamper", options, ["part"]);
  }

  /** Drops the faults that are queued for it. */
  clearFaults(): Promise<void> {
    return this.#session.run("hook.clearFaults()", () =>
      this.#session.api.call("DELETE $CONTROL/webhooks/{webhook_id}/faults", { path: this.#path }),
    );
  }

  /** Returns a succeeded delivery of an event or event type, or fails with the nearest miss. */
  assertDelivered(...wanted: AssertArguments): Promise<Delivery> {
    return this.#assert("hook.assertDelivered()", "succeeded", wanted);
  }

  /** Returns a matching delivery that has used up its attempts, or fails. */
  assertDead(...wanted: AssertArguments): Promise<Delivery> {
    return this.#assert("hook.assertDead()", "dead", wanted);
  }

  /** Returns a matching delivery that is still to be tried, or fails. */
  assertPending(...wanted: AssertArguments): Promise<Delivery> {
    return this.#assert("hook.assertPending()", "pending", wanted);
  }

  #assert(name: string, status: Delivery["status"], given: AssertArguments): Promise<Delivery> {
    return this.#session.read(name, async () =>
      findDelivery(readWanted(status, given), await this.#deliveries()),
    );
  }

  #inject(name: string, kind: FaultKind, options: object, own: string[] = []): Promise<void> {
    return this.#session.run(name, async () => {
      const fields = toApiFields(options, ["times", "duration", ...own]);
      // The emulator checks the values of the fields.
      const input = { path: this.#path, body: { ...fields, kind } as Schemas["Fail"] };
      await this.#session.api.call("POST $CONTROL/webhooks/{webhook_id}/faults", input);
    });
  }

  #sendSince(name: string, action: "recover_deliveries" | "replay_missing", since: Date | string) {
    return this.#session.change(name, async () => {
      const body = { since: typeof since === "string" ? since : since.toISOString() };
      const route = `POST $SCOPE/webhooks/{webhook_id}/${action}` as const;
      return (await this.#session.api.call(route, { path: this.#path, body })).count;
    });
  }

  #setEnabled(name: string, enabled: boolean): Promise<void> {
    return this.#session.change(name, async () => {
      const input = { path: this.#path, body: { enabled } };
      await this.#session.api.call("PATCH $SCOPE/webhooks/{webhook_id}", input);
    });
  }

  #read(): Promise<Schemas["Webhook"]> {
    return this.#session.api.call("GET $SCOPE/webhooks/{webhook_id}", { path: this.#path });
  }

  async #deliveries(): Promise<Delivery[]> {
    const { api } = this.#session;
    const traces = await api
      .list("GET $CONTROL/webhooks/{webhook_id}/deliveries", { path: this.#path })
      .catch(async (error: unknown) => {
        if (!(error instanceof ArcadeError && error.status === 404)) throw error;
        // A deleted subscription's deliveries stay in their events' traces.
        const all = (await api.list("GET $CONTROL/events")).flatMap((event) => event.deliveries);
        return all.filter((delivery) => delivery.webhook_id === this.id);
      });
    return traces.map((trace) => ({ ...trace, data: JSON.parse(trace.body).data }));
  }
}
