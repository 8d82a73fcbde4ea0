// The blocks that pages are made of.
import { useLive } from "../lib/live.js";
import { html, useId, useLayoutEffect, useRef } from "../lib/preact.js";
import { CopyButton } from "./copy.js";
import { Icon } from "./icons.js";
import { Message } from "./overlays.js";
import { Json } from "./values.js";

const WHY_GONE =
  ". It may have been deleted, have passed its retention, " +
  "or be from before a reset or a restart without --db.";

export function Heading({ title, badges, about, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    document.title = `${title} · arcade-emulator`;
  }, [title]);
  // As after a real page load, the keyboard and a screen reader start at the top of the new view.
  useLayoutEffect(() => element.current.focus({ preventScroll: true }), []);
  return html`
    <header class="heading">
      <div>
        <div class="title"><h1 ref=${element} tabindex="-1">${title}</h1>${badges}</div>
        ${about && html`<p class="muted">${about}</p>`}
      </div>
      <div class="actions">${children}</div>
    </header>`;
}

export function Card({ title, actions, children }) {
  const id = useId();
  return html`
    <section class="card" aria-labelledby=${title && id}>
      ${
        title &&
        html`<header><h2 id=${id}>${title}</h2><div
      class="actions">${actions}</div></header>`
      }
      ${children}
    </section>`;
}

export const JsonCard = ({ title, text }) => html`
  <${Card} title=${title} actions=${html`<${CopyButton} text=${text}
    what=${title.toLowerCase()} />`}>
    <${Json} text=${text} label="${title} as JSON" />
  <//>`;

/** `of` maps names to values. A name whose value is missing is left out. */
export const Facts = ({ of }) => html`
  <dl class="facts">
    ${Object.entries(of).map(
      ([name, value]) => value && html`<div key=${name}><dt>${name}</dt><dd>${value}</dd></div>`,
    )}
  </dl>`;

/** A notice for each of the texts that is there. */
export const Notices = ({ texts, tone = "" }) =>
  texts.filter(Boolean).map((text) => html`<p class="notice ${tone}">${text}</p>`);

export const Empty = ({ icon, title, action, children }) => html`
  <div class="empty">
    ${icon && html`<${Icon} name=${icon} />`}
    <strong>${title}</strong>
    <p>${children}</p>
    ${action && html`<div class="actions">${action}</div>`}
  </div>`;

/** Draws its child, a function, with the latest that `load` gave. `ifGone` is a way on. */
export function Live({ load, subject, ifGone, children }) {
  const { data, error } = useLive(load, subject);
  if (data) return children(data);
  if (!error) return html`<p class="loading">Loading…</p>`;
  const gone = error.status === 404;
  return html`
    <${Empty} icon="missing" title=${gone ? "Not found" : "This cannot be shown"}
      action=${gone && ifGone}>
      <${Message} text=${error.message} />
      ${gone && WHY_GONE}
    <//>`;
}
