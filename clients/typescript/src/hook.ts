// A subscription, as a test handles it.
import { ArcadeError } from "./api.js";
import type { Duration } from "./arguments.js";
import { type AssertArguments, findDelivery, readWanted } from "./assertions.js";
import type { ArcadeEvent, DataOf, EventType } from "./events.js";
import { type FaultOptions, type Project, Switchable } from "./resource.js";
import type { Schemas } from "./routes.js";
import { inOrder } from "./timeline.js";

/** One event on its way to one subscription. Its `id` is the `webhook-id` of every attempt. */
export type Delivery<Type extends string = string> = Schemas["DeliveryTrace"] & {
  data: DataOf<Type>;
};

/**
 * A subscription: its deliveries, the operations on it, its faults, and assertions. All but `id`
 * must be awaited. Faults apply in the order in which they were given.
 */
export class Hook extends Switchable {
  readonly #path: { webhook_id: string };

  /** @internal */
  constructor(project: Project, id: string) {
    super(project, "hook", id);
    this.#path = { webhook_id: id };
  }

  /** The secret that signs its deliveries now. */
  get secret(): Promise<string> {
    return this.session.run("hook.secret", async () => {
      const route = "GET $CONTROL/webhooks/{webhook_id}/secret";
      return (await this.api.call(route, { path: this.#path })).secret;
    });
  }

  /** Where its deliveries go. */
  get url(): Promise<string> {
    return this.session.run("hook.url", async () => (await this.#read()).url);
  }

  /** The types of event that it gets. */
  get eventTypes(): Promise<string[]> {
    return this.session.run("hook.eventTypes", async () => (await this.#read()).event_types);
  }

  /** What was sent, in order. */
  get requests(): Promise<Schemas["SentRequest"][]> {
    return this.session.read("hook.requests", async () =>
      inOrder(await this.#deliveries()).flatMap(({ attempt }) => attempt.request ?? []),
    );
  }

  /** Its deliveries, oldest first. */
  deliveries(): Promise<Delivery[]> {
    return this.session.read("hook.deliveries()", () => this.#deliveries());
  }

  /** Requeues one dead delivery, and returns after its attempt. */
  retry(delivery: Delivery | string): Promise<void> {
    return this.session.change("hook.retry()", async () => {
      const delivery_id = typeof delivery === "string" ? delivery : delivery.id;
      const route = "POST $SCOPE/webhooks/{webhook_id}/deliveries/{delivery_id}/retry";
      await this.api.call(route, { path: { ...this.#path, delivery_id } });
    });
  }

  /**
   * Repeats the delivery of an event, given itself or its id, and returns after the attempt. The
   * delivery must have succeeded. It keeps its `webhook-id`, and is newly signed.
   */
  sendAgain(event: ArcadeEvent | string): Promise<void> {
    return this.session.change("hook.sendAgain()", async () => {
      const body = { event_id: typeof event === "string" ? event : event.id, wait: false };
      const route = "POST $CONTROL/webhooks/{webhook_id}/send_again";
      await this.api.call(route, { path: this.#path, body });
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

  /** Returns the new secret. The old one also signs until the grace period ends. */
  rotateSecret(secret?: string): Promise<string> {
    const [api, path] = [this.api, this.#path];
    return this.session.run("hook.rotateSecret()", async () => {
      const rotated = await api.call("POST $SCOPE/webhooks/{webhook_id}/rotate_secret", { path });
      if (secret === undefined) return rotated.secret;
      await api.call("PUT $CONTROL/webhooks/{webhook_id}/secret", { path, body: { secret } });
      return secret;
    });
  }

  /** Attempts get a status, 503 unless told, without reaching the receiver. */
  fail(options: FaultOptions & { status?: number } = {}): Promise<void> {
    return this.inject("fail", "fail", options, ["status"]);
  }

  /** The connection is refused. */
  refuse(options: FaultOptions = {}): Promise<void> {
    return this.inject("refuse", "refuse", options);
  }

  /** Attempts get no answer. The wait passes on the virtual clock. */
  timeout(options: FaultOptions = {}): Promise<void> {
    return this.inject("timeout", "timeout", options);
  }

  /** The receiver handles the attempt, but its answer is lost, so a retry follows. */
  loseResponse(options: FaultOptions = {}): Promise<void> {
    return this.inject("loseResponse", "lose_response", options);
  }

  /** An attempt arrives as several requests, 2 unless told, in turn or at once. */
  duplicate(options: FaultOptions & { copies?: number; atOnce?: boolean } = {}): Promise<void> {
    return this.inject("duplicate", "duplicate", options, ["copies", "atOnce"]);
  }

  /** An attempt is held back, so that later events overtake it. */
  delay(options: FaultOptions & { seconds: Duration }): Promise<void> {
    return this.inject("delay", "delay", options, ["seconds"]);
  }

  /** `webhook-timestamp` is ahead (positive) or behind (negative), and validly signed. */
  skew(options: FaultOptions & { seconds: number }): Promise<void> {
    return this.inject("skew", "skew", options, ["seconds"]);
  }

  /** The body, or else the signature, is changed on the way, so that the two no longer agree. */
  tamper(options: FaultOptions & Pick<Schemas["Tamper"], "part"> = {}): Promise<void> {
    return this.inject("tamper", "tamper", options, ["part"]);
  }

  /** Returns a succeeded delivery of an event or event type, or fails with the nearest miss. */
  assertDelivered<Type extends EventType = string>(
    ...wanted: AssertArguments<Type>
  ): Promise<Delivery<Type>> {
    return this.#assert("hook.assertDelivered()", "succeeded", wanted);
  }

  /** Returns a matching delivery that has used up its attempts, or fails. */
  assertDead<Type extends EventType = string>(
    ...wanted: AssertArguments<Type>
  ): Promise<Delivery<Type>> {
    return this.#assert("hook.assertDead()", "dead", wanted);
  }

  /** Returns a matching delivery that is still to be tried, or fails. */
  assertPending<Type extends EventType = string>(
    ...wanted: AssertArguments<Type>
  ): Promise<Delivery<Type>> {
    return this.#assert("hook.assertPending()", "pending", wanted);
  }

  #assert<Type extends string>(
    name: string,
    status: Delivery["status"],
    given: AssertArguments<Type>,
  ) {
    return this.session.read(name, async () => {
      const wanted = readWanted(status, given as AssertArguments);
      return findDelivery(wanted, await this.#deliveries()) as Delivery<Type>;
    });
  }

  #sendSince(name: string, action: "recover_deliveries" | "replay_missing", since: Date | string) {
    return this.session.change(name, async () => {
      const body = { since: typeof since === "string" ? since : since.toISOString() };
      const route = `POST $SCOPE/webhooks/{webhook_id}/${action}` as const;
      return (await this.api.call(route, { path: this.#path, body })).count;
    });
  }

  #read(): Promise<Schemas["Webhook"]> {
    return this.api.call("GET $SCOPE/webhooks/{webhook_id}", { path: this.#path });
  }

  async #deliveries(): Promise<Delivery[]> {
    const { api } = this;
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
