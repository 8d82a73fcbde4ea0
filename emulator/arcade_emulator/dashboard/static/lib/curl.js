// Backslashes go outside the quotes too, since fish reads them inside. A pasted DEL would act as
// the backspace key and could erase a quote.
const escape = (character) => (character === "\x7f" ? `'"$(printf '\\177')"'` : `'\\${character}'`);
const quote = (text) => `'${text.replace(/['\\\x7f]/g, escape)}'`;

/** A shell command that sends a request. The body is piped: as an argument it could be too long. */
export function curlCommand({ url, headers, body }) {
  return [
    `printf %s ${quote(body)} |\n  curl --silent --show-error --include --globoff --data-binary @-`,
    ...Object.entries(headers).map(([name, value]) => `--header ${quote(`${name}: ${value}`)}`),
    `--url ${quote(url)}`,
  ].join(" \\\n    ");
}
