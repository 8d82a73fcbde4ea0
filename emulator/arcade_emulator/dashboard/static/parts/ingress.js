// Where a provider's own callbacks come in.
import { arcade } from "../lib/api.js";
import { FieldError } from "../lib/field-errors.js";
import { count } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Opens } from "../ui/actions.js";
import { Copyable } from "../ui/copy.js";
import { Field, FormDialog, plain, Select } from "../ui/form.js";
import { Card, Empty, Facts, Notices } from "../ui/layout.js";
import { Badge, None, Tags, Time } from "../ui/values.js";
import { accountOption, ConnectionStatus } from "./reconnect.js";

const GITHUB_TARGETS = ["repository", "organization", "installation"];
const pathOf = (provider) => `/auth_providers/${provider.id}/ingress`;

export async function withIngress(provider) {
  return { ...provider, ingress: await arcade.get(pathOf(provider)) };
}

/** An ingress may go on naming an account that was deleted. */
const accountOf = (ingress, connections) =>
  connections.find(({ id }) => id === ingress.connection_id);

/** Why an ingress that is set up publishes nothing: in short, and with what to do. */
export function obstacleOf({ status, ingress }, connections) {
  if (!ingress.configured) return null;
  if (status !== "active") {
    return ["provider disabled", "Callbacks publish nothing until you enable this provider."];
  }
  const account = accountOf(ingress, connections);
  const refused = "so a matching callback is answered with 503.";
  if (!account) {
    const step = connections.length ? "Edit it" : "Connect a user, then edit the ingress";
    return ["no account", `The ingress has no account, ${refused} ${step} to choose one.`];
  }
  if (account.connection_status === "active") return null;
  return ["account expired", `The ingress's account has expired, ${refused} Reconnect it.`];
}

const Verification = ({ ingress }) =>
  html`<${Badge} status=${ingress.current_secret_verified ? "verified" : "unverified"} />`;

export function IngressStatus({ provider, connections }) {
  const { ingress } = provider;
  if (!ingress.configured) {
    return html`<${None}>${ingress.eligible_types.length ? "Not set up" : "Not offered"}<//>`;
  }
  const obstacle = obstacleOf(provider, connections);
  if (obstacle) return html`<${Badge} status="blocked">${obstacle[0]}<//>`;
  return html`<${Verification} ingress=${ingress} />`;
}

function IngressDialog({ provider, connections }) {
  const { ingress } = provider;
  const shownAccount = accountOf(ingress, connections)?.id ?? "";
  async function submit(values, changes) {
    // The API replaces the whole ingress, and what the user did not touch must stay as it is now.
    const present = await arcade.get(pathOf(provider));
    const kept = present.configured && {
      type: present.type,
      external_scope_kind: present.external_scope_kind,
      ...(present.connection_id !== ingress.connection_id && {
        connection_id: present.connection_id,
      }),
    };
    const { signing_secret, connection_id, ...rest } = { ...values, ...kept, ...changes };
    if (signing_secret ? !signing_secret.trim() : !present.configured) {
      throw new FieldError("signing_secret", "Give the secret that the provider signs with.");
    }
    await arcade.put(pathOf(provider), {
      ...rest,
      type_version: ingress.eligible_types.find(({ type }) => type === rest.type).type_version,
      connection_id: connection_id || undefined,
      ...(signing_secret ? { signing_secret } : { preserve_signing_secret: true }),
    });
  }
  const secretHint = ingress.configured
    ? "Leave it empty to keep the current one."
    : "What the provider signs its callbacks with.";
  return html`
    <${FormDialog} title="Ingress for ${provider.provider_id}" action="Save" submit=${submit}>
      <${Select} label="Event type" name="type" value=${ingress.type}
        options=${plain(ingress.eligible_types.map(({ type }) => type))} />
      <${Select} label="Account" name="connection_id"
        options=${[...connections.map(accountOption), ["", "None"]]}
        value=${ingress.configured ? shownAccount : undefined}
        hint="Without an active account, a matching callback is answered with 503." />
      ${
        provider.provider_id === "github" &&
        html`<${Select} label="Pin to" name="external_scope_kind" options=${plain(GITHUB_TARGETS)}
        value=${ingress.external_scope_kind} />`
      }
      <${Field} label="Signing secret" name="signing_secret" type="password"
        optional=${ingress.configured} hint=${secretHint} />
    <//>`;
}

function RemoveDialog({ provider, triggers }) {
  const fed = triggers.filter((trigger) => trigger.type_slug === provider.ingress.type).length;
  return html`
    <${FormDialog} title="Remove the ingress?" action="Remove" kind="destructive"
      submit=${() => arcade.delete(pathOf(provider))}>
      <p>Its secret and its pin are forgotten. Accounts, triggers and events stay.</p>
      <${Notices} texts=${[fed > 0 && `Nothing can then arrive for ${count(fed, "trigger")}.`]} />
    <//>`;
}

export function Ingress(properties) {
  const { ingress } = properties.provider;
  const opens = (dialog, kind, label) =>
    html`<${Opens} dialog=${dialog} kind=${kind} ...${properties}>${label}<//>`;
  if (!ingress.configured) {
    const empty = ingress.eligible_types.length
      ? html`<${Empty} title="Not set up"
        action=${opens(IngressDialog, "primary", "Set up ingress")}>
          It gives you a callback URL that turns this provider's signed requests into events.
        <//>`
      : html`<${Empty} title="Not offered">Only slack and github send callbacks.<//>`;
    return html`<${Card} title="Ingress">${empty}<//>`;
  }
  const account = accountOf(ingress, properties.connections);
  const facts = {
    "Callback URL": html`<${Copyable} text=${ingress.callback_url} what="callback URL" />`,
    "Event type": html`<${Tags} items=${[ingress.type]} />`,
    Account: account
      ? html`<a href=${link(`users/${account.id}`)}>${account.user_id}</a>
          ${" "}<${ConnectionStatus} connection=${account} />`
      : html`<${None}>${ingress.connection_id ? "None: it was deleted" : "None"}<//>`,
    "Pinned to": ingress.external_scope_id
      ? `${ingress.external_scope_kind ?? "workspace"} ${ingress.external_scope_id}`
      : html`<${None}>The first matching event decides<//>`,
    Secret: html`<${Verification} ingress=${ingress} />`,
    "Last verified": html`<${Time} at=${ingress.last_verified_at} otherwise="Never" />`,
  };
  const actions = [opens(IngressDialog, null, "Edit"), opens(RemoveDialog, "danger", "Remove")];
  return html`<${Card} title="Ingress" actions=${actions}><${Facts} of=${facts} /><//>`;
}
