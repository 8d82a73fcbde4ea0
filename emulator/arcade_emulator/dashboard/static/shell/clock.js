// The time machine.
import { emulator } from "../lib/api.js";
import { count, number, relative, secondsBetween, stamp } from "../lib/format.js";
import { MAIN_WORLD } from "../lib/keys.js";
import { online, world } from "../lib/live.js";
import { html, useEffect, useState } from "../lib/preact.js";
import { move, moving, stopAdvancing, tellOfInterruption, towards } from "./advances.js";

const JUMPS = { "+1 minute": 60, "+1 hour": 3600, "+1 day": 86400 };
const TICK_MS = 200;
const LONGEST_GUESS_MS = 2000;
const OFFER_STOP_MS = 600;

const toNextAttempt = towards(
  async (asker) => (await emulator.as(asker).get("/world")).next_attempt_at,
);

/** Ticks between two readings of a running clock. */
function Reading({ ticking }) {
  const { now, readAt, settings } = world.use();
  const [, redraw] = useState();
  useEffect(() => {
    const timer = ticking && setInterval(() => redraw({}), TICK_MS);
    return () => clearInterval(timer);
  }, [ticking]);
  const since = ticking ? Math.min(performance.now() - readAt, LONGEST_GUESS_MS) : 0;
  const shown = new Date(Date.parse(now) + since * settings.speed).toISOString();
  return html`<time role="timer" datetime=${shown}>${stamp(shown)}</time>`;
}

function Stop() {
  const [offered, setOffered] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setOffered(true), OFFER_STOP_MS);
    return () => clearTimeout(timer);
  }, []);
  return offered && html`<button class="stop" onClick=${stopAdvancing}>Stop</button>`;
}

const deliveries = (amount) => count(amount, "delivery", "deliveries");

function outlook({ now, pending_deliveries, held_deliveries: held, next_attempt_at }) {
  if (!pending_deliveries) return "No delivery is pending";
  if (!next_attempt_at) return `${deliveries(held)} held by a disabled webhook`;
  const due = secondsBetween(now, next_attempt_at) > 0 ? relative(next_attempt_at, now) : "now";
  const pending = `${deliveries(pending_deliveries - held)} pending`;
  return `${pending}${held ? `, ${number(held)} held` : ""}, next attempt ${due}`;
}

export function Clock() {
  const state = world.use();
  const reachable = online.use();
  useEffect(() => tellOfInterruption(state.name), [state.name]);
  const askedHere = Boolean(moving.use()[state.name]);
  const advancing = reachable && (askedHere || state.advancing);
  const running = state.mode === "running";
  const waitsFor = running && reachable && !advancing && state.clock_waits_for;
  const speed = running && state.settings.speed !== 1 ? ` ×${state.settings.speed}` : "";
  let mode = state.mode + speed;
  if (!reachable) mode = "offline";
  else if (advancing) mode = "advancing";
  else if (waitsFor) mode = "waiting";
  const button = (label, plan, possible = true, title = null) => html`
    <button aria-disabled=${!possible} title=${title} onClick=${() => possible && move(plan)}>
      ${label}
    </button>`;
  return html`
    <section class="clock" aria-label="Clock" aria-busy=${advancing}>
      <div class="reading">
        <div>
          <${Reading} ticking=${running && reachable && !advancing && !waitsFor} />
          <span class="zone">UTC</span>
          <span class="mode">${mode}</span>
          ${advancing && html`<${Stop} />`}
        </div>
        <p>
          ${state.name !== MAIN_WORLD && html`<strong>${state.name}</strong> · `}${outlook(state)}
        </p>
        ${waitsFor && html`<p>It waits for ${waitsFor}.</p>`}
      </div>
      <div class="jumps" data-counts-clicks>
        ${Object.entries(JUMPS).map(([label, seconds]) =>
          button(label, () => ["/clock/advance", { seconds }]),
        )}
        ${button("To the next attempt", toNextAttempt, Boolean(state.next_attempt_at))}
        ${button(
          "Drain",
          () => ["/clock/drain", {}],
          state.pending_deliveries > 0 && !state.held_deliveries,
          state.held_deliveries
            ? "A disabled webhook holds deliveries. Enable or delete it first"
            : "Advance until every pending delivery has succeeded or is dead",
        )}
      </div>
    </section>`;
}
