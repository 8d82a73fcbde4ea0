// One test's use of the worker's world: its receivers, its time, and all that must fail it.
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { inspect, types } from "node:util";
import { Alarms } from "./alarms.js";
import { Api, type Variables } from "./api.js";
import { type Duration, toApiFields } from "./arguments.js";
import { Calls } from "./calls.js";
import { FakeTime } from "./fake-time.js";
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
  /** Says that the data of every server and SQLite file that the app uses may be lost, so the date may move. */
  throwaway?: boolean;
}

const SETTINGS: (keyof Settings)[] = [
  "startTime",
  "signatureClock",
  "retention",
  "deliveryTimeout",
  "rotationGrace",
  "allowedHosts",
  "throwaway",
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
  readonly #apis: Api[] = [];
  readonly #fakeTime: FakeTime;
  #alarms: Alarms | undefined;
  #lastAdvance: Promise<unknown> = Promise.resolve();

  private constructor(variables: Variables, throwaway: boolean) {
    this.api = this.apiFor(variables);
    const isWaiting = () => this.#apis.some((api) => api.isWaiting);
    this.#fakeTime = new FakeTime({ variables, throwaway, isWaiting, onError: this.report });
  }

  static async start(settings: Settings): Promise<Session> {
    const { throwaway = false, ...chosen } = toApiFields(settings, SETTINGS);
    if (typeof throwaway !== "boolean") {
      throw new TypeError(`\`throwaway\` must be true or false, got ${inspect(throwaway)}`);
    }
    const variables = await enterWorld();
    // The earlier test is the one to fail, since it may have timed out and never end.
    if (current) current.#giveWay();
    const session = new Session(variables, throwaway);
    current = session;
    const start_time = new Date(Math.ceil(Date.now() / 1000) * 1000).toISOString();
    try {
      if (settings.startTime) session.#fakeTime.prepareForStartTime();
      const body = { clock: "frozen" as const, start_time, allowed_hosts: [], ...chosen };
      await session.api.call("POST /_emulator/reset", { body });
      // Stores learn of the new time at the end of an advance.
      await session.settle();
      session.#fakeTime.startAt(session.now);
      await session.#catchUpAndThrow();
    } catch (error) {
      session.#close();
      throw session.#errors[0] ?? error;
    }
    return session;
  }

  /** A client for one of the world's projects. It ends with the test. */
  apiFor(variables: Variables): Api {
    // The emulator lets only a harness wait for a receiver in a test. A receiver that asks it to,
    // and would wait for itself, is refused.
    const headers = () => (this.#isInsideApp() ? {} : { "user-agent": "arcade-harness" });
    const api = new Api(variables, headers, (response) => this.#hear(response));
    this.#apis.push(api);
    return api;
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

  /** `run`, for a request that moves the clock. It stops on its way for the app's timers. */
  advance<T>(name: string, work: () => Promise<T>): Promise<T> {
    // The emulator refuses this, and the advance that is under way must go on as it was.
    if (this.#isInsideApp()) return this.run(name, work);
    return this.run(name, () => {
      // Advances take turns, as they do in the emulator.
      const advancing = this.#lastAdvance.then(() => this.#withStops(work));
      this.#lastAdvance = advancing.catch(() => {});
      return advancing;
    });
  }

  /** Runs what is due now. Inside a receiver that is left to the call that is under way. */
  async settle(): Promise<void> {
    if (this.#isInsideApp()) return;
    await this.api.call("POST /_emulator/clock/advance", { body: { seconds: 0 } });
  }

  /** Has the deliveries for an origin sent to a handler in this process. */
  async mount(origin: string, handler: Handler, raiseErrors: boolean): Promise<void> {
    const to = await this.#listen((request, response) => {
      void this.#receive(request, response, handler, raiseErrors);
    });
    await this.api.call("POST /_emulator/mounts", {
      body: { origin, to, signature_clock: "virtual", in_test: true },
    });
  }

  /** Returns a URL at which the emulator can ask a function of the test for JSON. */
  serve(answer: (request: IncomingMessage) => Promise<string>): Promise<string> {
    return this.#listen((request, response) => {
      const now = toMilliseconds(request.headers[NOW_HEADER]);
      void this.#asApp(async () => {
        // A timer's own call must not wait for the jump that has fired it.
        if (now > this.now) await this.#moveTo(now);
        response.end(await answer(request));
      });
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
      if (raiseErrors) this.report(error);
    };
    if (raiseErrors) watchForCaughtException(response, this.report);
    // Production sends no such header, so the app does not get to see it.
    const now = toMilliseconds(request.headers[NOW_HEADER]);
    delete request.headers[NOW_HEADER];
    this.#runningReceivers++;
    await receiving
      .run(state, async () => {
        await this.#moveTo(now);
        if (this.#fakeTime.isAdvancing) {
          this.#fakeTime.noteDelivery(now);
          // The handler may start timers, even after its answer, and the advance must not pass them.
          await this.#alarms?.set(now);
        }
        await handler(request, response, onError);
      })
      .catch(onError);
    this.#runningReceivers--;
  }

  /** The emulator and its stores wait at the alarm's instant until it is answered. */
  readonly #onAlarm: RequestListener = (request, response) => {
    void this.#asApp(async () => {
      await this.#moveTo(toMilliseconds(request.headers[NOW_HEADER]));
      await this.#planNextStop();
    })
      .catch((error) => this.#hasEnded || this.report(error))
      .then(() => response.end());
  };

  async #withStops<T>(advance: () => Promise<T>): Promise<T> {
    this.#fakeTime.beginAdvance();
    try {
      this.#alarms ??= new Alarms(this.api, await this.#listen(this.#onAlarm));
      await this.#planNextStop();
      return await advance();
    } finally {
      this.#fakeTime.endAdvance();
    }
  }

  async #planNextStop(): Promise<void> {
    await this.#fakeTime.waitForReplies();
    await this.#alarms?.ringBy(this.#fakeTime.nextStop(), this.now);
  }

  #moveTo(now: number): Promise<void> {
    this.now = Math.max(this.now, now);
    return this.#fakeTime.moveTo(now);
  }

  async #listen(listener: RequestListener): Promise<string> {
    const server = createServer(listener);
    this.#servers.push(server.listen(0, "127.0.0.1").unref());
    await once(server, "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** The app's timers count as receivers: what they call must not wait for the emulator. */
  async #asApp(work: () => Promise<void>): Promise<void> {
    const state = { isUnanswered: true };
    await receiving.run(state, work).finally(() => {
      state.isUnanswered = false;
    });
  }

  #isInsideApp(): boolean {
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
      this.report(new Error(message));
    }
  }

  /** Fails the test with what the app, or a function of the test, has thrown. */
  readonly report = (thrown: unknown): void => {
    const isError = thrown instanceof Error || types.isNativeError(thrown);
    const error = isError ? thrown : new Error(`The app threw ${inspect(thrown)}`);
    // Once the test has ended, only the runner can report it, as an unhandled rejection.
    if (this.#hasEnded) void Promise.reject(error);
    else this.#errors.push(error);
  };

  async #catchUpAndThrow(): Promise<void> {
    if (this.#hasEnded) throw this.#errors[0] ?? new Error("The test has ended");
    await this.#asApp(() => this.#moveTo(this.now));
    await this.#fakeTime.waitForReplies();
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
    for (const api of this.#apis) api.hangUp();
    this.#fakeTime.close();
    for (const server of this.#servers) server.close().closeAllConnections();
    current = undefined;
  }
}

function toMilliseconds(microseconds: unknown): number {
  return Math.floor(Number(microseconds) / 1000);
}
