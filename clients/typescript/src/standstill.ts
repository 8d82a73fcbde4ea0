// Keeps an app that sleeps from hanging while the clock stands still.
import { type FakeClock, type FakeTimer, isPending, timersOf } from "./fake-clock.js";
import { realTime } from "./real-time.js";

/** A timer's wait in real time. It begins again when the clock moves or the timer is refreshed. */
interface Wait {
  clockTime: number;
  order: number | undefined;
  endsAt: number;
}

const waits = new WeakMap<FakeTimer, Wait>();

/**
 * Fires the timers for whose whole delay the clock has stood still. The clock is not ticked, since
 * that would bring all other timers closer, by an amount that differs from run to run.
 */
export function fireTimersInRealTime(clock: FakeClock): void {
  const now = realTime.now();
  const due = timersOf(clock)
    .map((timer) => ({ timer, endsAt: waitOf(timer, clock, now).endsAt }))
    .filter(({ endsAt }) => endsAt <= now)
    .sort((a, b) => a.endsAt - b.endsAt);
  for (const { timer } of due) {
    if (!isPending(clock, timer)) continue;
    waits.delete(timer);
    if (timer.interval === undefined) clock.clearTimeout(timer.id);
    else waitOf(timer, clock, now);
    timer.func(...(timer.args ?? []));
  }
}

function waitOf(timer: FakeTimer, clock: FakeClock, now: number): Wait {
  const known = waits.get(timer);
  if (known?.clockTime === clock.now && known.order === timer.order) return known;
  const wait = { clockTime: clock.now, order: timer.order, endsAt: now + (timer.delay ?? 0) };
  waits.set(timer, wait);
  return wait;
}
