import { emulator } from "../lib/api.js";
import { number } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Card, Empty, Heading } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, None } from "../ui/values.js";

/** Both parts are percent-encoded already. */
export const connectorPath = (workspace, id) => `/cdata/workspaces/${workspace}/connectors/${id}`;

async function withCounts(connector) {
  const path = connectorPath(...[connector.workspace, connector.id].map(encodeURIComponent));
  const total = async (status) =>
    (await emulator.get(`${path}/messages`, { status, limit: 1 })).total_count;
  const [messages, failed] = await Promise.all([total(), total("failed")]);
  return { ...connector, messages, failed };
}

async function load(query) {
  const page = await emulator.get("/cdata/connectors", query);
  return { ...page, items: await Promise.all(page.items.map(withCounts)) };
}

const COLUMNS = {
  Connector: (connector) => connector.id,
  Workspace: (connector) => connector.workspace,
  Format: (connector) => connector.format,
  Messages: (connector) => number(connector.messages),
  Failed: ({ failed }) =>
    failed ? html`<${Badge} status="failed">${number(failed)} failed<//>` : html`<${None} />`,
};

export function Connectors() {
  const empty = html`
    <${Empty} icon="connectors" title="No connectors">
      They come from the config file's cdata section, and belong to the main world.
    <//>`;
  const href = ({ id, workspace }) => link(`connectors/${encodeURIComponent(id)}`, { workspace });
  return html`
    <${Heading} title="CData connectors"
      about="CData Arc Webhook connectors. All projects of this world share them." />
    <${Card}><${Listing} load=${load} columns=${COLUMNS} empty=${empty} href=${href} /><//>`;
}
