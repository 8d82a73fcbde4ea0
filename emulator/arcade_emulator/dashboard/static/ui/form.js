import { change } from "../lib/live.js";
import { html, useId, useState } from "../lib/preact.js";
import { closeDialog, currentDialog, Dialog, Message, notify } from "./overlays.js";

/** `submit` gets the fields by name. If it throws, the cause is shown and the fields stay. */
export function Form({ submit, action, kind = "primary", cancel, children }) {
  const [{ busy, error }, setState] = useState({ busy: false });
  async function send(event) {
    event.preventDefault();
    if (busy) return;
    const values = Object.fromEntries(new FormData(event.currentTarget));
    setState({ busy: true });
    try {
      await change(() => submit(values));
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return html`
    <form onSubmit=${send}>
      ${children}
      ${error && html`<p class="notice bad" role="alert"><${Message} text=${error.message} /></p>`}
      <footer>
        ${cancel && html`<button type="button" onClick=${cancel}>Cancel</button>`}
        <button class=${kind} aria-disabled=${busy}>${action}</button>
      </footer>
    </form>`;
}

/** Closes when `submit` succeeds, and tells what it returned. */
export function FormDialog({ title, submit, ...form }) {
  async function submitAndClose(values) {
    const own = currentDialog();
    const outcome = await submit(values);
    if (currentDialog() === own) closeDialog();
    if (typeof outcome === "string") notify(outcome);
  }
  return html`
    <${Dialog} title=${title}>
      <${Form} submit=${submitAndClose} cancel=${closeDialog} ...${form} />
    <//>`;
}

function Labelled({ label, hint, control }) {
  const id = useId();
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${control({ id, "aria-describedby": hint && `${id}-hint` })}
      ${hint && html`<small id="${id}-hint">${hint}</small>`}
    </div>`;
}

/** With `rows` it takes several lines. */
export function Field({ label, hint, value = "", optional, suggestions, ...attributes }) {
  // Kept from the first drawing, so that live data never replaces what the user sees.
  const [first] = useState(value ?? "");
  const control = (own) => html`
    <${attributes.rows ? "textarea" : "input"}
      defaultValue=${first}
      required=${!optional}
      autocomplete="off"
      autocapitalize="off"
      spellcheck=${false}
      list=${suggestions && `${own.id}-list`}
      ...${own}
      ...${attributes}
    />
    ${
      suggestions &&
      html`<datalist id="${own.id}-list">
      ${[...new Set(suggestions)].map((each) => html`<option key=${each} value=${each} />`)}
    </datalist>`
    }`;
  return html`<${Labelled} label=${label} hint=${hint} control=${control} />`;
}

/** `options` are `[value, label]` pairs. */
export function Select({ label, hint, name, options, value, onChange }) {
  const control = (own) => html`
    <select name=${name} onChange=${(event) => onChange?.(event.target.value)} ...${own}>
      ${options.map(
        ([each, text]) =>
          html`<option key=${each} value=${each} selected=${each === value}>${text}</option>`,
      )}
    </select>`;
  return html`<${Labelled} label=${label} hint=${hint} control=${control} />`;
}

/** Options that are their own labels. */
export const plain = (values) => values.map((value) => [value, value]);
