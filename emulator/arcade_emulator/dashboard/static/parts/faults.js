// The faults that wait for a webhook, a schedule, a trigger or a tool.
import { control } from "../lib/api.js";
import { count, duration, number, stamp } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { parseDuration, readDuration } from "../lib/parse.js";
import { html, useState } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Action, Opens } from "../ui/actions.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Live } from "../ui/layout.js";
import { closeDialog } from "../ui/overlays.js";

const whole = (name, label, value, limits) => ({ name, label, value, type: "number", ...limits });
const span = (name, label, value, hint) => ({ name, label, value, hint, read: readDuration });

// The eighth attempt comes after 27 h 35 min 5 s, or two minutes later if each one times out.
const OUTAGE_HINT = "28 h outlasts all 8 attempts of a delivery that starts now.";

/** By section and kind: what a fault does, and then its own fields. */
const KINDS = {
  webhooks: {
    fail: [
      "The attempt fails with a status, without reaching the receiver.",
      whole("status", "Status", 503, { min: 300, max: 599 }),
    ],
    refuse: ["The connection is refused."],
    timeout: ["No answer comes. The wait passes on the emulator's clock."],
    lose_response: [
      "The receiver handles the attempt, but its answer is lost, so a retry follows.",
    ],
    duplicate: [
      "The receiver gets the same attempt more than once.",
      whole("copies", "Copies in all", 2, { min: 2, max: 100 }),
      {
        name: "at_once",
        label: "Sent",
        options: [
          ["false", "One after another"],
          ["true", "At once"],
        ],
      },
    ],
    delay: [
      "The attempt is held back, so that later events overtake it.",
      span("seconds", "By", "30 s", "Such as 90 s or 1 min 30 s."),
    ],
    skew: [
      "The signature is valid, but its timestamp is off.",
      whole("seconds", "Seconds ahead", -600, { hint: "A negative number is behind." }),
    ],
    tamper: [
      "The request is changed on its way. Only a signature check can tell.",
      { name: "part", label: "Part", options: plain(["body", "signature"]) },
    ],
  },
  schedules: {
    late: [
      "The event is published late, with its scheduled time.",
      span("seconds", "By", "30 s", "At most 60 s."),
    ],
  },
  triggers: { fail_poll: ["The poll fails. What it would have found waits for the next one."] },
  tools: {
    lose_response: ["The call takes effect, but its answer is lost."],
    fail: [
      "The call is answered with a status, and the tool does not run.",
      whole("status", "Status", 503, { min: 400, max: 599 }),
    ],
    return_error: [
      "The answer is a 200 that holds the tool's own error.",
      {
        name: "error",
        label: "Error",
        value: "UPSTREAM_RUNTIME_RATE_LIMIT",
        hint: "One of Arcade's kinds of error, or a message.",
        read: (name, text) => text.trim(),
      },
    ],
  },
};

/** A form gives text, where the API wants a number or a boolean. */
function typed(name, text) {
  if (text === "true" || text === "false") return text === "true";
  return Number.isFinite(Number(text)) && text.trim() ? Number(text) : text;
}

function FaultDialog({ section, id }) {
  const kinds = KINDS[section];
  const [kind, setKind] = useState(Object.keys(kinds)[0]);
  const [lasts, setLasts] = useState("times");
  const [about, ...fields] = kinds[kind];
  async function submit(values) {
    const body = [...fields, extent].map(({ name, read = typed }) => [
      name,
      read(name, values[name]),
    ]);
    await control.post(`/${section}/${id}/faults`, { kind, ...Object.fromEntries(body) });
    return `The fault \`${kind}\` is queued.`;
  }
  const extent =
    lasts === "times"
      ? whole("times", "Times", 1, {
          min: 1,
          hint: section === "webhooks" ? "8 failures make a delivery dead." : null,
        })
      : span("duration", "Duration", "1 h", section === "webhooks" ? OUTAGE_HINT : null);
  const draw = ({ read, ...field }) =>
    html`<${field.options ? Select : Field} key=${field.name} ...${field} />`;
  return html`
    <${FormDialog} title="Inject a fault" action="Inject" submit=${submit}>
      <${Select} label="Kind" name="kind" hint=${about} value=${kind} onChange=${setKind}
        options=${plain(Object.keys(kinds))} />
      ${fields.length > 0 && html`<div class="fields" key=${kind}>${fields.map(draw)}</div>`}
      <div class="fields">
        <${Select} label="Lasts" value=${lasts} onChange=${setLasts}
          options=${[
            ["times", "A number of times"],
            ["duration", "A span of time"],
          ]} />
        ${draw(extent)}
      </div>
    <//>`;
}

function errorInWords(text) {
  const { kind, message, retry_after_ms } = JSON.parse(text);
  const own = message.includes(kind) ? "" : ` “${message}”`;
  const retry = retry_after_ms ? `, to be retried after ${number(retry_after_ms)} ms` : "";
  return `with ${kind}${own}${retry}`;
}

const lateBy = ({ seconds }) => `by ${duration(parseDuration(seconds))}`;

/** By kind: a queued fault's own settings in words. */
const SETTINGS = {
  fail: ({ status }) => `with status ${status}`,
  duplicate: ({ copies, at_once }) => `${copies} copies, ${at_once ? "at once" : "in turn"}`,
  delay: lateBy,
  late: lateBy,
  skew: ({ seconds }) => `${duration(Math.abs(seconds))} ${seconds < 0 ? "behind" : "ahead"}`,
  tamper: ({ part }) => `with the ${part}`,
  return_error: ({ error }) => errorInWords(error),
};

const extentOf = ({ times_left, until }) =>
  until ? `until ${stamp(until)}` : `${count(times_left, "time")} left`;

const Fault = ({ fault }) =>
  html`<span><code>${fault.kind}</code> ${SETTINGS[fault.kind]?.(fault)}</span>`;

const QueuedFault = (queued) =>
  html`<li><${Fault} fault=${queued.fault} /><span class="muted">${extentOf(queued)}</span></li>`;

/** Tells, away from a webhook's own page, that its next attempt will meet a fault. */
export function FaultNotice({ webhook }) {
  const { data } = useLive(() => control.all(`/webhooks/${webhook.id}/faults`), webhook.id);
  const next = data?.at(-1);
  if (!next) return null;
  return html`
    <p class="notice">
      A fault is still on for this webhook: <${Fault} fault=${next.fault} />, ${extentOf(next)}.
      ${" "}<a href=${link(`webhooks/${webhook.id}`)} onClick=${closeDialog}>See its faults</a>
    </p>`;
}

export function Faults({ section, id }) {
  const path = `/${section}/${id}/faults`;
  const draw = (newestFirst) => {
    const actions = html`
      ${newestFirst.length > 0 && html`<${Action} run=${() => control.delete(path)}>Clear<//>`}
      <${Opens} dialog=${FaultDialog} section=${section} id=${id}>Inject a fault<//>`;
    return html`
      <${Card} title="Faults" actions=${actions}>
        ${
          newestFirst.length
            ? html`<ol class="faults">${newestFirst.toReversed().map(QueuedFault)}</ol>`
            : html`<p class="body muted">None is queued. Inject one to rehearse a failure.</p>`
        }
      <//>`;
  };
  return html`<${Live} load=${() => control.all(path)}>${draw}<//>`;
}
