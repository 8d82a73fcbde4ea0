// Keeps what is on the screen up to date, by asking for it again.
import { isOutage, noAnswer } from "./api.js";
import { useLayoutEffect, useRef, useState } from "./preact.js";
import { store } from "./store.js";

export const INTERVAL_MS = 1000;
// After a slow round the pause grows, so that an open tab never keeps the emulator busy.
const PAUSE_PER_BUSY_MS = 4;
const LONGEST_PAUSE_MS = 5000;

const loaders = new Set();
const polledLoaders = new Set();
const underWay = new Set();
let paused = 0;

/** The world's summary with its clock, and when it was read. */
export const world = store(null);

/** Whether the emulator answers. */
export const online = store(true);

/** However short the outage, its end is then noticed, and its errors are taken off the screen. */
export function noteOutage(error) {
  if (isOutage(error)) online.set(false);
}

const run = (some) => Promise.all([...some].map((loader) => loader()));
export const refresh = () => run(loaders);

/** Makes a change while nothing is being read, or a view might ask for what was just deleted. */
export async function change(action) {
  paused++;
  try {
    // A suspended emulator would carry the change out later, when nobody expects it any more.
    if (!online.get()) throw noAnswer();
    await Promise.allSettled(underWay);
    return await action();
  } catch (error) {
    noteOutage(error);
    throw error;
  } finally {
    paused--;
    // By then the view that the change led to has taken the old one's place.
    setTimeout(refresh);
  }
}

/**
 * `{data, error}` of `load()`, now and from then on. A new `subject` is loaded at once, and until
 * then the data is `outdated`. What is not `polled` is read after each change, and by `reload`.
 */
export function useLive(load, subject, { polled = true } = {}) {
  const [state, setState] = useState({});
  const current = useRef();
  useLayoutEffect(() => {
    let asked = 0;
    let shown = 0;
    async function loader() {
      const number = ++asked;
      const loading = load();
      underWay.add(loading);
      const outcome = await loading.then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      underWay.delete(loading);
      if (!loaders.has(loader) || number < shown) return outcome;
      shown = number;
      // With no answer, what was last seen is still the best that is known.
      const keeps = (old) => isOutage(outcome.error) && old.subject === subject;
      setState((old) => ({ data: keeps(old) ? old.data : undefined, subject, ...outcome }));
      return outcome;
    }
    current.current = loader;
    loaders.add(loader);
    if (polled) polledLoaders.add(loader);
    loader();
    return () => [loaders, polledLoaders].forEach((all) => all.delete(loader));
  }, [subject]);
  return { ...state, outdated: state.subject !== subject, reload: () => current.current() };
}

async function poll() {
  const started = performance.now();
  if (!document.hidden && !paused) await run(polledLoaders);
  // Waiting for a suspended emulator has not kept it busy.
  const busy = online.get() ? performance.now() - started : 0;
  const pause = Math.min(busy * PAUSE_PER_BUSY_MS, LONGEST_PAUSE_MS);
  setTimeout(poll, Math.max(INTERVAL_MS, pause));
}

setTimeout(poll, INTERVAL_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
