import { control } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog } from "../ui/form.js";

function MailDialog({ connection }) {
  async function submit({ from, to, cc, subject, body }) {
    const mail = { from, to: to.trim() || undefined, cc: cc.trim() || undefined, subject, body };
    await control.post(`/connections/${connection.id}/gmail/messages`, mail);
    return "The mail is in the mailbox. A Gmail trigger finds it at its next poll.";
  }
  return html`
    <${FormDialog} title="Send a test mail" action="Send" submit=${submit}>
      <p>It goes to the emulated mailbox of ${connection.user_id}, and nowhere else.</p>
      <${Field} label="From" name="from" value="sender@example.com" />
      <div class="fields">
        <${Field} label="To" name="to" optional placeholder=${connection.user_id} />
        <${Field} label="Cc" name="cc" optional />
      </div>
      <${Field} label="Subject" name="subject" optional value="A test mail" />
      <${Field} label="Body" name="body" optional rows="3" />
    <//>`;
}

export const SendMail = ({ connection }) =>
  connection.provider_id === "google" &&
  html`<${Opens} dialog=${MailDialog} connection=${connection}>Send a test mail<//>`;
