const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

export const secondsBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;

/** `2026-01-05 12:00:00`, in UTC like the API. */
export const stamp = (time) => time.slice(0, 19).replace("T", " ");

/** `27 h 35 min 5 s`, or only its largest units. Days start at two, as the retries take 27 h. */
export function duration(seconds, largest = UNITS.length) {
  let left = Math.round(seconds);
  const parts = [];
  for (const [unit, size] of UNITS.slice(left < 2 * 86400 ? 1 : 0)) {
    const amount = Math.floor(left / size);
    left %= size;
    if (amount || parts.length) parts.push(amount ? `${number(amount)} ${unit}` : "");
  }
  return parts.slice(0, largest).filter(Boolean).join(" ") || "0 s";
}

export function relative(time, now) {
  const seconds = secondsBetween(now, time);
  if (Math.abs(seconds) < 0.5) return "now";
  return seconds > 0 ? `in ${duration(seconds, 2)}` : `${duration(-seconds, 2)} ago`;
}

export const number = (amount) => amount.toLocaleString("en");

export const count = (amount, one, many = `${one}s`) =>
  `${number(amount)} ${amount === 1 ? one : many}`;

/** Dashboards end up in screenshots. */
export const hidePassword = (url) => url.replace(/^(\w+:\/\/)[^/?#]*@/, "$1•••@");

export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

/** The items of a text, without spaces around them and without empty ones. */
export const splitList = (text, separator) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
