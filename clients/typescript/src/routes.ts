// Turns the generated types into those of `arcade.api("POST $SCOPE/schedules", { body })`.
import type { components, paths } from "./openapi.js";

/** Every request and response type of the API, by its name in the OpenAPI document. */
export type Schemas = components["schemas"];

type Project = "/orgs/{org_id}/projects/{project_id}";
type Method = "get" | "post" | "put" | "patch" | "delete";

type ShortPath<Path extends string> = Path extends `/v1${Project}${infer Rest}`
  ? `$SCOPE${Rest}`
  : Path extends `/_emulator${Project}${infer Rest}`
    ? `$CONTROL${Rest}`
    : Path;

type NamedOperation = {
  [Path in keyof paths]: {
    [M in Method]: paths[Path] extends Record<M, infer Operation>
      ? { route: `${Uppercase<M>} ${ShortPath<Path>}`; operation: Operation }
      : never;
  }[Method];
}[keyof paths];

type Operations = { [Each in NamedOperation as Each["route"]]: Each["operation"] };

/** A method and a path, such as `"POST $SCOPE/schedules"`. */
export type Route = keyof Operations;

type PathNames<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? Name | PathNames<Rest>
  : never;

/** The field may be left out if nothing in its value is required. */
type Field<Name extends string, Value> = [Value] extends [never]
  ? { [N in Name]?: never }
  : Record<never, never> extends Value
    ? { [N in Name]?: Value }
    : { [N in Name]: Value };

type Query<Operation> = Operation extends { parameters: { query?: infer Fields } }
  ? NonNullable<Fields>
  : never;

type Body<Operation> = Operation extends { requestBody?: infer Request }
  ? NonNullable<Request> extends infer Given
    ? Given extends { content: { "application/json": infer Json } }
      ? Json
      : Uint8Array
    : never
  : never;

/** What a route takes: the values for the names in its path, its query and its body. */
export type RouteInput<R extends Route> = Field<"path", Record<PathNames<R>, string>> &
  Field<"query", Query<Operations[R]>> &
  Field<"body", Body<Operations[R]>>;

export type RouteArguments<R extends Route> =
  Record<never, never> extends RouteInput<R> ? [input?: RouteInput<R>] : [input: RouteInput<R>];

type Json<Response> = Response extends { content: { "application/json": infer Value } }
  ? Value
  : undefined;

/** What a route answers when it succeeds. */
export type RouteAnswer<R extends Route> = Operations[R] extends { responses: infer Responses }
  ? Json<Responses[keyof Responses & (200 | 201 | 202 | 204)]>
  : never;

/** A route that answers with one page of a list. */
export type ListRoute = {
  [R in Route]: RouteAnswer<R> extends { items: unknown[]; total_count: number } ? R : never;
}[Route];

export type ListItem<R extends Route> =
  RouteAnswer<R> extends { items: (infer Item)[] } ? Item : never;
