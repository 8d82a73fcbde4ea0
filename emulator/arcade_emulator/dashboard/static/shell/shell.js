// What surrounds every page: navigation, the project and the clock.
import { emulator } from "../lib/api.js";
import { useLive, world } from "../lib/live.js";
import { html, useLayoutEffect } from "../lib/preact.js";
import { link, route } from "../lib/router.js";
import { Event } from "../pages/event.js";
import { Events } from "../pages/events.js";
import { Provider } from "../pages/provider.js";
import { Providers } from "../pages/providers.js";
import { Schedule } from "../pages/schedule.js";
import { Schedules } from "../pages/schedules.js";
import { Trigger } from "../pages/trigger.js";
import { Triggers } from "../pages/triggers.js";
import { User } from "../pages/user.js";
import { Users } from "../pages/users.js";
import { Webhook } from "../pages/webhook.js";
import { Webhooks } from "../pages/webhooks.js";
import { Icon } from "../ui/icons.js";
import { Empty } from "../ui/layout.js";
import { Clock } from "./clock.js";
import { Brand, ProjectButton } from "./projects.js";

const SECTIONS = new Map([
  ["events", { name: "Events", List: Events, Detail: Event }],
  ["webhooks", { name: "Webhooks", List: Webhooks, Detail: Webhook }],
  ["schedules", { name: "Schedules", List: Schedules, Detail: Schedule }],
  ["triggers", { name: "Triggers", List: Triggers, Detail: Trigger }],
  ["users", { name: "Connected users", List: Users, Detail: User }],
  ["providers", { name: "Auth providers", List: Providers, Detail: Provider }],
]);

async function readWorld() {
  const [summary, clock] = await Promise.all([emulator.get("/world"), emulator.get("/clock")]);
  return { ...summary, ...clock, readAt: performance.now() };
}

function Page({ section, id }) {
  useLayoutEffect(() => void scrollTo(0, 0), []);
  if (!SECTIONS.has(section)) {
    const home = html`<a class="button" href=${link("events")}>Go to Events</a>`;
    return html`<${Empty} icon="missing" title="There is no such page" action=${home} />`;
  }
  const { name, List, Detail } = SECTIONS.get(section);
  if (!id) return html`<${List} />`;
  return html`
    <a class="back" href=${link(section)}>‹ All ${name.toLowerCase()}</a>
    <${Detail} id=${id} />`;
}

export function Shell() {
  const { section, id } = route.use();
  const { data, error } = useLive(readWorld);
  // Not in an effect: the first drawing of a page needs the time already.
  if (data && data !== world.get()) world.set(data);
  const problem = error && html`<p class="notice bad" role="alert">${error.message}</p>`;
  if (!data) return problem;
  const entry = ([path, { name }]) => html`
    <a href=${link(path)} aria-current=${path === section ? "page" : null}>
      <${Icon} name=${path} />${name}
    </a>`;
  return html`
    <div class="shell">
      <button class="skip" onClick=${() => document.querySelector("h1")?.focus()}>
        Skip to the page
      </button>
      <aside>
        <${Brand} />
        <${ProjectButton} />
        <nav aria-label="Sections">${[...SECTIONS].map(entry)}</nav>
      </aside>
      <${Clock} reachable=${!error} />
      <main>${problem}<${Page} key="${section}/${id}" section=${section} id=${id} /></main>
    </div>`;
}
