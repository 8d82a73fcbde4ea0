// A user's JSON stays text from end to end. As a JavaScript value it would lose big integers,
// the spelling of 1.0 and the order of keys that are numbers.
import { FieldError } from "./field-errors.js";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;
const OBJECT_KEY = /^"(data|(sample_)?payload|config|(config|payload)_schema|input|error)"$/;
const DEPTH = { "{": 1, "[": 1, "}": -1, "]": -1 };
const step = (token) => (token.length === 1 && DEPTH[token]) || 0;

/** A tool's result is the one payload that need not be an object. */
const isPayload = (key, first) =>
  key === '"result"' ? first !== "null" : first === "{" && OBJECT_KEY.test(key);

/** An answer of the API, in which each payload is a string of its JSON. */
export function decode(text) {
  const tokens = text.match(TOKEN);
  const kept = [];
  for (let at = 0; at < tokens.length; at++) {
    if (tokens[at - 1] === ":" && isPayload(tokens[at - 2], tokens[at])) {
      const start = at;
      for (let depth = step(tokens[at]); depth > 0;) depth += step(tokens[++at]);
      kept.push(JSON.stringify(tokens.slice(start, at + 1).join("")));
    } else {
      kept.push(tokens[at]);
    }
  }
  return JSON.parse(kept.join(""));
}

/** JSON that a user typed into the named field, to be sent as it is. */
export class Verbatim {
  constructor(field, text) {
    this.text = text.trim() || "{}";
    try {
      JSON.parse(this.text);
    } catch (error) {
      throw new FieldError(field, `This is not valid JSON: ${error.message}`);
    }
    if (!this.text.startsWith("{")) throw new FieldError(field, "Give a JSON object, in { }.");
  }
}

export function encode(body) {
  const write = (value) => (value instanceof Verbatim ? value.text : JSON.stringify(value));
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  return `{${fields.map(([name, value]) => `"${name}":${write(value)}`).join(",")}}`;
}

/** Indented JSON as `[kind, text]` pieces, where the kind is key, string, literal or null. */
export function pieces(text) {
  const tokens = text.match(TOKEN);
  let depth = 0;
  const newline = () => `\n${"  ".repeat(depth)}`;
  return tokens.map((token, at) => {
    const change = step(token);
    depth += change;
    if (change > 0) return [null, step(tokens[at + 1]) < 0 ? token : token + newline()];
    if (change < 0) return [null, step(tokens[at - 1]) > 0 ? token : newline() + token];
    if (token === ",") return [null, token + newline()];
    if (token === ":") return [null, ": "];
    return [tokens[at + 1] === ":" ? "key" : token[0] === '"' ? "string" : "literal", token];
  });
}

export const indent = (text) => pieces(text).reduce((all, [, piece]) => all + piece, "");
