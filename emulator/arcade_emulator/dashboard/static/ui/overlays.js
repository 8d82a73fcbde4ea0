// The one open dialog, and the messages that come and go.
import { isOutage } from "../lib/api.js";
import { online } from "../lib/live.js";
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import { route } from "../lib/router.js";
import { store } from "../lib/store.js";
import { Icon } from "./icons.js";

const TOAST_MS = 5000;
const dialog = store(null);
const toast = store(null);
let opened = 0;

export function openDialog(content) {
  dismiss();
  dialog.set({ content, key: ++opened });
}

export const dismiss = () => toast.set(null);
export const closeDialog = () => dialog.set(null);
export const currentDialog = dialog.get;

/** A message replaces the one before it. */
export function notify(text) {
  const message = { text };
  toast.set(message);
  setTimeout(() => toast.get() === message && dismiss(), TOAST_MS);
}

/** A failure stays until the user acts again, or until the outage that caused it is over. */
export const notifyFailure = (error) => toast.set({ text: error.message, error });

/** The API marks the names in its messages with backticks. */
export const Message = ({ text }) =>
  text.split("`").map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));

const Close = ({ label, onClick }) => html`
  <button type="button" class="bare close" aria-label=${label} onClick=${onClick}>
    <${Icon} name="close" />
  </button>`;

export function Dialog({ title, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    const shown = element.current;
    shown.showModal();
    // Closing it, and not only removing it, returns the focus to the button that opened it.
    return () => shown.close();
  }, []);
  const cancel = (event) => {
    event.preventDefault();
    closeDialog();
  };
  return html`
    <dialog ref=${element} aria-labelledby="dialog-title" onCancel=${cancel}>
      <h2 id="dialog-title">${title}</h2>
      ${children}
      <${Close} label="Close" onClick=${closeDialog} />
    </dialog>`;
}

export function Overlays() {
  const open = dialog.use();
  const message = toast.use();
  const { project } = route.use();
  // Neither may outlive its project: a form would be sent to the next one.
  useLayoutEffect(() => () => [dialog, toast].forEach((each) => each.set(null)), [project]);
  const reachable = online.use();
  useLayoutEffect(() => {
    if (reachable && isOutage(message?.error)) dismiss();
  }, [reachable]);
  return html`
    ${open && html`<div key=${open.key}>${open.content}</div>`}
    <div class="toasts" role="status">
      ${
        message &&
        html`<div class="toast ${message.error ? "failed" : ""}">
        <p><${Message} text=${message.text} /></p>
        <${Close} label="Dismiss" onClick=${dismiss} />
      </div>`
      }
    </div>`;
}

addEventListener("popstate", closeDialog);
