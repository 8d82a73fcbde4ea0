// What we use of a clock of @sinonjs/fake-timers. vitest and Jest each carry a version of it.

export interface FakeTimer {
  id: number;
  callAt: number;
  delay?: number;
  interval?: number;
  /** It rises when the timer is refreshed. Older versions lack it. */
  order?: number;
  func(...given: unknown[]): unknown;
  args?: unknown[];
}

export interface FakeClock {
  now: number;
  timers?: Map<number, FakeTimer> | Record<number, FakeTimer>;
  clearTimeout(id: number): void;
  setSystemTime(now: number): void;
  tick(ms: number): void;
  jump(ms: number): void;
  countTimers(): number;
}

/** The clock that `Date` shows, if that is fake. */
export function installedClock(): FakeClock | undefined {
  return Reflect.get(Date, "clock");
}

/** The runner's clocks that we have installed, so that the user has not chosen to move the date. */
export const unaskedClocks = new WeakSet<FakeClock>();

export function timersOf({ timers = {} }: FakeClock): FakeTimer[] {
  return Symbol.iterator in timers ? [...timers.values()] : Object.values(timers);
}

export function isPending({ timers = {} }: FakeClock, { id }: FakeTimer): boolean {
  return Symbol.iterator in timers ? timers.has(id) : id in timers;
}

/** Moves at once, and fires each timer that it passes only once. */
export function jumpTo(clock: FakeClock, target: number): void {
  const ms = Math.max(target - clock.now, 0);
  // In vitest's version, `jump` throws if the clock has never had a timer.
  if (clock.countTimers()) clock.jump(ms);
  else clock.tick(ms);
}
