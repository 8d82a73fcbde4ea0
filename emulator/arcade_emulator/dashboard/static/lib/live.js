// Keeps what is on the screen up to date, by asking for it again.
import { useLayoutEffect, useState } from "./preact.js";
import { store } from "./store.js";

const INTERVAL_MS = 1000;
// After a slow round the pause grows, so that an open tab never keeps the emulator busy.
const PAUSE_PER_BUSY_MS = 4;

const loaders = new Set();
const underWay = new Set();
let paused = 0;

/** The world's summary with its clock, and when it was read. */
export const world = store(null);

export const refresh = () => Promise.all([...loaders].map((loader) => loader()));

/** Makes a change while nothing is being read, or a view might ask for what was just deleted. */
export async function change(action) {
  paused++;
  try {
    await Promise.allSettled(underWay);
    return await action();
  } finally {
    paused--;
    // By then the view that the change led to has taken the old one's place.
    setTimeout(refresh);
  }
}

/** `{data, error}` of `load()`, now and from then on. A new `subject` starts over. */
export function useLive(load, subject) {
  const [state, setState] = useState({});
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
      if (!loaders.has(loader) || number < shown) return;
      shown = number;
      // With no answer, what was last seen is still the best that is known.
      setState((old) => (outcome.error?.status === 0 ? { ...old, ...outcome } : outcome));
    }
    loaders.add(loader);
    loader();
    return () => loaders.delete(loader);
  }, [subject]);
  return state;
}

async function poll() {
  const started = performance.now();
  if (!document.hidden && !paused) await refresh();
  setTimeout(poll, Math.max(INTERVAL_MS, (performance.now() - started) * PAUSE_PER_BUSY_MS));
}

setTimeout(poll, INTERVAL_MS);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
