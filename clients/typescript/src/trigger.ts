// A trigger, as a test handles it.
import type { ArcadeEvent } from "./events.js";
import { type FaultOptions, type Project, Switchable } from "./resource.js";

/** A trigger, which publishes what it sees through one account. All but `id` must be awaited. */
export class Trigger<Type extends string = string> extends Switchable {
  readonly #path: { trigger_id: string };

  /** @internal */
  constructor(project: Project, id: string) {
    super(project, "trigger", id);
    this.#path = { trigger_id: id };
  }

  /** Whether its account lets it work now. */
  get health(): Promise<"healthy" | "unhealthy"> {
    return this.session.read("trigger.health", async () => (await this.#read()).health);
  }

  /** Why it is unhealthy, or null. */
  get healthReason(): Promise<string | null> {
    return this.session.read(
      "trigger.healthReason",
      async () => (await this.#read()).health_reason,
    );
  }

  /** Why its provider's ingress lets nothing arrive, even if it is healthy; or null. */
  get blockedReason(): Promise<string | null> {
    return this.session.read(
      "trigger.blockedReason",
      async () => (await this.#read()).blocked_reason,
    );
  }

  /** The time of its last poll that worked, or null. */
  get lastPolledAt(): Promise<Date | null> {
    return this.session.read("trigger.lastPolledAt", async () => {
      const { last_polled_at } = await this.#read();
      return last_polled_at ? new Date(last_polled_at) : null;
    });
  }

  /** The retained events in its history, oldest first. */
  events(): Promise<ArcadeEvent<Type>[]> {
    return this.session.read("trigger.events()", async () => {
      const route = "GET $SCOPE/triggers/{trigger_id}/events";
      return (await this.api.list(route, { path: this.#path })) as ArcadeEvent<Type>[];
    });
  }

  /** Feeds a trigger of a declared type: at its next poll, or at once for a webhook type. */
  observe(data: object): Promise<void> {
    return this.session.change("trigger.observe()", async () => {
      const input = { path: this.#path, body: { data: data as ArcadeEvent["data"], wait: false } };
      await this.api.call("POST $CONTROL/triggers/{trigger_id}/observations", input);
    });
  }

  /** The next polls fail. What they would have found waits for one that works. */
  failPoll(options: FaultOptions = {}): Promise<void> {
    return this.inject("failPoll", "fail_poll", options);
  }

  #read() {
    return this.api.call("GET $CONTROL/triggers/{trigger_id}", { path: this.#path });
  }
}
