// Checks what a test passes. Test runners do not check types, and a slip must not go unnoticed.
import { inspect } from "node:util";

/** A number of seconds, or text such as `"27h35m5s"` in the units w, d, h, m, s and ms. */
export type Duration = number | string;

const UNIT_SECONDS = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1, ms: 0.001 };
const TERM = /(\d+(?:\.\d+)?) *(ms|[wdhms]) */g;

export function toSeconds(duration: Duration): number {
  if (typeof duration === "number") return duration;
  if (typeof duration !== "string" || !duration || duration.replace(TERM, "")) {
    throw new TypeError(`Expected seconds or text such as "27h35m5s", got ${inspect(duration)}`);
  }
  return [...duration.matchAll(TERM)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS],
    0,
  );
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Refuses what `JSON.stringify` would quietly change, such as NaN, a Map or a promise. */
export function toJson(given: unknown): string {
  return JSON.stringify(given, (name, value: unknown) => {
    const isPlain = value == null || typeof value === "string" || typeof value === "boolean";
    if (isPlain || Number.isFinite(value) || Array.isArray(value) || isObject(value)) return value;
    throw new TypeError(`\`${name}\` must be plain JSON, got ${inspect(value)}`);
  });
}

export function checkOptions(options: unknown, known: readonly string[]): void {
  const names = known.join(", ");
  if (!isObject(options)) {
    throw new TypeError(`Expected options as in { ${names} }, got ${inspect(options)}`);
  }
  for (const name of Object.keys(options)) {
    if (!known.includes(name))
      throw new TypeError(`\`${name}\` is not one of the options ${names}`);
  }
}

/** Checks options, and gives them the API's names: `atOnce` becomes `at_once`. */
export function toApiFields(options: object, known: readonly string[]): Record<string, unknown> {
  checkOptions(options, known);
  const rename = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [rename(name), value]));
}
