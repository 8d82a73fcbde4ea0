import { arcade, control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { EventList } from "../parts/event-list.js";
import { Faults } from "../parts/faults.js";
import { advanceTo } from "../shell/clock.js";
import { Delete, Opens, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Card, Empty, Facts, Heading, JsonCard, Live } from "../ui/layout.js";
import { Tags, Time } from "../ui/values.js";
import { Rule, ScheduleDialog, ScheduleStatus } from "./schedules.js";

export function Schedule({ id }) {
  const path = `/schedules/${id}`;
  const nextFire = async () => (await arcade.get(path)).next_fire_at;
  function draw(schedule) {
    const facts = {
      Id: html`<${Copyable} text=${schedule.id} />`,
      "Event type": html`<${Tags} items=${[schedule.event_type]} />`,
      Fires: html`<${Rule} schedule=${schedule} />`,
      "Next fire": html`<${Time} at=${schedule.next_fire_at} />`,
      Created: html`<${Time} at=${schedule.created_at} />`,
    };
    const edit = html`<${Opens} dialog=${ScheduleDialog} schedule=${schedule}>Edit<//>`;
    const empty = html`
      <${Empty} title="No events yet">
        ${schedule.next_fire_at ? "Move the clock to its next fire." : "Enable it, or edit it."}
      <//>`;
    return html`
      <${Heading} title=${schedule.name} badges=${html`<${ScheduleStatus} schedule=${schedule} />`}>
        ${
          schedule.next_fire_at &&
          html`<button class="primary"
          onClick=${() => advanceTo(nextFire)}>To the next fire</button>`
        }
        <${Toggle} enabled=${schedule.enabled}
          set=${(enabled) => arcade.patch(path, { enabled })} />
        <${Delete} noun="schedule" list="schedules" remove=${() => arcade.delete(path)}
          consequence="It fires no more. The events that it has published stay." />
      <//>
      <div class="columns">
        <${Card} title="Details" actions=${edit}><${Facts} of=${facts} /><//>
        <div class="stack">
          <${JsonCard} title="Payload" text=${schedule.payload} />
          <${Faults} section="schedules" id=${id} />
        </div>
      </div>
      <${Card} title="Events">
        <${EventList} load=${(query) => control.get("/events", query)} filters=${{ source_id: id }}
          without="Source" empty=${empty} />
      <//>`;
  }
  return html`<${Live} load=${() => arcade.get(path)}>${draw}<//>`;
}
