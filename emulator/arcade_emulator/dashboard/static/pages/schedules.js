import { arcade } from "../lib/api.js";
import { duration, stamp } from "../lib/format.js";
import { Verbatim } from "../lib/json.js";
import { html, useState } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { EventTypeField, fromNow, JsonField, TimeField } from "../parts/fields.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog, Select } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, Enabled, Tags, Time } from "../ui/values.js";

const RULES = [
  ["interval_seconds", "At an interval"],
  ["cron", "By a cron rule"],
  ["run_at", "Once"],
];

export function Rule({ schedule: { interval_seconds, cron, timezone, run_at } }) {
  if (cron) return html`<span><code class="whole">${cron}</code> ${timezone}</span>`;
  return run_at ? `Once, at ${stamp(run_at)}` : `Every ${duration(interval_seconds)}`;
}

export const ScheduleStatus = ({ schedule: { enabled, next_fire_at } }) =>
  enabled && !next_fire_at
    ? html`<${Badge} status="finished" />`
    : html`<${Enabled} enabled=${enabled} />`;

function RuleFields({ rule, schedule }) {
  if (rule === "run_at") {
    return html`<${TimeField} label="Time" name="run_at"
      value=${schedule?.run_at ?? fromNow(3600)} />`;
  }
  if (rule === "interval_seconds") {
    return html`<${Field} label="Interval in seconds" name="interval_seconds" type="number" min="1"
      value=${schedule?.interval_seconds ?? 60} hint="It first fires one interval from now." />`;
  }
  return html`
    <div class="fields">
      <${Field} label="Cron rule" name="cron" class="mono" value=${schedule?.cron ?? "0 2 * * *"}
        hint="Minute, hour, day, month, weekday." />
      <${Field} label="Time zone" name="timezone" value=${schedule?.timezone ?? "UTC"}
        suggestions=${["UTC", ...Intl.supportedValuesOf("timeZone")]} />
    </div>`;
}

/** Creates a schedule, or edits the given one. */
export function ScheduleDialog({ schedule }) {
  const [rule, setRule] = useState(
    RULES.find(([name]) => schedule?.[name])?.[0] ?? "interval_seconds",
  );
  async function submit({ payload, interval_seconds, ...texts }) {
    const body = {
      ...Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text.trim()])),
      interval_seconds: interval_seconds && Number(interval_seconds),
      payload: new Verbatim("Payload", payload),
    };
    if (schedule) return arcade.patch(`/schedules/${schedule.id}`, body);
    go(link(`schedules/${(await arcade.post("/schedules", body)).id}`));
  }
  return html`
    <${FormDialog} title=${schedule ? "Edit the schedule" : "New schedule"}
      action=${schedule ? "Save" : "Create"} submit=${submit}>
      <div class="fields">
        <${Field} label="Name" name="name" value=${schedule?.name} placeholder="Nightly report" />
        <${EventTypeField} name="event_type" value=${schedule?.event_type}
          placeholder="report.due" />
      </div>
      <${Select} label="Fires" options=${RULES} value=${rule} onChange=${setRule} />
      <${RuleFields} key=${rule} rule=${rule} schedule=${schedule} />
      <${JsonField} label="Payload" name="payload" rows="4" value=${schedule?.payload}
        hint="A JSON object, which becomes each event's data." />
    <//>`;
}

const COLUMNS = {
  Name: (schedule) => schedule.name,
  "Event type": (schedule) => html`<${Tags} items=${[schedule.event_type]} />`,
  Fires: (schedule) => html`<${Rule} schedule=${schedule} />`,
  Status: (schedule) => html`<${ScheduleStatus} schedule=${schedule} />`,
  "Next fire": (schedule) => html`<${Time} at=${schedule.next_fire_at} />`,
};

export function Schedules() {
  const empty = html`
    <${Empty} icon="schedules" title="No schedules yet">
      Choose New schedule, then move the clock to see it fire.
    <//>`;
  return html`
    <${Heading} title="Schedules"
      about="Events that are published at an interval, by a cron rule or once.">
      <${Opens} dialog=${ScheduleDialog} kind="primary">New schedule<//>
    <//>
    <${Card}>
      <${Listing} load=${(query) => arcade.get("/schedules", query)} columns=${COLUMNS}
        empty=${empty}
        href=${({ id }) => link(`schedules/${id}`)} />
    <//>`;
}
