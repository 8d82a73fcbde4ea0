// Importing this puts the timers that start afterwards on the emulator's clock.
import { installedCommand } from "./command.js";
import { replaceTimers } from "./own-timers.js";

export type { Account, MailFile, MailOptions } from "./account.js";
export { ArcadeError } from "./api.js";
export type { Arcade, MountOptions, SubscribeOptions } from "./arcade.js";
export type { Duration } from "./arguments.js";
export type { AssertOptions } from "./assertions.js";
export { emulate } from "./emulate.js";
export type { ArcadeEvent, EventData, EventType, ExpiryReason, WebhookBody } from "./events.js";
export type { Delivery, Hook } from "./hook.js";
export type { Callback, Ingress, MessageOptions, PushOptions } from "./ingress.js";
export type { App, FetchHandler, Listener } from "./receivers.js";
export type { FaultOptions } from "./resource.js";
export type { Route, RouteAnswer, RouteInput, Schemas } from "./routes.js";
export type { Schedule } from "./schedule.js";
export type { Settings } from "./session.js";
export type {
  Authorization,
  ConnectOptions,
  IngressOptions,
  ScheduleOptions,
  TriggerTypeOptions,
} from "./sources.js";
export {
  type Tool,
  type ToolCall,
  ToolError,
  type ToolErrorFields,
  type ToolOptions,
  type ToolRequest,
} from "./tool.js";
export type { Trigger } from "./trigger.js";

replaceTimers();
// The first install takes longer than a runner allows for a test.
if (!process.env.ARCADE_EXEC) installedCommand();
