// Events, and the data of Arcade's own types of event.
import type { Schemas } from "./routes.js";

type AccountData<Status> = {
  organization_id: string;
  /** An account that is bound to the organization has none. */
  project_id?: string;
  user_id: string;
  provider_id: string;
  connection_id: string;
  status: Status;
};

type Person = { name: string; email: string };
type Commit = { id: string; message: string; timestamp: string; author: Person };

/** The `data` of each of Arcade's own types of event, as the emulator publishes it. */
export interface EventData {
  "connected_account.created": AccountData<"active">;
  "connected_account.reconnected": AccountData<"active">;
  "connected_account.expired": AccountData<"expired"> & { reason: ExpiryReason };
  /** Arcade documents only `message_id`. The other fields are our guess. */
  "gmail.message.received": {
    message_id: string;
    thread_id: string;
    subject: string;
    from: string;
    to: string[];
    cc: string[];
    received_at: string;
  };
  /** This is Slack's own body. Arcade converts it into fields that we do not know. */
  "slack.message.received": {
    type: "event_callback";
    team_id: string;
    api_app_id: string;
    event_id: string;
    event_time: number;
    event: {
      type: "message";
      channel: string;
      channel_type: string;
      user: string;
      text: string;
      ts: string;
      event_ts: string;
    };
  };
  /** This is GitHub's own body. Arcade converts it into fields that we do not know. */
  "github.push.received": {
    ref: string;
    before: string;
    after: string;
    created: boolean;
    deleted: boolean;
    forced: boolean;
    commits: Commit[];
    head_commit: Commit;
    repository: { id: number; name: string; full_name: string };
    organization: { id: number; login: string };
    installation: { id: number };
    pusher: Person;
    sender: { id: number; login: string };
  };
}

/** Why an account has expired. */
export type ExpiryReason = NonNullable<Schemas["ExpireRequest"]["reason"]>;

/** Any type of event. An editor suggests Arcade's own. */
export type EventType = keyof EventData | (string & {});

export type DataOf<Type> = Type extends keyof EventData
  ? EventData[Type]
  : Schemas["Event"]["data"];

/** Something that happened in the project, and that its subscriptions are sent. */
export type ArcadeEvent<Type extends string = string> = Omit<Schemas["Event"], "type" | "data"> & {
  type: Type;
  data: DataOf<Type>;
};

/** The body that a receiver gets. Given several types, it is a union that `type` tells apart. */
export type WebhookBody<Type extends string = keyof EventData> = Type extends unknown
  ? { type: Type; timestamp: string; data: DataOf<Type> }
  : never;
