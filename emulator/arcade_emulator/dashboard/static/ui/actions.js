// Buttons that change something.
import { change } from "../lib/live.js";
import { html, useState } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { FormDialog } from "./form.js";
import { Notices } from "./layout.js";
import { dismiss, notify, notifyFailure, openDialog } from "./overlays.js";

/** Calls `run`, and tells what it returned or why it failed. */
export function Action({ run, kind, children }) {
  const [busy, setBusy] = useState(false);
  async function click() {
    if (busy) return;
    setBusy(true);
    dismiss();
    try {
      const outcome = await change(run);
      if (typeof outcome === "string") notify(outcome);
    } catch (error) {
      notifyFailure(error);
    }
    setBusy(false);
  }
  // Not `disabled`, which would drop the keyboard's focus.
  return html`<button class=${kind} aria-disabled=${busy} onClick=${click}>${children}</button>`;
}

/** Opens the component `dialog`, which gets the other properties. */
export function Opens({ dialog, kind, children, ...properties }) {
  const open = () => openDialog(html`<${dialog} ...${properties} />`);
  return html`<button class=${kind} aria-haspopup="dialog" onClick=${open}>${children}</button>`;
}

export const Toggle = ({ enabled, set }) =>
  html`<${Action} run=${() => set(!enabled)}>${enabled ? "Disable" : "Enable"}<//>`;

/** `warnings` name what else will break. With an `obstacle`, deleting is not offered. */
function ConfirmDelete({ noun, consequence, warnings = [], obstacle, remove, list }) {
  async function submit() {
    await remove();
    go(link(list), { replace: true });
    return `The ${noun} is deleted.`;
  }
  return html`
    <${FormDialog} title="Delete this ${noun}?" action=${!obstacle && "Delete"} kind="destructive"
      submit=${submit}>
      <p>${obstacle || consequence}</p>
      ${!obstacle && html`<${Notices} texts=${warnings} />`}
    <//>`;
}

export const Delete = (properties) =>
  html`<${Opens} dialog=${ConfirmDelete} kind="danger" ...${properties}>Delete<//>`;
