// Fake timers for the runners that have none.
//
// An app starts its clean-up when it is imported, so `setTimeout` and `setInterval` are replaced
// early and for good. Outside a test they behave like real ones. The date is fake only during a
// test, so the library's `install`, which is all or nothing, does not fit.
import { AsyncResource } from "node:async_hooks";
import { promisify } from "node:util";
import { createClock } from "@sinonjs/fake-timers";
import { type FakeClock, installedClock, timersOf } from "./fake-clock.js";
import { realTime, type Ticker } from "./real-time.js";
import { fireTimersInRealTime } from "./standstill.js";

type Handle = NodeJS.Timeout;
type Callback = (...given: unknown[]) => unknown;

const clock = createClock(Date.now());
export const ownClock = clock as unknown as FakeClock;

const handles = new WeakMap<object, Handle>();
let ticker: Ticker | undefined;
let hasReplacedTimers = false;

/** Puts the timers that start from now on on our clock, unless the runner's are fake. */
export function replaceTimers(): void {
  if (hasReplacedTimers || installedClock()) return;
  hasReplacedTimers = true;
  const setTimeout = starter("setTimeout");
  const sleep = (ms: number, value: unknown) => new Promise((done) => setTimeout(done, ms, value));
  Object.assign(globalThis, {
    setTimeout: Object.assign(setTimeout, { [promisify.custom]: sleep }),
    setInterval: starter("setInterval"),
    clearTimeout: clearer(globalThis.clearTimeout),
    clearInterval: clearer(globalThis.clearInterval),
  });
  addAdvancesToMonotonicTime();
}

/** Makes `Date` show our clock, and returns the way to make it real again. */
export function replaceDate(): () => void {
  replaceTimers();
  const realDate = Date;
  clock.setSystemTime(realDate.now());
  // The library's `Date` is a subclass, whose dates are never strictly equal to real ones.
  const own = { clock, now: () => clock.now };
  const holderOf = (name: string | symbol) => (Object.hasOwn(own, name) ? own : realDate);
  globalThis.Date = new Proxy(realDate, {
    apply: () => new realDate(clock.now).toString(),
    construct: (_, given, kind) =>
      Reflect.construct(realDate, given.length ? given : [clock.now], kind),
    get: (_, name) => Reflect.get(holderOf(name), name),
    // A test may mock `Date.now`, and the real one must not keep that mock or ours.
    set: (_, name, value) => Reflect.set(holderOf(name), name, value),
    defineProperty: (_, name, how) => Reflect.defineProperty(holderOf(name), name, how),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(holderOf(name), name),
  });
  return () => {
    globalThis.Date = realDate;
  };
}

function starter(kind: "setTimeout" | "setInterval") {
  return (callback: Callback, delay?: number, ...given: unknown[]): Handle => {
    // As in Node, the shortest delay is 1 ms, and the callback keeps its async context.
    const ms = Math.max(Math.trunc(Number(delay)) || 1, 1);
    const fire = AsyncResource.bind(callback);
    const fake = clock[kind](() => fire.apply(handle, given), ms) as unknown as Handle;
    const id = Number(fake);
    const { refresh } = fake;
    const handle: Handle = Object.assign(fake, {
      // The runner may fake the timers later, and must not take this id for one of its own.
      [Symbol.toPrimitive]: () => -id,
      [Symbol.dispose]: () => ownClock.clearTimeout(id),
      close() {
        ownClock.clearTimeout(id);
        return handle;
      },
      refresh() {
        runInRealTime();
        return refresh.call(handle);
      },
    });
    handles.set(clock.timers?.get(id) as object, handle);
    runInRealTime();
    return handle;
  };
}

function clearer(clearRealTimer: (handle?: Handle) => void) {
  return (handle?: Handle): void => {
    if (Number(handle) < 0) ownClock.clearTimeout(-Number(handle));
    else clearRealTimer(handle);
  };
}

function runInRealTime(): void {
  ticker ??= realTime.tick(() => {
    fireTimersInRealTime(ownClock);
    const timers = timersOf(ownClock);
    ticker?.keepProcessAlive(timers.some((timer) => handles.get(timer)?.hasRef()));
    if (timers.length) return;
    ticker?.stop();
    ticker = undefined;
  });
  ticker.keepProcessAlive(true);
}

/** A cache may measure age by these clocks, which must never go back. */
function addAdvancesToMonotonicTime(): void {
  const advancedMs = () => clock.performance?.now() ?? 0;
  const realNow = performance.now.bind(performance);
  performance.now = () => realNow() + advancedMs();
  const realBigint = process.hrtime.bigint;
  const bigint = () => realBigint() + BigInt(Math.round(advancedMs())) * 1_000_000n;
  const hrtime = ([seconds, nanos]: [number, number] = [0, 0]): [number, number] => {
    const elapsed = bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
    return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
  };
  process.hrtime = Object.assign(hrtime, { bigint });
}
