import { arcade, control } from "../lib/api.js";
import { duration, secondsBetween, stamp } from "../lib/format.js";
import { Verbatim } from "../lib/json.js";
import { world } from "../lib/live.js";
import { readDuration, readTime } from "../lib/parse.js";
import { html, useState } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { retention } from "../parts/event-list.js";
import { EventTypeField, JsonField, later, TimeField, typeFrom } from "../parts/fields.js";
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
  if (cron) {
    const breakable = cron.split(/(?<=,)/).map((piece) => html`${piece}<wbr />`);
    return html`<span class="roomy"><code>${breakable}</code> ${timezone}</span>`;
  }
  return run_at ? `Once, at ${stamp(run_at)}` : `Every ${duration(interval_seconds)}`;
}

/** Adds `lateFires`, in the order in which they will be published. */
export async function withLateFires(schedule, routes = control) {
  const fires = await routes.all(`/schedules/${schedule.id}/late_fires`);
  const byTime = (one, other) => Date.parse(one.publish_at) - Date.parse(other.publish_at);
  return { ...schedule, lateFires: fires.toReversed().toSorted(byTime) };
}

/** How a one-off whose time has passed ended. It has not fired if it was disabled at that time. */
async function endingOf({ id, run_at }) {
  const { items } = await arcade.get("/events", { source_id: id, limit: 1 });
  if (items[0]?.timestamp === run_at) return "finished";
  return secondsBetween(run_at, world.get().now) > retention() ? "in the past" : "never fired";
}

/** Adds `lateFires`, and the `ending` of a schedule that is enabled and has no fire ahead. */
export async function withState(schedule) {
  const hasEnded = schedule.enabled && !schedule.next_fire_at;
  return { ...(await withLateFires(schedule)), ending: hasEnded && (await endingOf(schedule)) };
}

export function ScheduleStatus({ schedule: { enabled, ending, lateFires } }) {
  const late = lateFires.length > 0 && html`<${Badge} status="late">late fire<//>`;
  if (ending) return late || html`<${Badge} status=${ending} />`;
  return html`<span class="tags"><${Enabled} enabled=${enabled} />${late}</span>`;
}

function RuleFields({ rule, schedule }) {
  if (rule === "run_at") {
    return html`<${TimeField} label="Time" name="run_at"
      value=${stamp(schedule?.run_at ?? later(world.get().now, 3600))} />`;
  }
  if (rule === "interval_seconds") {
    return html`<${Field} label="Interval" name="interval_seconds"
      value=${duration(schedule?.interval_seconds ?? 60)}
      hint="Such as 90 s or 2 h. A new interval first fires that long from now." />`;
  }
  return html`
    <div class="fields">
      <${Field} label="Cron rule" name="cron" class="mono" value=${schedule?.cron ?? "0 2 * * *"}
        hint="Minute, hour, day, month, weekday." />
      <${Field} label="Time zone" name="timezone" value=${schedule?.timezone ?? "UTC"}
        suggestions=${["UTC", ...Intl.supportedValuesOf("timeZone")]} />
    </div>`;
}

/** What the API wants for a field's text. */
function readField([name, text]) {
  if (name === "payload") return [name, new Verbatim(name, text)];
  if (name === "interval_seconds") return [name, readDuration(name, text)];
  return [name, name === "run_at" ? readTime(name, text, world.get().now) : text.trim()];
}

/** Creates a schedule, or edits the given one. */
export function ScheduleDialog({ schedule }) {
  const [rule, setRule] = useState(
    RULES.find(([name]) => schedule?.[name])?.[0] ?? "interval_seconds",
  );
  async function submit(values, changes) {
    // Sending a field that the user did not touch would undo a change made elsewhere meanwhile.
    const body = Object.fromEntries(Object.entries(schedule ? changes : values).map(readField));
    body.event_type &&= await typeFrom("event_type", body.event_type);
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

async function load(query) {
  const page = await arcade.get("/schedules", query);
  return { ...page, items: await Promise.all(page.items.map(withState)) };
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
      <${Listing} load=${load} columns=${COLUMNS} empty=${empty}
        href=${({ id }) => link(`schedules/${id}`)} />
    <//>`;
}
