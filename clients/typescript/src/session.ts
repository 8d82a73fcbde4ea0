// One test's use of the worker's world: its receivers, its time, and all that must fail it.
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { inspect, types } from "node:util";
import { Api, type Variables } from "./api.js";
import { type Duration, toApiFields } from "./arguments.js";
import { Calls } from "./calls.js";
import { FakeTime, installedClock } from "./fake-time.js";
import { realTime } from "./real-time.js";
import { type Handler, watchForCaughtException } from "./receivers.js";
import { enterWorld } from "./world.js";

/** The settings of one test's world. */
export interface Settings {
  /** Where the clock starts. By default that is the next whole second. */
  startTime?: Date | string;
  /** The clock of `webhook-timestamp`. By default it is each receiver's own. */
  signatureClock?: "wall" | "virtual";
  retention?: Duration;
  deliveryTimeout?: Duration;
  rotationGrace?: Duration;
  /** Hosts beyond loopback that the app's own subscriptions may reach. */
  allowedHosts?: string[];
}

const SETTINGS: (keyof Settings)[] = [
  "startTime",
  "signatureClock",
  "retention",
  "deliveryTimeout",
  "rotationGrace",
  "allowedHosts",
];
const NOW_HEADER = "x-emulator-now";
const REFUSED_HEADER = "x-emulator-refused-hosts";
/** How long the end of a test waits for a receiver that goes on working after its answer. */
const LONGEST_WAIT_MS = 2000;

const receiving = new AsyncLocalStorage<{ isUnanswered: boolean }>();
let current: Session | undefined;

export function isTestRunning(): boolean {
  return current !== undefined;
}

export class Session {
  readonly api: Api;
  /** The virtual time that the emulator last told us, in milliseconds. */
  now = 0;
  readonly #calls = new Calls();
  readonly #servers: Server[] = [];
  readonly #refusedHosts = new Set<string>();
  #errors: Error[] = [];
  #hasEnded = false;
  #runningReceivers = 0;
  #fakeTime: FakeTime | undefined;

  private constructor(variables: Variables) {
    // The emulator lets only a harness wait for a receiver in a test. A receiver that asks it to,
    // and would wait for itself, is refused.
    const headers = () => (this.#isInsideReceiver() ? {} : { "user-agent": "arcade-harness" });
    this.api = new Api(variables, headers, (response) => this.#hear(response));
  }

  static async start(settings: Settings): Promise<Session> {
    const chosen = toApiFields(settings, SETTINGS);
    const session = new Session(await enterWorld());
    // The earlier test is the one to fail, since it may have timed out and never end.
    if (current) current.#giveWay();
    current = session;
    const start_time = new Date(Math.ceil(Date.now() / 1000) * 1000).toISOString();
    if (installedClock()) session.#fakeTime = new FakeTime(session.#report);
    try {
      const body = { clock: "frozen" as const, start_time, allowed_hosts: [], ...chosen };
      await session.api.call("POST /_emulator/reset", { body });
      // Stores learn of the new time at the end of an advance.
      await session.settle();
      if (settings.startTime) session.#fakeTime?.setDate(session.now);
      await session.#catchUpAndThrow();
    } catch (error) {
      session.#close();
      throw session.#errors[0] ?? error;
    }
    return session;
  }

  /** Runs one of the methods that a test calls, and then throws what a receiver has thrown. */
  run<T>(name: string, work: () => Promise<T>): Promise<T> {
    if (this.#hasEnded) {
      throw this.#errors[0] ?? new Error(`${name} was called after its test had ended`);
    }
    return this.#calls.watch(name, async (site) => {
      try {
        return await work();
      } catch (error) {
        throw site.blame(error);
      } finally {
        // A receiver's exception comes first, since it explains why an assertion has failed.
        // It is thrown only at the test, as a receiver might swallow it.
        if (!receiving.getStore()) await this.#catchUpAndThrow();
      }
    });
  }

  /** `run`, for a change. It returns after the attempts that the change has caused. */
  change<T>(name: string, work: () => Promise<T>): Promise<T> {
    return this.run(name, async () => {
      const answer = await work();
      await this.settle();
      return answer;
    });
  }

  /** `run`, for a question. It is asked once all that is due now has happened. */
  read<T>(name: string, work: () => Promise<T>): Promise<T> {
    return this.run(name, async () => {
      await this.settle();
      return work();
    });
  }

  /** Runs what is due now. Inside a receiver that is left to the call that is under way. */
  async settle(): Promise<void> {
    if (this.#isInsideReceiver()) return;
    await this.api.call("POST /_emulator/clock/advance", { body: { seconds: 0 } });
  }

  /** Has the deliveries for an origin sent to a handler in this process. */
  async mount(origin: string, handler: Handler, raiseErrors: boolean): Promise<void> {
    const server = createServer((request, response) => {
      this.#receive(request, response, handler, raiseErrors);
    });
    this.#servers.push(server.listen(0, "127.0.0.1").unref());
    await once(server, "listening");
    const to = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const signature_clock = this.#fakeTime ? "virtual" : "wall";
    await this.api.call("POST /_emulator/mounts", {
      body: { origin, to, signature_clock, in_test: true },
    });
  }

  /** Ends the test, and returns the error that must fail it, if there is one. */
  async end(): Promise<unknown> {
    try {
      if (this.#hasEnded) return this.#errors[0];
      const forgotten = this.#calls.forgotten();
      if (forgotten) return this.#errors[0] ?? forgotten;
      await this.settle();
      const deadline = realTime.now() + LONGEST_WAIT_MS;
      while (this.#runningReceivers && realTime.now() < deadline) await realTime.sleep(1);
      await this.#catchUpAndThrow();
      return this.#calls.forgotten();
    } catch (error) {
      return error;
    } finally {
      this.#close();
    }
  }

  async #receive(
    request: IncomingMessage,
    response: ServerResponse,
    handler: Handler,
    raiseErrors: boolean,
  ): Promise<void> {
    const state = { isUnanswered: true };
    response.on("close", () => {
      state.isUnanswered = false;
    });
    const onError = (error: unknown) => {
      if (!response.headersSent) response.writeHead(500).end(String(error));
      else if (!response.writableEnded) response.destroy();
      if (raiseErrors) this.#report(error);
    };
    if (raiseErrors) watchForCaughtException(response, this.#report);
    // Production sends no such header, so the app does not get to see it.
    const now = toMilliseconds(request.headers[NOW_HEADER]);
    delete request.headers[NOW_HEADER];
    this.now = Math.max(this.now, now);
    this.#runningReceivers++;
    await receiving
      .run(state, async () => {
        await this.#fakeTime?.moveTo(now);
        await handler(request, response, onError);
      })
      .catch(onError);
    this.#runningReceivers--;
  }

  #isInsideReceiver(): boolean {
    return receiving.getStore()?.isUnanswered ?? false;
  }

  #hear({ headers }: IncomingMessage): void {
    if (headers[NOW_HEADER]) this.now = toMilliseconds(headers[NOW_HEADER]);
    for (const host of headers[REFUSED_HEADER]?.toString().split(" ") ?? []) {
      if (this.#refusedHosts.has(host)) continue;
      this.#refusedHosts.add(host);
      const message =
        `A subscription points at ${host}, which is not loopback, so nothing was sent. Serve it ` +
        "from the test with arcade.mount(app, origin), or name it in the setting allowedHosts";
      this.#report(new Error(message));
    }
  }

  readonly #report = (thrown: unknown): void => {
    const isError = thrown instanceof Error || types.isNativeError(thrown);
    const error = isError ? thrown : new Error(`The app threw ${inspect(thrown)}`);
    // Once the test has ended, only the runner can report it, as an unhandled rejection.
    if (this.#hasEnded) void Promise.reject(error);
    else this.#errors.push(error);
  };

  async #catchUpAndThrow(): Promise<void> {
    if (this.#hasEnded) throw this.#errors[0] ?? new Error("The test has ended");
    // The app's timers count as receivers: what they call must not wait for this very jump.
    const state = { isUnanswered: true };
    await receiving.run(state, () => this.#fakeTime?.moveTo(this.now));
    state.isUnanswered = false;
    await this.#fakeTime?.waitForReplies();
    const [first] = this.#errors;
    this.#errors = [];
    if (first) throw first;
  }

  #giveWay(): void {
    const message =
      "Another test began before this one had ended. The tests of one worker share a world and " +
      "its clock, so they cannot be concurrent";
    this.#errors.unshift(new Error(message));
    this.#close();
  }

  #close(): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.api.hangUp();
    this.#fakeTime?.close();
    for (const server of this.#servers) server.close().closeAllConnections();
    current = undefined;
  }
}

function toMilliseconds(microseconds: unknown): number {
  return Math.floor(Number(microseconds) / 1000);
}
