import { html } from "../lib/preact.js";
import { Copyable } from "./copy.js";
import { FormDialog } from "./form.js";

export const SecretDialog = ({ title, what, secret, done = () => {}, children }) => html`
  <${FormDialog} title=${title} action="Done" submit=${done} cancel=${null}>
    <p>${children}</p>
    <div class="secret"><${Copyable} text=${secret} what=${what} /></div>
  <//>`;
