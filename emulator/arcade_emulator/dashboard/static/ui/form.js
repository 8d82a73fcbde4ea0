import { isOutage } from "../lib/api.js";
import { forFields } from "../lib/field-errors.js";
import { change, online } from "../lib/live.js";
import {
  createContext,
  html,
  useContext,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "../lib/preact.js";
import { closeDialog, currentDialog, Dialog, Message, notify } from "./overlays.js";

/** Why the form around a field was refused. */
const Refusal = createContext(null);

const valuesOf = (form) => Object.fromEntries(new FormData(form));

/**
 * `submit` gets all the fields by name, and then only those that the user has changed.
 * If it throws, the cause is shown and the fields stay.
 */
export function Form({ submit, action, kind = "primary", cancel, children }) {
  const [{ busy, error }, setState] = useState({ busy: false });
  const form = useRef();
  const atFirst = useRef();
  const reachable = online.use();
  useLayoutEffect(() => void (atFirst.current = valuesOf(form.current)), []);
  useLayoutEffect(() => {
    if (reachable && isOutage(error)) setState({ busy });
  }, [reachable]);

  async function send(event) {
    event.preventDefault();
    if (busy) return;
    const values = valuesOf(form.current);
    const changes = Object.entries(values).filter(([name, now]) => now !== atFirst.current[name]);
    setState({ busy: true });
    try {
      await change(() => submit(values, Object.fromEntries(changes)));
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: forFields(error, Object.keys(values)) });
    }
  }
  const mend = ({ target }) => error?.field && target.name === error.field && setState({ busy });
  return html`
    <form ref=${form} onSubmit=${send} onInput=${mend}>
      <${Refusal.Provider} value=${error}>${children}<//>
      ${
        error &&
        !error.field &&
        html`<p class="notice bad" role="alert"><${Message} text=${error.message} /></p>`
      }
      <footer>
        ${cancel && html`<button type="button" onClick=${cancel}>Cancel</button>`}
        ${action && html`<button class=${kind} aria-disabled=${busy}>${action}</button>`}
      </footer>
    </form>`;
}

/** Closes when `submit` succeeds, and tells what it returned. */
export function FormDialog({ title, submit, ...form }) {
  async function submitAndClose(values, changes) {
    const own = currentDialog();
    const outcome = await submit(values, changes);
    if (currentDialog() === own) closeDialog();
    if (typeof outcome === "string") notify(outcome);
  }
  return html`
    <${Dialog} title=${title}>
      <${Form} submit=${submitAndClose} cancel=${closeDialog} ...${form} />
    <//>`;
}

function Labelled({ label, hint, name, control }) {
  const id = useId();
  const refusal = useContext(Refusal);
  const problem = name && refusal?.field === name ? refusal.message : null;
  useLayoutEffect(() => void (problem && document.getElementById(id).focus()), [refusal]);
  const describedBy = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(" ");
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${control({ id, "aria-describedby": describedBy || null, "aria-invalid": problem && "true" })}
      ${
        problem &&
        html`<small id="${id}-problem" role="alert"><${Message} text=${problem} /></small>`
      }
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
  const { name } = attributes;
  return html`<${Labelled} label=${label} hint=${hint} name=${name} control=${control} />`;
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
  return html`<${Labelled} label=${label} hint=${hint} name=${name} control=${control} />`;
}

/** Options that are their own labels. */
export const plain = (values) => values.map((value) => [value, value]);
