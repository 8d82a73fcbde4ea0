// Chooses the instants at which one advance stops for the app's timers.
//
// Each stop costs real time, and a poll of one second ticks 99,305 times in a day's retries. So a
// short timer that has had its share of stops waits for a round time, and then ticks once.
import type { FakeTimer } from "./fake-clock.js";

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** The manual states this number. */
const PUNCTUAL_TICKS = 100;
/** Longest first. A job that polls for its own time of day finds it at these. */
const ROUND_TIMES = [
  24 * HOUR,
  6 * HOUR,
  HOUR,
  15 * MINUTE,
  5 * MINUTE,
  MINUTE,
  15 * SECOND,
  SECOND,
];
/** A tick is late by at most this part of the time since the app was last given work. */
const MOST_LATENESS = 1 / 4;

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
    const mostLateness = (now - this.#lastWorkAt) * MOST_LATENESS;
    const round = ROUND_TIMES.find((each) => each <= mostLateness) ?? SECOND;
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
