import { arcade } from "../lib/api.js";
import { hidePassword, number } from "../lib/format.js";
import { readEventTypes } from "../lib/parse.js";
import { html } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { statusOf } from "../parts/delivery.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";
import { openDialog } from "../ui/overlays.js";
import { SecretDialog } from "../ui/secret.js";
import { Listing } from "../ui/table.js";
import { Badge, Enabled, None, Tags, Time } from "../ui/values.js";

export const showSecret = (secret) =>
  openDialog(html`
    <${SecretDialog} title="Signing secret" what="secret" secret=${secret}>
      Give it to your receiver, which checks signatures with it. As in Arcade, it is shown only now.
    <//>`);

/** Creates a webhook, or edits the given one. */
export function WebhookDialog({ webhook }) {
  const listed = webhook?.event_types.join("\n");
  const readTypes = (text) => readEventTypes("event_types", text, webhook?.event_types);
  async function submit(values, changes) {
    // Sending a field that the user did not touch would undo a change made elsewhere meanwhile.
    const { url, event_types } = webhook ? changes : values;
    const body = { url: url?.trim(), event_types: event_types && readTypes(event_types) };
    if (webhook) return arcade.patch(`/webhooks/${webhook.id}`, body);
    const created = await arcade.post("/webhooks", body);
    go(link(`webhooks/${created.id}`));
    showSecret(created.secret);
  }
  return html`
    <${FormDialog} title=${webhook ? "Edit the webhook" : "New webhook"}
      action=${webhook ? "Save" : "Create"} submit=${submit}>
      <${Field} label="URL" name="url" value=${webhook?.url} inputmode="url"
        placeholder="http://127.0.0.1:8000/events" />
      <${Field} label="Event types" name="event_types" rows="3" value=${listed}
        placeholder="order.paid"
        hint="With commas, spaces or line breaks between. They match exactly, with no wildcards." />
    <//>`;
}

const TROUBLES = ["dead", "pending"];

async function load(query) {
  const page = await arcade.get("/webhooks", query);
  const addTotal = async (webhook, status) => {
    const found = await arcade.get(`/webhooks/${webhook.id}/deliveries`, { status, limit: 1 });
    webhook[status] = found.total_count;
  };
  await Promise.all(page.items.flatMap((each) => TROUBLES.map((status) => addTotal(each, status))));
  return page;
}

function undelivered(webhook) {
  const badges = TROUBLES.filter((status) => webhook[status]).map((status) => {
    const shown = statusOf({ status }, webhook);
    return html`<${Badge} status=${shown}>${number(webhook[status])} ${shown}<//>`;
  });
  return badges.length ? html`<span class="tags">${badges}</span>` : html`<${None} />`;
}

const COLUMNS = {
  URL: (webhook) => hidePassword(webhook.url),
  "Event types": (webhook) => html`<${Tags} items=${webhook.event_types} />`,
  Status: (webhook) => html`<${Enabled} enabled=${webhook.enabled} />`,
  Undelivered: undelivered,
  Created: (webhook) => html`<${Time} at=${webhook.created_at} />`,
};

export function Webhooks() {
  const empty = html`
    <${Empty} icon="webhooks" title="No webhooks yet">
      Choose New webhook, and give your receiver's URL and the event types that it wants.
    <//>`;
  return html`
    <${Heading} title="Webhooks" about="Where signed events are delivered.">
      <${Opens} dialog=${WebhookDialog} kind="primary">New webhook<//>
    <//>
    <${Card}>
      <${Listing} load=${load} columns=${COLUMNS} empty=${empty}
        href=${({ id }) => link(`webhooks/${id}`)} />
    <//>`;
}
