import { arcade, control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { IngressStatus, withIngress } from "../parts/ingress.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, Time } from "../ui/values.js";

async function create({ id, description }) {
  const provider = await arcade.post("/admin/auth_providers", { id: id.trim(), description });
  go(link(`providers/${provider.id}`));
}

const ProviderDialog = () => html`
  <${FormDialog} title="New auth provider" action="Create" submit=${create}>
    <${Field} label="Name" name="id" placeholder="linear"
      hint="Connections use it as their provider_id." />
    <${Field} label="Description" name="description" optional />
  <//>`;

async function load(query) {
  const [page, connections] = await Promise.all([
    arcade.get("/admin/auth_providers", query),
    control.all("/connections"),
  ]);
  const providers = await Promise.all(page.items.map(withIngress));
  return { ...page, items: providers.map((provider) => ({ ...provider, connections })) };
}

const COLUMNS = {
  Name: (provider) => provider.provider_id,
  Id: (provider) => html`<code>${provider.id}</code>`,
  Status: (provider) => html`<${Badge} status=${provider.status} />`,
  Ingress: (provider) =>
    html`<${IngressStatus} provider=${provider} connections=${provider.connections} />`,
  Created: (provider) => html`<${Time} at=${provider.created_at} />`,
};

export function Providers() {
  const empty = html`
    <${Empty} icon="providers" title="No auth providers">
      Choose New auth provider. Triggers use those named google, slack and github.
    <//>`;
  return html`
    <${Heading} title="Auth providers"
      about="The OAuth apps that users connect to, and their ingress.">
      <${Opens} dialog=${ProviderDialog} kind="primary">New auth provider<//>
    <//>
    <${Card}>
      <${Listing} load=${load} columns=${COLUMNS} empty=${empty}
        href=${({ id }) => link(`providers/${id}`)} />
    <//>`;
}
