// Assertions on deliveries, which show the nearest miss.
import { AssertionError } from "node:assert";
import { inspect } from "node:util";
import { checkOptions, isObject } from "./arguments.js";
import type { ArcadeEvent } from "./events.js";
import type { Delivery } from "./hook.js";
import { outcome } from "./timeline.js";

export interface AssertOptions {
  /** A part of the event's data. */
  data?: object;
  /** How many attempts the delivery has had. */
  attempts?: number;
}

/** An event, an event type, or null for any event; and what else the delivery must have. */
export type AssertArguments<Type extends string = string> =
  | []
  | [event: ArcadeEvent<Type> | Type | null]
  | [event: ArcadeEvent<Type> | Type | null, options: AssertOptions];

interface Wanted extends AssertOptions {
  status: Delivery["status"];
  event: ArcadeEvent | string | null;
}

const show = (value: unknown) => inspect(value, { depth: 8, breakLength: Infinity });

/** Refuses `undefined`, which a slip in the test yields, and which would match every delivery. */
export function readWanted(status: Delivery["status"], given: AssertArguments): Wanted {
  const event = given.length === 0 ? null : given[0];
  if (event !== null && typeof event !== "string" && typeof event?.id !== "string") {
    throw new TypeError(`Expected an event, an event type, or null for any, got ${show(event)}`);
  }
  if (given.length > 2) throw new TypeError("Give `data` and `attempts` in one object");
  const options = given.length === 2 ? given[1] : {};
  checkOptions(options, ["data", "attempts"]);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) throw new TypeError(`\`${name}\` is undefined, so it checks nothing`);
  }
  return { status, event, ...options };
}

export function findDelivery(wanted: Wanted, deliveries: Delivery[]): Delivery {
  const [nearest] = deliveries
    .map((delivery) => ({
      delivery,
      identity: identityDifferences(wanted, delivery),
      fate: fateDifferences(wanted, delivery),
    }))
    .sort((a, b) => a.identity.length - b.identity.length || a.fate.length - b.fate.length);
  if (!nearest) {
    const message = `Expected ${describe(wanted)}, but this subscription has no delivery at all`;
    throw new AssertionError({ message });
  }
  const { delivery, identity, fate } = nearest;
  if (!identity.length && !fate.length) return delivery;
  const last = delivery.attempts.slice(-1).map((attempt) => `last attempt: ${outcome(attempt)}`);
  const lines = [
    `Expected ${describe(wanted)}.`,
    `The nearest of ${deliveries.length} is ${delivery.id}:`,
    ...[...identity, ...fate, ...last].map((line) => `  ${line}`),
  ];
  throw new AssertionError({ message: lines.join("\n") });
}

function describe({ status, event, data, attempts }: Wanted): string {
  const parts = [`a ${status} delivery`];
  if (event) parts.push(`of ${typeof event === "string" ? event : `${event.type} ${event.id}`}`);
  if (data !== undefined) parts.push(`with data including ${show(data)}`);
  if (attempts !== undefined) parts.push(`after ${attempts} attempts`);
  return parts.join(" ");
}

/** How a delivery is that of another event. */
function identityDifferences({ event, data }: Wanted, delivery: Delivery): string[] {
  const inData = data === undefined ? [] : differences(data, delivery.data, "data");
  if (event === null) return inData;
  return typeof event === "string"
    ? [...differences(event, delivery.event_type, "type"), ...inData]
    : [...differences(event.id, delivery.event_id, "event"), ...inData];
}

/** How a delivery fared otherwise than was wanted. */
function fateDifferences({ status, attempts }: Wanted, delivery: Delivery): string[] {
  return [
    ...differences(status, delivery.status, "status"),
    ...(attempts === undefined ? [] : differences(attempts, delivery.attempts.length, "attempts")),
  ];
}

/** An object may have more keys than were asked for. */
function differences(expected: unknown, got: unknown, place: string): string[] {
  if (got === undefined) return [`${place}: expected ${show(expected)}, but it is missing`];
  if (isObject(expected) && isObject(got)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      differences(value, got[key], `${place}.${key}`),
    );
  }
  if (Array.isArray(expected) && Array.isArray(got) && expected.length === got.length) {
    return got.flatMap((item, index) => differences(expected[index], item, `${place}[${index}]`));
  }
  return expected === got ? [] : [`${place}: expected ${show(expected)}, got ${show(got)}`];
}
