// Keeps the date and the timers of this process on the emulator's clock.
import type { Socket } from "node:net";
import type { Variables } from "./api.js";
import {
  type FakeClock,
  type FakeTimer,
  installedClock,
  jumpTo,
  timersOf,
  unaskedClocks,
} from "./fake-clock.js";
import { OutsideStores } from "./outside-stores.js";
import { ownClock, replaceDate } from "./own-timers.js";
import { realTime } from "./real-time.js";
import { fireTimersInRealTime } from "./standstill.js";
import { Stops } from "./stops.js";
import { Traffic } from "./traffic.js";

interface Options {
  variables: Variables;
  /** Whether the data of servers that we did not start may be lost. */
  throwaway: boolean;
  /** Whether the app waits for an answer that its own sockets do not show. */
  isWaiting: () => boolean;
  /** Gets what the app's timers throw, and the refusal of a connection. */
  onError: (error: unknown) => void;
}

/** A moved date stays on the runner's clock, or in a refused command that its client will resend. */
let hasDateOutlasted = false;
/** The last test's watch on connections then goes on until the next test begins. */
let lingering: Traffic | undefined;

export class FakeTime {
  readonly #onError: Options["onError"];
  readonly #traffic: Traffic;
  readonly #outside: OutsideStores;
  readonly #ticker = realTime.tick(() => this.#runInRealTime());
  readonly #isUnasked: boolean;
  #restoreDate: (() => void) | undefined;
  #target = Date.now();
  #jump = Promise.resolve();
  #stops: Stops | undefined;
  #isClosed = false;

  constructor({ variables, throwaway, isWaiting, onError }: Options) {
    const runners = installedClock();
    if (!runners) this.#restoreDate = replaceDate();
    // Whoever has faked the runner's timers has chosen to move the date.
    this.#isUnasked = runners !== undefined && unaskedClocks.has(runners);
    const hasConsent = throwaway || (runners !== undefined && !this.#isUnasked);
    this.#onError = onError;
    this.#outside = new OutsideStores(variables, !hasConsent, hasDateOutlasted);
    lingering?.close();
    lingering = undefined;
    this.#traffic = new Traffic(isWaiting, (socket) => this.#checkConnection(socket));
  }

  /** Sets the date without firing timers. They keep the time that they had left. */
  startAt(date: number): void {
    if (hasDateOutlasted) this.#outside.beforeDateMoves();
    this.#target = date;
    for (const clock of clocks()) clock.setSystemTime(date);
  }

  /**
   * Throws if the test may not start at a date of its own, and else undoes that date at its end.
   * No other date is undone, since a cron library would wait for a time that it has already seen.
   */
  prepareForStartTime(): void {
    this.#outside.beforeDateMoves();
    const [clock, date] = [installedClock(), Date.now()];
    if (clock !== ownClock) this.#restoreDate = () => clock?.setSystemTime(date);
  }

  /** Throws if the date may not move. Otherwise `nextStop` has answers until `endAdvance`. */
  beginAdvance(): void {
    this.#outside.beforeDateMoves();
    this.#stops = new Stops(this.#target);
  }

  endAdvance(): void {
    this.#stops = undefined;
  }

  get isAdvancing(): boolean {
    return this.#stops !== undefined;
  }

  /** The instant at which the advance has to wait for the app's timers, or Infinity. */
  nextStop(): number {
    return this.#stops?.next(clocks().flatMap(timersOf), this.#target) ?? Infinity;
  }

  noteDelivery(now: number): void {
    this.#stops?.noteDelivery(now);
  }

  /**
   * Fires the timers that are due by then, and lets their work finish. Callers for one instant
   * share a jump, so copies that came at once still run at once.
   */
  moveTo(target: number): Promise<void> {
    if (target > this.#target) {
      this.#target = target;
      this.#jump = this.#jump
        .then(() => this.#jumpTo(target))
        .catch((error) => {
          // The timers have not fired, so the advance would stop for them at each millisecond.
          this.endAdvance();
          this.#onError(error);
        });
    }
    return this.#jump;
  }

  waitForReplies(): Promise<void> {
    return this.#traffic.waitForReplies();
  }

  close(): void {
    this.#isClosed = true;
    this.#ticker.stop();
    this.#restoreDate?.();
    hasDateOutlasted ||= this.#isUnasked && this.#outside.hasDateMoved && !this.#restoreDate;
    if (hasDateOutlasted && this.#outside.mustBeAbsent) lingering = this.#traffic;
    else this.#traffic.close();
  }

  async #jumpTo(target: number): Promise<void> {
    await this.waitForReplies();
    if (this.#isClosed) return;
    if (!installedClock()) {
      throw new Error("The fake timers were removed during the test, so time cannot pass for it");
    }
    // Any client may have moved the emulator's clock, so `beginAdvance` is not enough.
    this.#outside.beforeDateMoves();
    const isDue = ({ callAt }: FakeTimer) => callAt <= target;
    this.#stops?.noteTicks(clocks().flatMap(timersOf).filter(isDue));
    for (const clock of clocks()) this.#catching(() => jumpTo(clock, target));
    await this.waitForReplies();
  }

  /** Our own timers do this by themselves, since they outlast the test. */
  #runInRealTime(): void {
    const clock = installedClock();
    if (clock && clock !== ownClock) this.#catching(() => fireTimersInRealTime(clock));
  }

  #checkConnection(socket: Socket): void {
    try {
      this.#outside.beforeUseOf(socket);
    } catch (error) {
      hasDateOutlasted = true;
      socket.destroy(error as Error);
      if (!this.#isClosed) this.#onError(error);
    }
  }

  #catching(fireTimers: () => void): void {
    try {
      fireTimers();
    } catch (error) {
      this.#onError(error);
    }
  }
}

/** Timers that began before the runner faked its own are on our clock. The date's clock is first. */
function clocks(): FakeClock[] {
  return [...new Set([installedClock() ?? ownClock, ownClock])];
}
