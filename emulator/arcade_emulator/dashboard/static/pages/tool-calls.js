import { control } from "../lib/api.js";
import { number } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { link, route } from "../lib/router.js";
import { CALL_COLUMNS, callLink, CauseInShort, Outcome } from "../parts/cause.js";
import { Unaccepted } from "../parts/unaccepted.js";
import { Card, Empty, Heading, Live } from "../ui/layout.js";
import { Listing, Table, Tabs } from "../ui/table.js";
import { None, Time } from "../ui/values.js";

export const toolLink = (name) => link(`tools/${encodeURIComponent(name)}`);

const COLUMNS = {
  ...CALL_COLUMNS,
  Cause: (call) => html`<${CauseInShort} cause=${call.cause} />`,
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
  const { outcome = "", delivery_id } = route.use().query;
  const tabs = html`
    <${Tabs} name="outcome" label="Outcome" values=${["succeeded", "failed", "rejected"]} />`;
  const empty = outcome
    ? html`<${Empty} title="No ${outcome} calls">Choose All to see any others.<//>`
    : html`<${Empty} icon="calls" title="No calls">
        Point your app's Arcade client at this emulator. Its calls are kept as long as events are.
      <//>`;
  return html`
    <${Card} title=${delivery_id ? `Calls of ${delivery_id}` : "Calls"} actions=${tabs}>
      <${Listing} load=${(query) => control.get("/tool_calls", query)}
        filters=${{ outcome, delivery_id, tool_name: tool }} columns=${COLUMNS} empty=${empty}
        href=${callLink} />
    <//>`;
}

export const ToolCalls = () => html`
  <${Heading} title="Tool calls"
    about="What your app has asked Arcade's tools to do, newest first. No real tool runs." />
  <${Calls} />
  <${Unaccepted} title="Malformed calls" load=${() => control.get("/tool_calls/unaccepted")} />
  <${Card} title="Tools">
    <${Live} load=${() => control.all("/tools")}>
      ${(tools) =>
        html`<${Table} items=${tools} columns=${TOOL_COLUMNS}
          href=${({ name }) => toolLink(name)} />`}
    <//>
  <//>`;
