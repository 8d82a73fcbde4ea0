// Reads times, durations and event types, as the pages, the API and people write them.
import { FieldError } from "./field-errors.js";
import { splitList } from "./format.js";

const UNITS = [
  [/^(w|weeks?)$/, 604800],
  [/^(d|days?)$/, 86400],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(ms|milliseconds?)$/, 0.001],
];
const TERM = /(\d+(?:\.\d+)?) *([a-z]+),? *(?:and +)?/g;
const secondsIn = (unit) => UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN;
const STAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)? ?(UTC|Z|[+-]\d\d:\d\d)?/i;

/** Seconds from `90`, `1m30s`, `1 min 30 s` or `2 hours`. NaN for anything else. */
export function parseDuration(typed) {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/(\d),(?=\d{3})/g, "$1")
    .replace(/^an? /, "1 ");
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  if (!text || text.replace(TERM, "")) return NaN;
  let seconds = 0;
  for (const [, amount, unit] of text.matchAll(TERM)) seconds += amount * secondsIn(unit);
  // Without rounding, 1.1 min would not be a whole number of seconds.
  return Number(seconds.toFixed(6));
}

/** Seconds from now, from `now`, `in 2 h` or `5 min ago`. NaN for anything else. */
function parseRelative(typed) {
  const text = typed.toLowerCase();
  if (text === "now") return 0;
  if (text.startsWith("in ")) return parseDuration(text.slice(3));
  return text.endsWith(" ago") ? -parseDuration(text.slice(0, -4)) : NaN;
}

/** RFC 3339 from a time, which is in UTC unless it says otherwise. Null if it is no time. */
export function parseTime(typed, now) {
  const text = typed.trim().replace(/\s+/g, " ");
  const match = text.match(STAMP);
  if (!match) return new Date(Date.parse(now) + parseRelative(text) * 1000).toJSON();
  const [whole, day, minute = "00:00", second = ":00", zone = "Z"] = match;
  // A time that is copied from a page brings its "5 min ago" along.
  const rest = text.slice(whole.length).trim();
  if (rest && Number.isNaN(parseRelative(rest))) return null;
  const local = `${day}T${minute}${second}`;
  // JavaScript would take 30 February for a day in March.
  if (!new Date(`${local}Z`).toJSON()?.startsWith(day)) return null;
  return local + (/^[+-]/.test(zone) ? zone : "Z");
}

export function readDuration(field, text) {
  const seconds = parseDuration(text);
  if (Number.isNaN(seconds)) throw new FieldError(field, "Give a duration, such as 1 min 30 s.");
  return seconds;
}

export function readTime(field, text, now) {
  const time = parseTime(text, now);
  if (!time) throw new FieldError(field, "Give a time, such as 2026-01-05 12:00:00 or 2 h ago.");
  return time;
}

/**
 * The types of a list with commas, spaces or lines between them, or of a JSON array. The API takes
 * any text for a type, so a line that is one of the `known` types stays as it is.
 */
export function readEventTypes(field, text, known = []) {
  const split = (line) => (known.includes(line) ? [line] : splitList(line, /[\s,;"'`[\]]/));
  const types = text.split(/\r?\n/).flatMap(split);
  const wildcard = types.find((type) => type.includes("*") && !known.includes(type));
  if (wildcard) {
    throw new FieldError(field, `Arcade has no wildcards, so write \`${wildcard}\` out in full.`);
  }
  return types;
}

export function readEventType(field, text, known) {
  const [type = "", ...others] = readEventTypes(field, text, known);
  if (others.length) throw new FieldError(field, "Give one type, such as order.paid.");
  return type;
}
