// Chooses the instants at which one advance stops for the app's timers.
//
// Each stop costs real time, and a poll of one second ticks 99,305 times in a day's retries. So a
// short timer that has had its share of stops waits for a round time, and then ticks once.
import type { FakeTimer } from "./fake-clock.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];

/** The manual states this number. */
const PUNCTUAL_TICKS = 100;
/**
 * The round times that apply once the app has had no new work for so long. Each is a quarter of
 * that at most. Whole hours last for a week, since a cron library that polls has its jobs at those.
 */
const ROUND_TIMES = [
  { after: 48 * DAY, every: DAY },
  { after: 8 * DAY, every: 6 * HOUR },
  { after: 4 * HOUR, every: HOUR },
  { after: HOUR, every: 15 * MINUTE },
  { after: 20 * MINUTE, every: 5 * MINUTE },
  { after: 4 * MINUTE, every: MINUTE },
  { after: MINUTE, every: 15 * SECOND },
];

export class Stops {
  readonly #ticks = new Map<number, number>();
  #lastWorkAt: number;

  constructor(now: number) {
    this.#lastWorkAt = now;
  }

  /** What a delivery leaves to a poll is found soon after it. */
  noteDelivery(now: number): void {
    this.#lastWorkAt = now;
  }

  noteTicks(timers: FakeTimer[]): void {
    for (const length of new Set(timers.map(roughLength))) {
      this.#ticks.set(length, (this.#ticks.get(length) ?? 0) + 1);
    }
  }

  /** The next instant to stop at, or Infinity. */
  next(timers: FakeTimer[], now: number): number {
    const round = ROUND_TIMES.find(({ after }) => now - this.#lastWorkAt >= after)?.every ?? SECOND;
    return timers.reduce((earliest, timer) => {
      const due = Math.max(timer.callAt, now + 1);
      return Math.min(earliest, this.#isPunctual(timer) ? due : Math.ceil(due / round) * round);
    }, Infinity);
  }

  #isPunctual(timer: FakeTimer): boolean {
    const ticks = this.#ticks.get(roughLength(timer)) ?? 0;
    return ticks < PUNCTUAL_TICKS || (timer.delay ?? 0) >= HOUR;
  }
}

/** A loop starts a new timer for each tick, often with jitter, so only the length tells it. */
function roughLength({ delay }: FakeTimer): number {
  return Math.floor(Math.log2(delay || 1));
}
