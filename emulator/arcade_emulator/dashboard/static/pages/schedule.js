import { arcade, control } from "../lib/api.js";
import { stamp } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { EventList, ItsEvents, NoEvents } from "../parts/event-list.js";
import { Faults } from "../parts/faults.js";
import { move, towards } from "../shell/advances.js";
import { Delete, Opens, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Card, Facts, Heading, JsonCard, Live, Notices } from "../ui/layout.js";
import { Tags, Time } from "../ui/values.js";
import { Rule, ScheduleDialog, ScheduleStatus, withLateFires, withState } from "./schedules.js";

const LATE_FIRES_NAMED = 3;

const lateFireInWords = ({ scheduled_at, publish_at }) =>
  `The fire of ${stamp(scheduled_at)} is late. It will be published at ${stamp(publish_at)}`;

function lateFiresInWords({ lateFires }, ending) {
  const others = lateFires.length - LATE_FIRES_NAMED;
  const named = lateFires.slice(0, LATE_FIRES_NAMED).map((fire) => lateFireInWords(fire) + ending);
  return [...named, others > 0 && `${others} more will be published late${ending}`];
}

function advice({ enabled, next_fire_at, lateFires, ending }) {
  if (lateFires.length) return "Move the clock to when its late fire is published.";
  if (next_fire_at) return "Move the clock to its next fire.";
  if (ending === "never fired") return "It was disabled at its time. Edit it to give it another.";
  return enabled ? "It has no fire ahead. Edit it to give it one." : "It is disabled. Enable it.";
}

export function Schedule({ id }) {
  const path = `/schedules/${id}`;
  const toNextFire = towards(async (asker) => (await arcade.as(asker).get(path)).next_fire_at);
  const toLateFire = towards(
    async (asker) => (await withLateFires({ id }, control.as(asker))).lateFires[0]?.publish_at,
  );
  const mover = (label, plan) =>
    html`<button key=${label} class="primary" onClick=${() => move(plan)}>${label}</button>`;
  function draw(schedule) {
    const facts = {
      Id: html`<${Copyable} text=${schedule.id} />`,
      "Event type": html`<${Tags} items=${[schedule.event_type]} />`,
      Fires: html`<${Rule} schedule=${schedule} />`,
      "Next fire": html`<${Time} at=${schedule.next_fire_at} />`,
      Created: html`<${Time} at=${schedule.created_at} />`,
    };
    const edit = html`<${Opens} dialog=${ScheduleDialog} schedule=${schedule}>Edit<//>`;
    const empty = html`<${NoEvents} since=${schedule.created_at}>${advice(schedule)}<//>`;
    return html`
      <${Heading} title=${schedule.name} badges=${html`<${ScheduleStatus} schedule=${schedule} />`}>
        ${schedule.lateFires.length > 0 && mover("To the late fire", toLateFire)}
        ${schedule.next_fire_at && mover("To the next fire", toNextFire)}
        <${Toggle} enabled=${schedule.enabled}
          set=${(enabled) => arcade.patch(path, { enabled })} />
        <${Delete} noun="schedule" list="schedules" remove=${() => arcade.delete(path)}
          consequence="No new fire begins. The events that it has published stay."
          warnings=${lateFiresInWords(schedule, ", even if you delete the schedule.")} />
      <//>
      <${Notices} texts=${lateFiresInWords(schedule, ".")} />
      <div class="columns">
        <${Card} title="Details" actions=${edit}><${Facts} of=${facts} /><//>
        <div class="stack">
          <${JsonCard} title="Payload" text=${schedule.payload} />
          <${Faults} section="schedules" id=${id} />
        </div>
      </div>
      <${Card} title="Events">
        <${EventList} filters=${{ source_id: id }} without="Source" empty=${empty} />
      <//>`;
  }
  const load = async () => withState(await arcade.get(path));
  return html`<${Live} load=${load} ifGone=${html`<${ItsEvents} id=${id} />`}>${draw}<//>`;
}
