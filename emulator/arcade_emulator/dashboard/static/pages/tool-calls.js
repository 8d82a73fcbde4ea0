import { control } from "../lib/api.js";
import { number } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { link, route } from "../lib/router.js";
import { Card, Empty, Heading, Live } from "../ui/layout.js";
import { Listing, Table, Tabs } from "../ui/table.js";
import { Badge, Named, None, Preview, Time } from "../ui/values.js";

export const toolLink = (name) => link(`tools/${encodeURIComponent(name)}`);

export const Outcome = ({ call }) => html`
  <span class="tags">
    <${Badge} status=${call.outcome} />
    ${call.status_code === null && html`<${Badge} status="pending">answer lost<//>`}
  </span>`;

const CALL_COLUMNS = {
  Call: (call) => html`<${Named} name=${call.tool_name} id=${call.id} />`,
  Input(call, calls) {
    const peers = calls.filter(({ tool_name }) => tool_name === call.tool_name);
    return html`<${Preview} text=${call.input} peers=${peers.map(({ input }) => input)} />`;
  },
  User: (call) => html`<span class="roomy">${call.user_id ?? html`<${None} />`}</span>`,
  Outcome: (call) => html`<${Outcome} call=${call} />`,
  Time: (call) => html`<${Time} at=${call.called_at} />`,
};

export const kindOf = (tool) => (tool.stubbed ? "A stub" : "Built in, on the emulated mailbox");

const TOOL_COLUMNS = {
  Name: (tool) => tool.name,
  Kind: kindOf,
  Provider: (tool) => tool.provider_id ?? html`<${None} />`,
  "Took effect": (tool) => number(tool.effects),
};

/** Those of one `tool`, or all. */
export function Calls({ tool }) {
  const { outcome = "" } = route.use().query;
  const tabs = html`
    <${Tabs} name="outcome" label="Outcome" values=${["succeeded", "failed", "rejected"]} />`;
  const empty = outcome
    ? html`<${Empty} title="No ${outcome} calls">Choose All to see any others.<//>`
    : html`<${Empty} icon="calls" title="No calls">
        Point your app's Arcade client at this emulator. Its calls are kept as long as events are.
      <//>`;
  return html`
    <${Card} title="Calls" actions=${tabs}>
      <${Listing} load=${(query) => control.get("/tool_calls", query)}
        filters=${{ outcome, tool_name: tool }} columns=${CALL_COLUMNS} empty=${empty}
        href=${({ id }) => link(`calls/${id}`)} />
    <//>`;
}

export const ToolCalls = () => html`
  <${Heading} title="Tool calls"
    about="What your app has asked Arcade's tools to do, newest first. No real tool runs." />
  <${Calls} />
  <${Card} title="Tools">
    <${Live} load=${() => control.all("/tools")}>
      ${(tools) =>
        html`<${Table} items=${tools} columns=${TOOL_COLUMNS}
          href=${({ name }) => toolLink(name)} />`}
    <//>
  <//>`;
