import { arcade, control } from "../lib/api.js";
import { duration, hidePassword } from "../lib/format.js";
import { world } from "../lib/live.js";
import { parseDuration } from "../lib/parse.js";
import { html } from "../lib/preact.js";
import { link, route } from "../lib/router.js";
import { Retry, statusOf } from "../parts/delivery.js";
import { EmitDialog } from "../parts/emit.js";
import { NoEvents } from "../parts/event-list.js";
import { Faults } from "../parts/faults.js";
import { RecoverDialog, ReplayDialog } from "../parts/resend.js";
import { outcome, tally } from "../parts/timeline.js";
import { Delete, Opens, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { FormDialog } from "../ui/form.js";
import { Card, Empty, Facts, Heading, Live, Notices } from "../ui/layout.js";
import { Listing, Tabs } from "../ui/table.js";
import { Badge, Enabled, Named, None, Preview, Tags, Time } from "../ui/values.js";
import { showSecret, WebhookDialog } from "./webhooks.js";

const WHILE_DISABLED =
  "While it is disabled, its pending deliveries are held and new events get none. " +
  "Enable it to go on, and to retry, recover or replay.";

// A body is `{"type":…,"timestamp":…,"data":…}`, and a quote inside the type is escaped.
const DATA_KEY = '","data":';
const dataOf = ({ body }) => body.slice(body.indexOf(DATA_KEY) + DATA_KEY.length, -1);

const columns = (webhook) => ({
  Delivery: (delivery) => html`<${Named} name=${delivery.event_type} id=${delivery.id} />`,
  Data(delivery, deliveries) {
    const peers = deliveries.filter(({ event_type }) => event_type === delivery.event_type);
    return html`<${Preview} text=${dataOf(delivery)} peers=${peers.map(dataOf)} />`;
  },
  Status: (delivery) =>
    html`<span class="actions whole">
      <${Badge} status=${statusOf(delivery, webhook)} />
      <${Retry} delivery=${delivery} webhook=${webhook} />
    </span>`,
  Attempts: ({ attempts }) => {
    const last = attempts.length > 0 && html`<small>${outcome(attempts.at(-1))}</small>`;
    return html`<span class="stacked">${tally(attempts).join("")} ${last}</span>`;
  },
  "Next attempt": (delivery) =>
    statusOf(delivery, webhook) === "held"
      ? html`<${None}>Once enabled<//>`
      : html`<${Time} at=${delivery.next_attempt_at} />`,
  Created: (delivery) => html`<${Time} at=${delivery.created_at} />`,
});

function RotateDialog({ path }) {
  const submit = async () => showSecret((await arcade.post(`${path}/rotate_secret`)).secret);
  const grace = parseDuration(world.get().settings.rotation_grace);
  const effect = grace
    ? `For ${duration(grace)}, each attempt is signed with both the new secret and the old one.`
    : "From now on, attempts are signed with the new secret only.";
  return html`
    <${FormDialog} title="Rotate the secret?" action="Rotate" submit=${submit}>
      <p>${effect}</p>
    <//>`;
}

const GracePeriods = ({ retired }) =>
  retired.map(({ valid_until }) => html`<p>Also signs until <${Time} at=${valid_until} /></p>`);

function Deliveries({ webhook }) {
  const { status = "" } = route.use().query;
  const resend = html`
    <div class="actions">
      <${Opens} dialog=${RecoverDialog} webhook=${webhook}>Recover<//>
      <${Opens} dialog=${ReplayDialog} webhook=${webhook}>Replay<//>
    </div>`;
  const actions = html`
    <${Tabs} name="status" label="Status" values=${["pending", "succeeded", "dead"]} />
    ${webhook.enabled && resend}`;
  const advice = webhook.enabled
    ? "Emit an event of a type that this webhook lists, or replay those that it has missed."
    : "A disabled webhook gets none. Enable it, then replay what it has missed.";
  const empty = status
    ? html`<${Empty} title="No ${status} deliveries">Choose All to see any others.<//>`
    : html`<${NoEvents} noun="deliveries" since=${webhook.created_at}>${advice}<//>`;
  const load = (query) => control.get(`/webhooks/${webhook.id}/deliveries`, query);
  return html`
    <${Card} title="Deliveries" actions=${actions}>
      <${Listing} load=${load} filters=${{ status }} columns=${columns(webhook)} empty=${empty}
        href=${({ id, event_id }) => link(`events/${event_id}`, { delivery: id })} />
    <//>`;
}

export function Webhook({ id }) {
  const path = `/webhooks/${id}`;
  function draw([webhook, retired]) {
    const facts = {
      Id: html`<${Copyable} text=${webhook.id} />`,
      "Event types": html`<${Tags} items=${webhook.event_types} />`,
      Created: html`<${Time} at=${webhook.created_at} />`,
      "Old secret": retired.length > 0 && html`<${GracePeriods} retired=${retired} />`,
    };
    const actions = html`
      <${Opens} dialog=${RotateDialog} path=${path}>Rotate the secret<//>
      <${Opens} dialog=${WebhookDialog} webhook=${webhook}>Edit<//>`;
    return html`
      <${Heading} title=${hidePassword(webhook.url)} badges=${html`<${Enabled}
        enabled=${webhook.enabled} />`}>
        <${Opens} dialog=${EmitDialog} kind="primary"
          type=${webhook.event_types[0]}>Emit an event<//>
        <${Toggle} enabled=${webhook.enabled} set=${(enabled) => arcade.patch(path, { enabled })} />
        <${Delete} noun="webhook" list="webhooks" remove=${() => arcade.delete(path)}
          consequence="Its pending deliveries are canceled. The events stay." />
      <//>
      <${Notices} texts=${[!webhook.enabled && WHILE_DISABLED]} />
      <div class="columns">
        <${Card} title="Details" actions=${actions}><${Facts} of=${facts} /><//>
        <${Faults} section="webhooks" id=${id} />
      </div>
      <${Deliveries} webhook=${webhook} />`;
  }
  const load = () => Promise.all([arcade.get(path), control.all(`${path}/retired_secrets`)]);
  return html`<${Live} load=${load}>${draw}<//>`;
}
