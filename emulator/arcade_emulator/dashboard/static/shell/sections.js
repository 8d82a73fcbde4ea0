// The pages, and the navigation between them.
import { emulator } from "../lib/api.js";
import { useLive, world } from "../lib/live.js";
import { html, useLayoutEffect } from "../lib/preact.js";
import { backTo, link } from "../lib/router.js";
import { App } from "../pages/app.js";
import { Connector } from "../pages/connector.js";
import { Connectors } from "../pages/connectors.js";
import { Event } from "../pages/event.js";
import { Events } from "../pages/events.js";
import { Provider } from "../pages/provider.js";
import { Providers } from "../pages/providers.js";
import { Schedule } from "../pages/schedule.js";
import { Schedules } from "../pages/schedules.js";
import { ToolCall } from "../pages/tool-call.js";
import { ToolCalls } from "../pages/tool-calls.js";
import { Tool } from "../pages/tool.js";
import { Trigger } from "../pages/trigger.js";
import { Triggers } from "../pages/triggers.js";
import { User } from "../pages/user.js";
import { Users } from "../pages/users.js";
import { Webhook } from "../pages/webhook.js";
import { Webhooks } from "../pages/webhooks.js";
import { Icon } from "../ui/icons.js";
import { Empty } from "../ui/layout.js";
import { Badge } from "../ui/values.js";

/** One with a `parent` is listed on that section's page, and has no entry of its own. */
const SECTIONS = new Map([
  ["events", { name: "Events", List: Events, Detail: Event }],
  ["webhooks", { name: "Webhooks", List: Webhooks, Detail: Webhook }],
  ["schedules", { name: "Schedules", List: Schedules, Detail: Schedule }],
  ["triggers", { name: "Triggers", List: Triggers, Detail: Trigger }],
  ["users", { name: "Connected users", List: Users, Detail: User }],
  ["providers", { name: "Auth providers", List: Providers, Detail: Provider }],
  ["calls", { name: "Tool calls", List: ToolCalls, Detail: ToolCall }],
  ["tools", { parent: "calls", Detail: Tool }],
  ["connectors", { name: "CData", all: "connectors", List: Connectors, Detail: Connector }],
  ["app", { name: "App", List: App }],
]);

const listOf = (section) => SECTIONS.get(section)?.parent ?? section;

export function Page({ section, id }) {
  useLayoutEffect(() => void scrollTo(0, 0), []);
  const Shown = SECTIONS.get(section)?.[id ? "Detail" : "List"];
  if (!Shown) {
    const home = html`<a class="button" href=${link("events")}>Go to Events</a>`;
    return html`<${Empty} icon="missing" title="There is no such page" action=${home} />`;
  }
  const { name, all = name.toLowerCase() } = SECTIONS.get(listOf(section));
  return html`
    ${id && html`<a class="back" data-back href=${backTo(listOf(section))}>‹ All ${all}</a>`}
    <${Shown} id=${id} />`;
}

/** CData and the app have an entry only where the server has them. */
export function Navigation({ section }) {
  const { data: connectors } = useLive(() => emulator.get("/cdata/connectors", { limit: 1 }));
  const { data: { processes = [] } = {} } = useLive(async () =>
    world.get().is_first_project ? emulator.get("/app") : {},
  );
  const absent = { connectors: !connectors?.total_count, app: !processes.length };
  const exited = processes.some(({ state }) => state === "exited");
  const entry = ([path, { name }]) =>
    name &&
    !absent[path] &&
    html`
      <a key=${path} href=${link(path)} aria-current=${path === listOf(section) ? "page" : null}>
        <${Icon} name=${path} />${name}
        ${path === "app" && exited && html`<${Badge} status="exited" />`}
      </a>`;
  return html`<nav aria-label="Sections">${[...SECTIONS].map(entry)}</nav>`;
}
