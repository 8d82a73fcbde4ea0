import { number } from "../lib/format.js";
import { html } from "../lib/preact.js";
import { go, here, route } from "../lib/router.js";
import { Empty, Live } from "./layout.js";

/**
 * `columns` maps headings to functions of an item and of all the items.
 * With `href`, the first cell links to `href(item)`.
 */
export function Table({ items, columns, href }) {
  const cells = Object.entries(columns);
  const open = (item) => (event) => {
    if (href && !event.target.closest("a, button") && getSelection().isCollapsed) go(href(item));
  };
  const cell =
    (item) =>
    ([name, show], at) =>
      html`<td data-label=${name}>
        ${at || !href ? show(item, items) : html`<a href=${href(item)}>${show(item, items)}</a>`}
      </td>`;
  const row = (item) =>
    html`<tr key=${href?.(item) ?? item.id} onClick=${open(item)}>${cells.map(cell(item))}</tr>`;
  return html`
    <table class=${href && "linked"}>
      <thead><tr>${cells.map(([name]) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>
        ${items.map(row)}
      </tbody>
    </table>`;
}

function Pager({ page: { offset, limit, page_count, total_count } }) {
  const last = Math.floor((total_count - 1) / limit) * limit;
  // A link that leads nowhere stays a link, so that it keeps the keyboard's focus.
  const step = (label, wanted) => {
    const target = Math.max(0, Math.min(wanted, Math.max(last, offset)));
    const href = here({ offset: target });
    return html`<a class="button" href=${href} aria-disabled=${target === offset}>${label}</a>`;
  };
  return html`
    <nav class="pager" aria-label="Pages" data-counts-clicks>
      <span>${number(offset + 1)}–${number(offset + page_count)} of ${number(total_count)}</span>
      <div class="actions">
        ${step("Newest", 0)}${step("Newer", offset - limit)}
        ${step("Older", offset + limit)}${step("Oldest", last)}
      </div>
    </nav>`;
}

/** Tabs that set the URL's field `name` to one of the `values`, or to nothing. */
export function Tabs({ name, label, values }) {
  const chosen = route.use().query[name] ?? "";
  const tab = (value) => html`
    <a href=${here({ [name]: value, offset: 0 })} aria-current=${value === chosen}>
      ${value || "all"}
    </a>`;
  return html`<nav class="tabs" aria-label=${label}>${["", ...values].map(tab)}</nav>`;
}

/** One page of a collection. `load` gets the URL's `offset` and the `filters`. */
export function Listing({ load, filters, empty, ...table }) {
  const query = { ...filters, offset: route.use().query.offset };
  function draw(page) {
    if (!page.total_count) return empty;
    if (!page.page_count) {
      const back = html`<a class="button" href=${here({ offset: 0 })}>Go to the first page</a>`;
      return html`<${Empty} title="This page is past the end" action=${back} />`;
    }
    return html`
      <${Table} items=${page.items} ...${table} />
      ${(page.total_count > page.limit || page.offset > 0) && html`<${Pager} page=${page} />`}`;
  }
  return html`<${Live} load=${() => load(query)} subject=${JSON.stringify(query)}>${draw}<//>`;
}
