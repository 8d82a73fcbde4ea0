import { emulator } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { route } from "../lib/router.js";
import { ContentDialog, ResendDialog, Result, XmlMap } from "../parts/cdata-message.js";
import { Unaccepted } from "../parts/unaccepted.js";
import { Opens } from "../ui/actions.js";
import { Copyable, CopyButton } from "../ui/copy.js";
import { Card, Empty, Facts, Heading, Live, Notices } from "../ui/layout.js";
import { Message } from "../ui/overlays.js";
import { Listing, Tabs } from "../ui/table.js";
import { Badge, Time } from "../ui/values.js";
import { connectorPath } from "./connectors.js";

const DIGEST = "A client that uses digest authentication gets one 401 before it is accepted.";

function Actions({ path, message, map }) {
  const opens = (dialog, label) =>
    html`<${Opens} dialog=${dialog} path=${path} message=${message} map=${map}>${label}<//>`;
  return html`
    <span class="actions">
      <${Badge} status=${message.status} />
      ${opens(ContentDialog, "Show")}
      ${map && message.status !== "pending" && opens(ResendDialog, "Resend")}
    </span>`;
}

const columns = (path, map) => ({
  Message: (message) => html`<code>${message.id}</code>`,
  Status: (message) => html`<${Actions} path=${path} message=${message} map=${map} />`,
  Result: (message) => html`<${Result} message=${message} map=${map} />`,
  Runs: (message) => message.runs,
  User: (message) => html`<span class="roomy">${message.user}</span>`,
  File: (message) => html`<${CopyButton} text=${message.file} what="path of its file" />`,
  Received: (message) => html`<${Time} at=${message.received_at} />`,
});

function Messages({ path, map }) {
  const { status = "" } = route.use().query;
  const tabs = html`
    <${Tabs} name="status" label="Status"
      values=${["pending", "succeeded", "skipped", "failed"]} />`;
  const empty = status
    ? html`<${Empty} title="No ${status} messages">Choose All to see any others.<//>`
    : html`<${Empty} title="No messages">
        Each request that its endpoint accepts becomes one. Point a webhook at the endpoint.
      <//>`;
  return html`
    <${Card} title="Messages" actions=${tabs}>
      <${Listing} load=${(query) => emulator.get(`${path}/messages`, query)} filters=${{ status }}
        columns=${columns(path, map)} empty=${empty} />
    <//>`;
}

export function Connector({ id }) {
  const { workspace = "Default" } = route.use().query;
  const path = connectorPath(encodeURIComponent(workspace), id);
  function draw(connector) {
    const facts = {
      Endpoint: html`<${Copyable} text=${connector.url} what="endpoint" />`,
      Workspace: connector.workspace,
      Format: connector.format,
      "Output folder": html`<${Copyable} text=${connector.output_dir} what="folder's path" />`,
    };
    return html`
      <${Heading} title=${connector.id} />
      <${Notices} texts=${connector.warnings.map((text) => html`<${Message} text=${text} />`)} />
      <div class="columns">
        <${Card} title="Details"><${Facts} of=${facts} /><//>
        ${connector.map && html`<${Card} title="Map"><${XmlMap} map=${connector.map} /><//>`}
      </div>
      <${Messages} key=${path} path=${path} map=${connector.map} />
      <${Unaccepted} key="refused ${path}" title="Refused requests" note=${DIGEST}
        load=${() => emulator.get(`${path}/unaccepted`)} />`;
  }
  return html`<${Live} load=${() => emulator.get(path)} subject=${path}>${draw}<//>`;
}
