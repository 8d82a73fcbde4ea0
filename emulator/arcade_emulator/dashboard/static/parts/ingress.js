// Where a provider's own callbacks come in.
import { arcade } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Opens } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Empty, Facts } from "../ui/layout.js";
import { Badge, None, Tags, Time } from "../ui/values.js";

const GITHUB_TARGETS = ["repository", "organization", "installation"];
const pathOf = (provider) => `/auth_providers/${provider.id}/ingress`;

export function IngressStatus({
  ingress: { configured, current_secret_verified, eligible_types },
}) {
  if (!configured)
    return html`<${None}>${eligible_types.length ? "Not set up" : "Not offered"}<//>`;
  return html`<${Badge} status=${current_secret_verified ? "verified" : "unverified"} />`;
}

function IngressDialog({ provider, connections }) {
  const { ingress } = provider;
  const submit = ({ signing_secret, connection_id, ...rest }) =>
    arcade.put(pathOf(provider), {
      ...rest,
      type_version: ingress.eligible_types.find(({ type }) => type === rest.type).type_version,
      connection_id: connection_id || undefined,
      ...(signing_secret ? { signing_secret } : { preserve_signing_secret: true }),
    });
  const secretHint = ingress.configured
    ? "Leave it empty to keep the current one."
    : "What the provider signs its callbacks with.";
  const accounts = [...connections.map(({ id, user_id }) => [id, user_id]), ["", "None"]];
  return html`
    <${FormDialog} title="Ingress for ${provider.provider_id}" action="Save" submit=${submit}>
      <${Select} label="Event type" name="type" value=${ingress.type}
        options=${plain(ingress.eligible_types.map(({ type }) => type))} />
      <${Select} label="Account" name="connection_id" options=${accounts}
        value=${ingress.configured ? (ingress.connection_id ?? "") : undefined}
        hint="Without an active account, a matching callback is answered with 503." />
      ${
        provider.provider_id === "github" &&
        html`<${Select} label="Pin to" name="external_scope_kind" options=${plain(GITHUB_TARGETS)}
        value=${ingress.external_scope_kind} />`
      }
      <${Field} label="Signing secret" name="signing_secret" type="password"
        optional=${ingress.configured}
        hint=${secretHint} />
    <//>`;
}

const RemoveDialog = ({ provider }) => html`
  <${FormDialog} title="Remove the ingress?" action="Remove" kind="destructive"
    submit=${() => arcade.delete(pathOf(provider))}>
    <p>Its secret and its pin are forgotten. Accounts, triggers and events stay.</p>
  <//>`;

export function Ingress({ provider, connections }) {
  const { ingress } = provider;
  const opens = (dialog, kind, label) =>
    html`<${Opens} dialog=${dialog} kind=${kind} provider=${provider}
      connections=${connections}>${label}<//>`;
  if (!ingress.configured) {
    const empty = ingress.eligible_types.length
      ? html`<${Empty} title="Not set up"
        action=${opens(IngressDialog, "primary", "Set up ingress")}>
          It gives you a callback URL that turns this provider's signed requests into events.
        <//>`
      : html`<${Empty} title="Not offered">Only slack and github send callbacks.<//>`;
    return html`<${Card} title="Ingress">${empty}<//>`;
  }
  const account = connections.find(({ id }) => id === ingress.connection_id);
  const facts = {
    "Callback URL": html`<${Copyable} text=${ingress.callback_url} what="callback URL" />`,
    "Event type": html`<${Tags} items=${[ingress.type]} />`,
    Account: account
      ? html`<a href=${link(`users/${account.id}`)}>${account.user_id}</a>
          ${" "}<${Badge} status=${account.connection_status} />`
      : html`<${None}>None, so a matching callback gets a 503<//>`,
    "Pinned to": ingress.external_scope_id
      ? `${ingress.external_scope_kind ?? "workspace"} ${ingress.external_scope_id}`
      : html`<${None}>The first matching event decides<//>`,
    Secret: html`<${IngressStatus} ingress=${ingress} />`,
    "Last verified": html`<${Time} at=${ingress.last_verified_at} otherwise="Never" />`,
  };
  const actions = [opens(IngressDialog, null, "Edit"), opens(RemoveDialog, "danger", "Remove")];
  return html`<${Card} title="Ingress" actions=${actions}><${Facts} of=${facts} /><//>`;
}
