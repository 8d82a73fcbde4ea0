// Keeps fake timers on the emulator's clock.
import { realTime } from "./real-time.js";
import { Traffic } from "./traffic.js";

/** The clock of @sinonjs/fake-timers, which vitest and Jest use too. */
interface FakeClock {
  now: number;
  setTimeout(callback: () => void, ms: number): unknown;
  clearTimeout(timer: unknown): void;
  setSystemTime(now: number): void;
  tick(ms: number): void;
  next(): void;
  countTimers(): number;
}

/** A timer counts its milliseconds in 32 bits. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function installedClock(): FakeClock | undefined {
  return Reflect.get(Date, "clock");
}

export class FakeTime {
  readonly #traffic = new Traffic();
  readonly #stopTicking = realTime.tick((elapsedMs) => this.#runTimers(elapsedMs));
  readonly #onError: (error: unknown) => void;
  #target = Date.now();
  #dateToRestore: number | undefined;
  #jump = Promise.resolve();
  #isClosed = false;

  /** `onError` gets what the app's timers throw. */
  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  /**
   * Changes the date for this test only, without firing timers. Otherwise the date never goes
   * back, even between tests: a cron library would wait for a time that it has already seen.
   */
  setDate(date: number): void {
    this.#dateToRestore = Date.now();
    this.#target = date;
    installedClock()?.setSystemTime(date);
  }

  /** Callers for one instant share a jump, so copies that came at once still run at once. */
  moveTo(target: number): Promise<void> {
    if (target > this.#target) {
      this.#target = target;
      this.#jump = this.#jump.then(() => this.#jumpTo(target)).catch(this.#onError);
    }
    return this.#jump;
  }

  waitForReplies(): Promise<void> {
    return this.#traffic.waitForReplies();
  }

  close(): void {
    this.#isClosed = true;
    this.#stopTicking();
    this.#traffic.close();
    if (this.#dateToRestore !== undefined) installedClock()?.setSystemTime(this.#dateToRestore);
  }

  /** Fires one timer at a time, each at its own instant, and lets its work finish. */
  async #jumpTo(target: number): Promise<void> {
    const clock = installedClock();
    if (!clock) {
      throw new Error("The fake timers were removed during the test, so time cannot pass for it");
    }
    await this.waitForReplies();
    while (clock.now < target && !this.#isClosed) {
      // This timer keeps the step from passing the target.
      const limit = clock.setTimeout(() => {}, Math.min(target - clock.now, LONGEST_TIMER_MS));
      this.#catching(() => clock.next());
      clock.clearTimeout(limit);
      this.#catching(() => clock.tick(0));
      await this.waitForReplies();
    }
  }

  /** Timers also run in real time, or an app that sleeps would hang. The date stands still. */
  #runTimers(elapsedMs: number): void {
    const clock = installedClock();
    if (!clock) return;
    const date = clock.now;
    this.#catching(() => clock.tick(elapsedMs));
    clock.setSystemTime(date);
  }

  #catching(fireTimers: () => void): void {
    try {
      fireTimers();
    } catch (error) {
      this.#onError(error);
    }
  }
}
