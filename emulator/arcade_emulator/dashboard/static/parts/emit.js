import { control } from "../lib/api.js";
import { Verbatim } from "../lib/json.js";
import { html } from "../lib/preact.js";
import { go, link } from "../lib/router.js";
import { FormDialog } from "../ui/form.js";
import { EventTypeField, JsonField, typeFrom } from "./fields.js";

async function emit(values, firstType) {
  const type = await typeFrom("type", values.type, firstType);
  // Without waiting, a receiver that hangs does not hold the dialog open.
  const body = { type, data: new Verbatim("data", values.data), wait: false };
  const event = await control.post("/events", body);
  go(link(`events/${event.id}`));
}

export const EmitDialog = ({ type, data }) => html`
  <${FormDialog} title="Emit an event" action="Emit" submit=${(values) => emit(values, type)}>
    <${EventTypeField} name="type" value=${type}
      hint="Each enabled webhook that lists this type gets a delivery." />
    <${JsonField} label="Data" name="data" value=${data}
      hint="A JSON object. Numbers and the order of keys are sent as written." />
  <//>`;
