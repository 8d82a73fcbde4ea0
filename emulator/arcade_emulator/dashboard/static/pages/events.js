import { arcade, control } from "../lib/api.js";
import { capitalized, count, duration } from "../lib/format.js";
import { useLive } from "../lib/live.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { go, link, queryString, route } from "../lib/router.js";
import { EmitDialog } from "../parts/emit.js";
import { EventList, retention, SOURCES } from "../parts/event-list.js";
import { EventTypeField } from "../parts/fields.js";
import { Opens } from "../ui/actions.js";
import { Field, Select } from "../ui/form.js";
import { Card, Empty, Heading } from "../ui/layout.js";

const TYPING_PAUSE_MS = 250;
const FILTERS = ["text", "delivery_status", "type", "source_type", "source_id"];
const STATUS_OPTIONS = [
  ["", "Any"],
  ["pending", "Pending or held"],
  ...["succeeded", "dead", "canceled", "none"].map((status) => [status, capitalized(status)]),
];
const SOURCE_OPTIONS = [
  ["", "Any"],
  ...Object.entries(SOURCES).map(([type, [name]]) => [type, name]),
];

// The search is part of a URL, and the emulator takes one of up to 8,190 characters.
const LONGEST_SEARCH = 6000;
const TOO_LONG = "This is too long to search for, and has no id in it. Give a shorter part of it.";

/** A text that fits into a URL: as it is, or else the ids in it. Null if it has none. */
function fitting(text) {
  const fits = (some) => queryString({ some }).length <= LONGEST_SEARCH;
  if (fits(text)) return text;
  const ids = [...new Set(text.match(/(evt|msg)_[0-9a-f]+/g))].join(" ");
  return ids && fits(ids) ? ids : null;
}

function Filters({ filters, filtered }) {
  const form = useRef();
  const typing = useRef();
  const [tooLong, setTooLong] = useState(false);
  // The URL also changes by a link, or by the Back button.
  useLayoutEffect(() => {
    for (const [name, value] of Object.entries(filters)) {
      const field = form.current.elements[name];
      if (field.value.trim() !== value) field.value = value;
    }
    return () => clearTimeout(typing.current);
  }, Object.values(filters));
  function apply(event) {
    event.preventDefault();
    clearTimeout(typing.current);
    const typed = Object.fromEntries(new FormData(form.current));
    const text = fitting(typed.text);
    setTooLong(text === null);
    if (text === null) return;
    const values = Object.entries({ ...typed, text }).map(([name, value]) => [name, value.trim()]);
    const changed = values.filter(([name, value]) => value !== filters[name]);
    // Leaving a field sends it again, and that must not lose the page.
    if (!changed.length) return;
    // Back undoes a search as a whole, and not letter by letter.
    const refines = filters.text !== "" && changed.every(([name]) => name === "text");
    go(link("events", Object.fromEntries(values)), { replace: refines });
  }
  function applySoon(event) {
    clearTimeout(typing.current);
    typing.current = setTimeout(apply, TYPING_PAUSE_MS, event);
  }
  return html`
    <form class="filters" role="search" ref=${form} onSubmit=${apply} onChange=${apply}>
      <${Field} label="Search" name="text" type="search" optional
        placeholder="Text in the data, an id or a line of a log" onInput=${applySoon} />
      <${Select} label="Delivery" name="delivery_status" options=${STATUS_OPTIONS} />
      <${EventTypeField} name="type" optional placeholder="Any" />
      <${Select} label="Source" name="source_type" options=${SOURCE_OPTIONS} />
      <${Field} label="Source id" name="source_id" optional placeholder="Any" />
      <div class="actions">
        <button>Filter</button>
        ${filtered && html`<a class="button" href=${link("events")}>Clear</a>`}
      </div>
    </form>
    ${tooLong && html`<p class="notice bad" role="alert">${TOO_LONG}</p>`}`;
}

const keptFor = () => `Events are kept for ${duration(retention())}.`;

function NoMatch({ filters }) {
  const { text, type, source_id } = filters;
  const isNarrowed = text && FILTERS.some((name) => name !== "text" && filters[name]);
  const load = async () => isNarrowed && control.get("/events/search", { text, limit: 1 });
  const { data, outdated } = useLive(load, JSON.stringify(filters));
  if (outdated) return null;
  if (data?.total_count) {
    const clear = html`<a class="button" href=${link("events", { text })}>Search without them</a>`;
    return html`
      <${Empty} icon="missing" title="No event matches" action=${clear}>
        The search finds ${count(data.total_count, "event")}, which the other filters hide.
      <//>`;
  }
  const isId = /(evt|msg)_/.test(text);
  return html`
    <${Empty} icon="missing" title="No event matches">
      ${isId && "An id must be whole, and from this project. "}
      ${text && !isId && "Each word must be in an event's type or data. "}
      ${(type || source_id) && "A type or a source's id must match exactly. "}
      ${keptFor()} Change the filters, or clear them.
    <//>`;
}

function NothingPublished() {
  const { data } = useLive(() => arcade.get("/webhooks", { limit: 1 }));
  if (!data) return null;
  const advice = data.total_count
    ? "Emit an event, or let a schedule publish one."
    : "Create a webhook for your receiver, then emit an event or let a schedule publish one.";
  const start = html`<a class="button" href=${link("webhooks")}>Go to Webhooks</a>`;
  return html`
    <${Empty} icon="events" title="No events" action=${!data.total_count && start}>
      ${advice} ${keptFor()}
    <//>`;
}

export function Events() {
  const { query } = route.use();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query[name] ?? ""]));
  const filtered = Object.values(filters).some(Boolean);
  const empty = filtered ? html`<${NoMatch} filters=${filters} />` : html`<${NothingPublished} />`;
  return html`
    <${Heading} title="Events" about="All that this project has published, newest first.">
      <${Opens} dialog=${EmitDialog} kind="primary" type=${filters.type}>Emit an event<//>
    <//>
    <${Card}>
      <${Filters} filters=${filters} filtered=${filtered} />
      <${EventList} filters=${filters} empty=${empty} />
    <//>`;
}
