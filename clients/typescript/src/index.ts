export { ArcadeError } from "./api.js";
export type { Arcade, ArcadeEvent, MountOptions, SubscribeOptions } from "./arcade.js";
export type { Duration } from "./arguments.js";
export type { AssertOptions } from "./assertions.js";
export { emulate } from "./emulate.js";
export type { Delivery, FaultOptions, Hook } from "./hook.js";
export type { App, FetchHandler, Listener } from "./receivers.js";
export type { Route, RouteAnswer, RouteInput, Schemas } from "./routes.js";
export type { Settings } from "./session.js";
