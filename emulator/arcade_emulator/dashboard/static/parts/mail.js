import { control } from "../lib/api.js";
import { useLive } from "../lib/live.js";
import { html } from "../lib/preact.js";
import { Opens } from "../ui/actions.js";
import { Field, FormDialog } from "../ui/form.js";
import { Notices } from "../ui/layout.js";

export const GMAIL = "gmail.message.received";

/** What keeps a trigger from polling, to be put after "once it is". */
export const awaitedState = ({ enabled, health }) =>
  [!enabled && "enabled", health !== "healthy" && "healthy"].filter(Boolean).join(" and ");

/** What becomes of a new mail, given the Gmail triggers of its mailbox. */
function outlook(triggers, isThisOne) {
  if (!triggers.length) {
    return "This user has no Gmail trigger, so it makes no event, even if you create one later.";
  }
  const trigger = triggers.find((each) => !awaitedState(each)) ?? triggers[0];
  const when = awaitedState(trigger) ? `once it is ${awaitedState(trigger)}` : "at its next poll";
  const filtered = trigger.config === "{}" ? "" : ", if the mail passes its filters";
  return `${isThisOne ? "This" : "A Gmail"} trigger finds it ${when}${filtered}.`;
}

/** With a `triggerId`, it speaks only of that trigger. */
function MailDialog({ connection, triggerId }) {
  const watches = ({ id, connection_id, type_slug }) =>
    triggerId ? id === triggerId : connection_id === connection.id && type_slug === GMAIL;
  const load = async () => (await control.all("/triggers")).filter(watches);
  const { data: triggers } = useLive(load);
  async function submit({ from, to, cc, subject, body }) {
    const mail = { from, to: to.trim() || undefined, cc: cc.trim() || undefined, subject, body };
    await control.post(`/connections/${connection.id}/gmail/messages`, mail);
    return `The mail is in the mailbox. ${outlook(await load(), Boolean(triggerId))}`;
  }
  return html`
    <${FormDialog} title="Send a test mail" action="Send" submit=${submit}>
      <p>It goes to the emulated mailbox of ${connection.user_id}, and nowhere else.</p>
      <${Notices} texts=${[triggers?.length === 0 && outlook(triggers)]} />
      <${Field} label="From" name="from" value="sender@example.com" />
      <div class="fields">
        <${Field} label="To" name="to" optional placeholder=${connection.user_id} />
        <${Field} label="Cc" name="cc" optional />
      </div>
      <${Field} label="Subject" name="subject" optional value="A test mail" />
      <${Field} label="Body" name="body" optional rows="3" />
    <//>`;
}

export const SendMail = (props) =>
  props.connection.provider_id === "google" &&
  html`<${Opens} dialog=${MailDialog} ...${props}>Send a test mail<//>`;
