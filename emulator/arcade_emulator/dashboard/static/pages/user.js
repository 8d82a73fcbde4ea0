import { arcade, control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { EventList } from "../parts/event-list.js";
import { SendMail } from "../parts/mail.js";
import { Reconnect, scopesOf } from "../parts/reconnect.js";
import { Delete, Opens } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Empty, Facts, Heading, Live } from "../ui/layout.js";
import { Table } from "../ui/table.js";
import { Badge, Tags, Time } from "../ui/values.js";
import { TRIGGER_COLUMNS, triggerLink } from "./triggers.js";
import { BINDINGS } from "./users.js";

const WHY_NO_EVENTS = {
  project: "Expire the connection to publish one.",
  organization: "The events of an organization-bound connection reach no project.",
  mcp: "An MCP-managed connection publishes none, and cannot use Reconnect.",
};

function ExpireDialog({ id }) {
  const submit = ({ reason, after }) =>
    control.post(`/connections/${id}/expire`, {
      reason,
      after: Number(after) || after.trim() || undefined,
    });
  return html`
    <${FormDialog} title="Expire the connection" action="Expire" submit=${submit}>
      <p>Its triggers are unhealthy until the user reconnects.</p>
      <div class="fields">
        <${Select} label="Reason" name="reason"
          options=${plain(["refresh_failed", "no_refresh_token"])} />
        <${Field} label="After" name="after" optional placeholder="Now" hint="Such as 90s or 1h." />
      </div>
    <//>`;
}

function draw([connection, allTriggers, types]) {
  const { id, provider_id, connection_status, reason, expires_at } = connection;
  const triggers = allTriggers.filter((trigger) => trigger.connection_id === id);
  const provider = link(`providers/${encodeURIComponent(provider_id)}`);
  const facts = {
    Id: html`<${Copyable} text=${id} />`,
    Provider: html`<a href=${provider}>${provider_id}</a>`,
    Scopes: html`<${Tags} items=${connection.scopes} />`,
    "Bound to": BINDINGS[connection.binding],
    Expires: expires_at && html`<${Time} at=${expires_at} />`,
  };
  const toTriggers = html`<a class="button" href=${link("triggers")}>Go to Triggers</a>`;
  return html`
    <${Heading} title=${connection.user_id} badges=${html`<${Badge}
      status=${connection_status} />`}>
      <${Reconnect} connection=${connection} needed=${scopesOf(triggers, types)} />
      <${SendMail} connection=${connection} />
      ${
        connection_status === "active" &&
        html`<${Opens} dialog=${ExpireDialog}
        id=${id}>Expire<//>`
      }
      <${Delete} noun="connection" list="users"
        remove=${() => arcade.delete(`/admin/user_connections/${id}`)}
        consequence="Its triggers become unhealthy for good. Its events stay." />
    <//>
    ${
      connection_status === "expired" &&
      html`<p class="notice bad">
        This connection has expired, with the reason <code>${reason}</code>.
      </p>`
    }
    <${Card} title="Details"><${Facts} of=${facts} /><//>
    <${Card} title="Triggers">
      ${
        triggers.length
          ? html`<${Table} items=${triggers} columns=${TRIGGER_COLUMNS} href=${triggerLink} />`
          : html`<${Empty} title="No triggers" action=${toTriggers}>
              Create one to get events from this account.
            <//>`
      }
    <//>
    <${Card} title="Lifecycle events">
      <${EventList} load=${(query) => control.get("/events", query)} filters=${{ source_id: id }}
        without="Source"
        empty=${html`<${Empty} title="No events">${WHY_NO_EVENTS[connection.binding]}<//>`} />
    <//>`;
}

export function User({ id }) {
  const load = () =>
    Promise.all([
      control.get(`/connections/${id}`),
      arcade.all("/triggers"),
      arcade.all("/trigger_types"),
    ]);
  return html`<${Live} load=${load}>${draw}<//>`;
}
