// Puts a refusal into plain words, and finds the field that it is about.

/** Something wrong with what was typed into the field of that name. */
export class FieldError extends Error {
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

const IN_WORDS = [
  [/^Expected `(str|array)` of length >= 1$/, "This cannot be empty"],
  [/^Expected `str` of length <= (\d+)$/, "Use at most $1 characters"],
  [/^Expected `array` of length <= (\d+)$/, "Give at most $1"],
  [/^Expected `(?:int|float)` >= (.+)$/, "Give $1 or more"],
  [/^Expected `(?:int|float)` <= (.+)$/, "Give $1 or less"],
  [/^Expected `int[^`]*`, got .*$/, "Give a whole number"],
  [/^Expected (?!`)/, "Give "],
];

/** The API ends a message with the path of a field, or begins it with a field's name. */
function locate(message) {
  const atEnd = message.match(/^(.*) - at `\$\.([\w.]+)[^`]*`$/s);
  if (atEnd) {
    const inWords = (text, [pattern, words]) => text.replace(pattern, words);
    return [atEnd[2], IN_WORDS.reduce(inWords, atEnd[1])];
  }
  const atStart = message.match(/^`([^`]+)`( .*)$/s);
  return atStart ? [atStart[1], `This${atStart[2]}`] : [];
}

/** The error as a `FieldError` if it is about one of the named fields, and otherwise as it is. */
export function forFields(error, names) {
  if (error.status !== 400 && error.status !== 409) return error;
  const [field, words] = locate(error.message);
  if (names.includes(field)) return new FieldError(field, `${words}.`.replace(/([.?])\.$/, "$1"));
  // A JSON field holds many values, so the message keeps the path of the wrong one.
  const holder = names.find((name) => field?.startsWith(`${name}.`));
  return holder ? new FieldError(holder, error.message) : error;
}
