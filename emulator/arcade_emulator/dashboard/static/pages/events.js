import { control } from "../lib/api.js";
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import { go, link, route } from "../lib/router.js";
import { EmitDialog } from "../parts/emit.js";
import { EventList, SOURCES } from "../parts/event-list.js";
import { EventTypeField } from "../parts/fields.js";
import { Opens } from "../ui/actions.js";
import { Field, Select } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";

const SOURCE_OPTIONS = [
  ["", "Any"],
  ...Object.entries(SOURCES).map(([type, [name]]) => [type, name]),
];

function Filters({ filters, filtered }) {
  const form = useRef();
  // The URL also changes by a link, or by the Back button.
  useLayoutEffect(() => {
    for (const [name, value] of Object.entries(filters)) form.current.elements[name].value = value;
  }, Object.values(filters));
  function apply(event) {
    event.preventDefault();
    const values = [...new FormData(form.current)].map(([name, value]) => [name, value.trim()]);
    go(link("events", Object.fromEntries(values)));
  }
  return html`
    <form class="filters" role="search" ref=${form} onSubmit=${apply} onChange=${apply}>
      <${EventTypeField} name="type" optional placeholder="Any" />
      <${Select} label="Source" name="source_type" options=${SOURCE_OPTIONS} />
      <${Field} label="Source id" name="source_id" optional placeholder="Any" />
      <div class="actions">
        <button>Filter</button>
        ${filtered && html`<a class="button" href=${link("events")}>Clear</a>`}
      </div>
    </form>`;
}

export function Events() {
  const { type = "", source_type = "", source_id = "" } = route.use().query;
  const filters = { type, source_type, source_id };
  const filtered = Object.values(filters).some(Boolean);
  const start = html`<a class="button" href=${link("webhooks")}>Go to Webhooks</a>`;
  const empty = filtered
    ? html`<${Empty} icon="missing" title="No event matches">
        A type or an id must match exactly. Change the filters, or clear them.
      <//>`
    : html`<${Empty} icon="events" title="No events yet" action=${start}>
        Create a webhook for your receiver, then emit an event or let a schedule publish one.
      <//>`;
  return html`
    <${Heading} title="Events" about="All that this project has published, newest first.">
      <${Opens} dialog=${EmitDialog} kind="primary" type=${type}>Emit an event<//>
    <//>
    <${Card}>
      <${Filters} filters=${filters} filtered=${filtered} />
      <${EventList} load=${(query) => control.get("/events", query)} filters=${filters}
        empty=${empty} />
    <//>`;
}
