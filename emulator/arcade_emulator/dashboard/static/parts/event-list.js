import { arcade, control } from "../lib/api.js";
import { duration, secondsBetween, splitList } from "../lib/format.js";
import { useLive, world } from "../lib/live.js";
import { parseDuration } from "../lib/parse.js";
import { html } from "../lib/preact.js";
import { link } from "../lib/router.js";
import { Empty } from "../ui/layout.js";
import { Listing } from "../ui/table.js";
import { Badge, Named, None, Preview, Time } from "../ui/values.js";
import { statusOf } from "./delivery.js";

const WORST_FIRST = ["dead", "held", "pending", "succeeded", "canceled"];

/** By source type: its name, and the section that shows such a source. */
export const SOURCES = {
  emulator: ["Emitted"],
  schedule: ["Schedule", "schedules"],
  trigger: ["Trigger", "triggers"],
  connected_account: ["Connected user", "users"],
  provider_ingress: ["Provider ingress", "providers"],
};

/** By a provider's name: the type of the events that come through its ingress. */
export const INGRESS_TYPES = new Map([
  ["slack", "slack.message.received"],
  ["github", "github.push.received"],
]);

export function Source({ event }) {
  const [name, section] = SOURCES[event.source_type];
  return section ? html`<a href=${link(`${section}/${event.source_id}`)}>${name}</a>` : name;
}

/** The way on from the page of a source that was deleted, if it has left any events. */
export function ItsEvents({ id, filters = { source_id: id } }) {
  const { data } = useLive(() => control.get("/events/search", { ...filters, limit: 1 }));
  if (!data) return null;
  if (!data.total_count) return html`<${None}>No event of it is retained.<//>`;
  return html`<a class="button" href=${link("events", filters)}>Look for its events</a>`;
}

export const retention = () => parseDuration(world.get().settings.retention);

/** For something that was created at `since`, and whose events may have expired by now. */
export function NoEvents({ since, noun = "events", children }) {
  const outlived = secondsBetween(since, world.use().now) > retention();
  const title = outlived ? `No ${noun} in the last ${duration(retention())}` : `No ${noun} yet`;
  return html`<${Empty} title=${title}>${outlived && "Older ones are not kept. "}${children}<//>`;
}

function Outcomes({ statuses }) {
  if (!statuses.length) return html`<${None} />`;
  const badge = (status) => {
    const amount = statuses.filter((each) => each === status).length;
    return amount > 0 && html`<${Badge} status=${status}>${amount} ${status}<//>`;
  };
  return html`<span class="tags">${WORST_FIRST.map(badge)}</span>`;
}

/** A page of the project's events, each with the `statuses` of its deliveries. */
async function search(query) {
  const [page, webhooks] = await Promise.all([
    control.get("/events/search", query),
    arcade.all("/webhooks"),
  ]);
  const webhookOf = (delivery) => webhooks.find(({ id }) => id === delivery.webhook_id);
  for (const event of page.items) {
    event.statuses = event.deliveries.map((each) => statusOf(each, webhookOf(each)));
  }
  return page;
}

/** `without` names a column to leave out. */
export function EventList({ without, load = search, filters, empty }) {
  const text = filters?.text ?? "";
  // A key and its value are written as the data has them, so that the preview can find them.
  const words = splitList(text.replace(/["']?(\w+)["']?(=|:\s+)/g, '"$1":'), /[\s,]/);
  const namedDelivery = (event) => event.deliveries?.find(({ id }) => text.includes(id))?.id;
  const columns = {
    Event: (event) => html`<${Named} name=${event.type} id=${event.id} />`,
    Data(event, events) {
      const peers = events.filter(({ type }) => type === event.type).map(({ data }) => data);
      return html`<${Preview} text=${event.data} peers=${peers} words=${words} />`;
    },
    Source: (event) => html`<span class="whole"><${Source} event=${event} /></span>`,
    Deliveries: (event) => html`<${Outcomes} statuses=${event.statuses} />`,
    Time: (event) => html`<${Time} at=${event.timestamp} />`,
  };
  delete columns[without];
  return html`<${Listing} load=${load} filters=${filters} columns=${columns} empty=${empty}
    href=${(event) => link(`events/${event.id}`, { delivery: namedDelivery(event) })} />`;
}
