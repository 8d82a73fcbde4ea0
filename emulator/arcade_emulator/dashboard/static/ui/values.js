// How single values look.
import { relative, stamp } from "../lib/format.js";
import { pieces } from "../lib/json.js";
import { world } from "../lib/live.js";
import { html, useMemo } from "../lib/preact.js";

// Beyond this, an element for each token would make the page slow.
const MOST_COLOURED_PIECES = 20_000;
const PREVIEW_LENGTH = 160;
const PREVIEW_LEAD = 14;
const TONES = {
  good: ["succeeded", "enabled", "active", "healthy", "verified", "running"],
  waiting: ["pending", "starting", "held", "unverified", "late", "reduced", "never fired"],
  bad: ["dead", "expired", "unhealthy", "blocked", "failed", "rejected", "exited"],
};

export function Badge({ status, children }) {
  const tone = Object.keys(TONES).find((each) => TONES[each].includes(status)) ?? "neutral";
  return html`<span class="badge ${tone}">${children ?? status}</span>`;
}

export const Enabled = ({ enabled }) =>
  html`<${Badge} status=${enabled ? "enabled" : "disabled"} />`;

export const None = ({ children = "None" }) => html`<span class="muted">${children}</span>`;

export const Tags = ({ items }) =>
  items.length
    ? html`<span class="tags">${items.map((item) => html`<code>${item}</code>`)}</span>`
    : html`<${None} />`;

/** An instant in UTC, and how far it is from the emulator's clock. */
export function Time({ at, otherwise }) {
  const { now } = world.use();
  if (!at) return html`<${None}>${otherwise}<//>`;
  return html`
    <span class="time">
      <time datetime=${at} title=${at}>${stamp(at)}</time> <small>${relative(at, now)}</small>
    </span>`;
}

export function Json({ text, label }) {
  const content = useMemo(() => {
    const all = pieces(text);
    if (all.length > MOST_COLOURED_PIECES) return all.map(([, piece]) => piece).join("");
    return all.map(([kind, piece]) => (kind ? html`<span class=${kind}>${piece}</span>` : piece));
  }, [text]);
  return html`<${Text} label=${label}>${content}<//>`;
}

/** The start of the first field in which a JSON text differs from any of some others. */
function firstDifference(text, others) {
  let shared = text.length;
  for (const other of others) {
    let at = 0;
    while (at < shared && text[at] === other[at]) at++;
    shared = at;
  }
  if (shared === text.length || shared < PREVIEW_LEAD) return 0;
  return Math.max(text.lastIndexOf(',"', shared) + 1, shared - 2 * PREVIEW_LEAD);
}

/**
 * One line of a JSON text. It starts shortly before the last of the `words` that were searched
 * for, or else where it differs from the texts of its `peers`.
 */
export function Preview({ text, peers, words = [] }) {
  const lowered = words.length ? text.toLowerCase() : "";
  const found = Math.max(...words.map((word) => lowered.indexOf(word.toLowerCase())));
  const start = found < 0 ? firstDifference(text, peers) : Math.max(0, found - PREVIEW_LEAD);
  const shown = `${start ? "…" : ""}${text.slice(start, start + PREVIEW_LENGTH)}`;
  return html`<code class="preview">${shown}</code>`;
}

/** A row's name above its id, which tells rows apart that look the same. */
export const Named = ({ name, id }) => html`${name} <small class="id">${id}</small>`;

export const Text = ({ label, children }) =>
  html`<pre role="group" aria-label=${label} tabindex="0">${children}</pre>`;
