import { arcade, control } from "../lib/api.js";
import { hidePassword } from "../lib/format.js";
import { world } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { here, link, route } from "../lib/router.js";
import { Retry } from "../parts/delivery.js";
import { EmitDialog } from "../parts/emit.js";
import { Faults } from "../parts/faults.js";
import { RecoverDialog, ReplayDialog } from "../parts/resend.js";
import { outcome } from "../parts/timeline.js";
import { Delete, Opens, Toggle } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { FormDialog } from "../ui/form.js";
import { Card, Empty, Facts, Heading, Live } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, Enabled, None, Tags, Time } from "../ui/values.js";
import { showSecret, WebhookDialog } from "./webhooks.js";

const COLUMNS = {
  Event: (delivery) => delivery.event_type,
  Status: (delivery) =>
    html`<span class="actions">
      <${Badge} status=${delivery.status} /><${Retry} delivery=${delivery} />
    </span>`,
  Attempts: (delivery) => delivery.attempts.length,
  "Last answer": ({ attempts }) => (attempts.length ? outcome(attempts.at(-1)) : html`<${None} />`),
  "Next attempt": (delivery) => html`<${Time} at=${delivery.next_attempt_at} />`,
  Created: (delivery) => html`<${Time} at=${delivery.created_at} />`,
};

function RotateDialog({ path }) {
  const submit = async () => showSecret((await arcade.post(`${path}/rotate_secret`)).secret);
  const grace = world.get().settings.rotation_grace;
  return html`
    <${FormDialog} title="Rotate the secret?" action="Rotate" submit=${submit}>
      <p>For ${grace}, each attempt is signed with both the new secret and the old one.</p>
    <//>`;
}

function Deliveries({ path }) {
  const { status = "" } = route.use().query;
  const tab = (each) => html`
    <a href=${here({ status: each, offset: 0 })} aria-current=${each === status}>
      ${each || "all"}
    </a>`;
  const actions = html`
    <nav class="tabs" aria-label="Status">${["", "pending", "succeeded", "dead"].map(tab)}</nav>
    <div class="actions">
      <${Opens} dialog=${RecoverDialog} path=${path}>Recover<//>
      <${Opens} dialog=${ReplayDialog} path=${path}>Replay<//>
    </div>`;
  const empty = status
    ? html`<${Empty} title="No ${status} deliveries">Choose All to see the others.<//>`
    : html`<${Empty} title="No deliveries yet">
        Emit an event of a type that this webhook lists, or replay those that it has missed.
      <//>`;
  return html`
    <${Card} title="Deliveries" actions=${actions}>
      <${Listing} load=${(query) => control.get(`${path}/deliveries`, query)} filters=${{ status }}
        columns=${COLUMNS} empty=${empty}
        href=${({ id, event_id }) => link(`events/${event_id}`, { delivery: id })} />
    <//>`;
}

export function Webhook({ id }) {
  const path = `/webhooks/${id}`;
  function draw(webhook) {
    const facts = {
      Id: html`<${Copyable} text=${webhook.id} />`,
      "Event types": html`<${Tags} items=${webhook.event_types} />`,
      Created: html`<${Time} at=${webhook.created_at} />`,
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
      ${
        !webhook.enabled &&
        html`<p class="notice">
        While it is disabled, pending deliveries wait and new events get none until you replay.
      </p>`
      }
      <div class="columns">
        <${Card} title="Details" actions=${actions}><${Facts} of=${facts} /><//>
        <${Faults} section="webhooks" id=${id} />
      </div>
      <${Deliveries} path=${path} />`;
  }
  return html`<${Live} load=${() => arcade.get(path)}>${draw}<//>`;
}
