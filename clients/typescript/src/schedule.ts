// A schedule, as a test handles it.
import type { Duration } from "./arguments.js";
import type { ArcadeEvent } from "./events.js";
import { type FaultOptions, type Project, Switchable } from "./resource.js";

/** A schedule, which publishes an event at each fire. All but `id` must be awaited. */
export class Schedule extends Switchable {
  /** @internal */
  constructor(project: Project, id: string) {
    super(project, "schedule", id);
  }

  /** Its name. */
  get name(): Promise<string> {
    return this.session.run("schedule.name", async () => (await this.#read()).name);
  }

  /** The type of the events that it publishes. */
  get eventType(): Promise<string> {
    return this.session.run("schedule.eventType", async () => (await this.#read()).event_type);
  }

  /** When it fires next, or null if it is disabled or has finished. */
  get nextFireAt(): Promise<Date | null> {
    return this.session.read("schedule.nextFireAt", async () => {
      const { next_fire_at } = await this.#read();
      return next_fire_at ? new Date(next_fire_at) : null;
    });
  }

  /** The retained events that it published, oldest first. */
  events(): Promise<ArcadeEvent[]> {
    return this.session.read("schedule.events()", () =>
      this.api.list("GET $SCOPE/events", { query: { source_id: this.id } }),
    );
  }

  /** The next fires are published up to 60 seconds late. */
  late(seconds: Duration, options: FaultOptions = {}): Promise<void> {
    return this.inject("late", "late", options, [], { seconds });
  }

  #read() {
    return this.api.call("GET $SCOPE/schedules/{schedule_id}", { path: { schedule_id: this.id } });
  }
}
