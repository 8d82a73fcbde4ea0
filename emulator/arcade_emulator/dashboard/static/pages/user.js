import { arcade, control } from "../lib/api.js";
import { count } from "../lib/format.js";
import { readDuration } from "../lib/parse.js";
import { html } from "../lib/preact.js";
import { go, link, route } from "../lib/router.js";
import { EventList, ItsEvents } from "../parts/event-list.js";
import { withIngress } from "../parts/ingress.js";
import { SendMail } from "../parts/mail.js";
import { ConnectionStatus, Reconnect, remedy } from "../parts/reconnect.js";
import { Delete, Opens } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Empty, Facts, Heading, Live } from "../ui/layout.js";
import { Table } from "../ui/table.js";
import { Tags, Time } from "../ui/values.js";
import { TRIGGER_COLUMNS, triggerLink } from "./triggers.js";
import { BINDINGS } from "./users.js";

// A connection of the project has published its creation, so that event has expired.
const WHY_NO_EVENTS = {
  project: "Its events have passed their retention. Expiring or reconnecting it publishes one.",
  organization: "The events of an organization-bound connection reach no project.",
  mcp: "An MCP-managed connection publishes none, and cannot use Reconnect.",
};

function ExpireDialog({ id }) {
  const submit = async ({ reason, after }) =>
    control.post(`/connections/${id}/expire`, {
      reason,
      after: after.trim() ? readDuration("after", after) : undefined,
      wait: false,
    });
  return html`
    <${FormDialog} title="Expire the connection" action="Expire" submit=${submit}>
      <p>Its triggers are unhealthy until the user reconnects.</p>
      <div class="fields">
        <${Select} label="Reason" name="reason"
          options=${plain(["refresh_failed", "no_refresh_token"])} />
        <${Field} label="After" name="after" optional placeholder="Now"
          hint="Such as 90 s or 1 h." />
      </div>
    <//>`;
}

function Trouble({ connection }) {
  const { connection_status, reason, missing_scopes } = connection;
  if (connection_status === "expired") {
    return html`
      <p class="notice bad">
        This connection has expired, with the reason <code>${reason}</code>. ${remedy(connection)}
      </p>`;
  }
  const missing = missing_scopes.join(", ");
  return (
    missing && html`<p class="notice">This connection lacks ${missing}. ${remedy(connection)}</p>`
  );
}

function whatDeletingBreaks(connection, triggers, providers) {
  const types = [...new Set(triggers.map((trigger) => trigger.type_slug))].join(", ");
  return [
    triggers.length > 0 &&
      `${count(triggers.length, "trigger")} will be unhealthy for good: ${types}.`,
    providers.some(({ ingress }) => ingress.connection_id === connection.id) &&
      `The ${connection.provider_id} ingress uses this account. ` +
        "It will answer callbacks with 503 until you give it another.",
  ];
}

function draw({ connection, triggers, providers }) {
  const { id, provider_id, connection_status, expires_at } = connection;
  const provider = link(`providers/${encodeURIComponent(provider_id)}`);
  const facts = {
    Id: html`<${Copyable} text=${id} />`,
    Provider: html`<a href=${provider}>${provider_id}</a>`,
    Scopes: html`<${Tags} items=${connection.scopes} />`,
    "Bound to": BINDINGS[connection.binding],
    Expires: expires_at && html`<${Time} at=${expires_at} />`,
  };
  const toTriggers = html`<a class="button" href=${link("triggers")}>Go to Triggers</a>`;
  const expire = html`<${Opens} dialog=${ExpireDialog} id=${id}>Expire<//>`;
  return html`
    <${Heading} title=${connection.user_id}
      badges=${html`<${ConnectionStatus} connection=${connection} />`}>
      <${Reconnect} connection=${connection} />
      <${SendMail} connection=${connection} />
      ${connection_status === "active" && expire}
      <${Delete} noun="connection" list="users"
        remove=${() => arcade.delete(`/admin/user_connections/${id}`)}
        consequence="The user is no longer connected. The events stay."
        warnings=${whatDeletingBreaks(connection, triggers, providers)} />
    <//>
    <${Trouble} connection=${connection} />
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
      <${EventList} filters=${{ source_id: id }} without="Source"
        empty=${html`<${Empty} title="No events">${WHY_NO_EVENTS[connection.binding]}<//>`} />
    <//>`;
}

/** The id of the connection that a Reconnect has made in the place of a deleted one. */
async function successorOf(id) {
  const { user_id, provider_id } = route.get().query;
  if (!user_id || !provider_id) return null;
  const [connection] = await control.all("/connections", { user_id, provider_id });
  return connection?.id !== id && connection?.id;
}

export function User({ id }) {
  async function load() {
    const successor = await successorOf(id);
    if (successor) return go(link(`users/${successor}`), { replace: true });
    const [connection, triggers, providers] = await Promise.all([
      control.get(`/connections/${id}`),
      control.all("/triggers"),
      arcade.all("/admin/auth_providers"),
    ]);
    const itsProviders = providers.filter((each) => each.provider_id === connection.provider_id);
    return {
      connection,
      triggers: triggers.filter((trigger) => trigger.connection_id === id),
      providers: await Promise.all(itsProviders.map(withIngress)),
    };
  }
  return html`<${Live} load=${load} ifGone=${html`<${ItsEvents} id=${id} />`}>${draw}<//>`;
}
