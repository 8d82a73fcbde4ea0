// The one open dialog, and the messages that come and go.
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

/** A message replaces the one before it. A failure stays until the user acts again. */
export function notify(text, failed = false) {
  const message = { text, failed };
  toast.set(message);
  if (!failed) setTimeout(() => toast.get() === message && toast.set(null), TOAST_MS);
}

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
  return html`
    ${open && html`<div key=${open.key}>${open.content}</div>`}
    <div class="toasts" role="status">
      ${
        message &&
        html`<div class="toast ${message.failed ? "failed" : ""}">
        <p><${Message} text=${message.text} /></p>
        <${Close} label="Dismiss" onClick=${dismiss} />
      </div>`
      }
    </div>`;
}

addEventListener("popstate", closeDialog);
