// What happened, as a few lines of text made from what the API recorded.
import type { Api } from "./api.js";
import type { Schemas } from "./routes.js";

const MAX_LINES = 30;

type Attempt = Schemas["AttemptTrace"];
type Delivery = Schemas["DeliveryTrace"];

interface Line {
  time: string;
  /** Orders the lines of one instant. */
  sequence: number;
  text: string;
}

function byTime(a: Omit<Line, "text">, b: Omit<Line, "text">): number {
  return Date.parse(a.time) - Date.parse(b.time) || a.sequence - b.sequence;
}

/** All the attempts of some deliveries, in the order in which they were made. */
export function inOrder(deliveries: Delivery[]) {
  return deliveries
    .flatMap((delivery) => delivery.attempts.map((attempt) => ({ delivery, attempt })))
    .map((each) => ({ ...each, time: each.attempt.attempted_at, sequence: each.attempt.sequence }))
    .sort(byTime);
}

export function outcome({ status_code, error, fault, response_body }: Attempt): string {
  const reason = error ?? (fault && `injected ${fault}`);
  return words(
    status_code ?? "no answer",
    reason && `(${excerpt(reason)})`,
    excerpt(response_body),
  );
}

export async function timeline(api: Api): Promise<string> {
  const query = { limit: MAX_LINES + 1 };
  const events = await api.call("GET $CONTROL/events", { query });
  const calls = await api.call("GET $CONTROL/tool_calls", { query });
  const lines = [...events.items.reverse().flatMap(eventLines), ...calls.items.map(toolCallLine)];
  const shown = lines
    .sort(byTime)
    .slice(-MAX_LINES)
    .map(({ time, text }) => `${time}  ${text.replace(/\p{Cc}/gu, " ")}`);
  if (lines.length > MAX_LINES) shown.unshift("(earlier lines are left out)");
  return shown.join("\n") || "No event was published.";
}

/** Adds the timeline to a failed test's error, where every runner and reporter will show it. */
export async function addTimeline(error: { message: string; stack?: string }, api: Api) {
  const { message, stack } = error;
  // An emulator that has gone must not hide why the test failed.
  const text = await timeline(api).catch((reason) => `It could not be read: ${reason}`);
  const longer = `${message}\n\nArcade's timeline:\n${text}\n`;
  const hasMessage = message && stack?.includes(message);
  const newStack = hasMessage ? stack?.replace(message, () => longer) : `${longer}${stack}`;
  // Some errors, such as a DOMException, have a message that cannot be assigned to.
  Reflect.defineProperty(error, "message", { value: longer, writable: true, configurable: true });
  Reflect.set(error, "stack", newStack);
}

function eventLines({ type, id, timestamp, deliveries }: Schemas["EventTrace"]): Line[] {
  if (!deliveries.length) {
    return [{ time: timestamp, sequence: -1, text: `${type}  ${id}  matched no subscription` }];
  }
  return deliveries.flatMap(deliveryLines);
}

function deliveryLines(delivery: Delivery): Line[] {
  const { status, attempts, next_attempt_at } = delivery;
  const name = `${delivery.event_type}  ${delivery.id}`;
  if (!attempts.length) {
    return [{ time: delivery.created_at, sequence: -1, text: `${name}  ${status}, not attempted` }];
  }
  const fate = next_attempt_at ? `  -> next at ${next_attempt_at}` : `  -> ${status}`;
  return attempts.map((attempt) => ({
    time: attempt.attempted_at,
    sequence: attempt.sequence,
    text: `${name}  attempt ${attempt.number}  ${outcome(attempt)}${attempt === attempts.at(-1) ? fate : ""}`,
  }));
}

function toolCallLine(call: Schemas["ToolCall"]): Line {
  const result = words(
    call.status_code ?? "no answer",
    call.outcome,
    call.error && `${call.error.kind}: ${excerpt(call.error.message)}`,
    call.fault ? `(injected ${call.fault})` : excerpt(call.refusal),
  );
  const name = words(call.tool_name, call.user_id && `for ${call.user_id}`);
  const text = `  tool call  ${name}  ${excerpt(JSON.stringify(call.input))}  ${result}`;
  return { time: call.called_at, sequence: call.sequence, text };
}

function words(...parts: (string | number | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

function excerpt(text: string | null | undefined): string {
  const line = (text ?? "").replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > 200 ? `${line.slice(0, 200)}…` : line;
}
