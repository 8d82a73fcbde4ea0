// Tells when the app has had the replies to its requests.
//
// A timer that starts a query returns before the query has run. If time went on at once, the
// query's timeout would fire, and the next delivery would overtake the clean-up that it stands for.
import { Socket } from "node:net";
import { BackgroundWork } from "./background-work.js";
import { realTime } from "./real-time.js";

/** Some requests get no reply for long, as a blocking read of a queue does. */
const LONGEST_WAIT_MS = 2000;
/** Such a socket would use up the wait at each stop of an advance. Once may be a slow query. */
const MOST_SILENCES = 2;
/** A reply may come in several pieces. */
const QUIET_MS = 3;

const ignored = new WeakSet<Socket>();

export function ignoreTraffic(socket: Socket): void {
  ignored.add(socket);
}

export class Traffic {
  /** How many bytes each socket had read when it last connected or wrote. */
  readonly #asked = new Map<Socket, number>();
  /** How often each socket has used up the wait. */
  readonly #silences = new WeakMap<Socket, number>();
  readonly #known = new WeakSet<Socket>();
  readonly #originals = { connect: Socket.prototype.connect, write: Socket.prototype.write };
  readonly #background = new BackgroundWork();
  readonly #isWaiting: () => boolean;
  readonly #beforeFirstUse: (socket: Socket) => void;

  /** `beforeFirstUse` gets each of the app's connections, before it sends anything in this test. */
  constructor(isWaiting: () => boolean, beforeFirstUse: (socket: Socket) => void) {
    this.#isWaiting = isWaiting;
    this.#beforeFirstUse = beforeFirstUse;
    const note = this.#noteRequest.bind(this);
    for (const [name, original] of Object.entries(this.#originals)) {
      Object.assign(Socket.prototype, {
        [name](this: Socket, ...given: unknown[]) {
          note(this, name === "connect");
          return Reflect.apply(original, this, given);
        },
      });
    }
  }

  async waitForReplies(): Promise<void> {
    await realTime.nextTurn();
    const deadline = realTime.now() + LONGEST_WAIT_MS;
    while (this.#hasRequests()) {
      for (const [socket, bytesRead] of this.#asked) {
        const hasReply = socket.bytesRead > bytesRead;
        const isBlocking = (this.#silences.get(socket) ?? 0) >= MOST_SILENCES;
        if (hasReply || isBlocking || socket.destroyed) this.#asked.delete(socket);
      }
      if (realTime.now() > deadline) return this.#giveUp();
      await realTime.sleep(this.#asked.size ? 1 : QUIET_MS);
    }
  }

  close(): void {
    Object.assign(Socket.prototype, this.#originals);
    this.#background.close();
  }

  #noteRequest(socket: Socket, isConnect: boolean): void {
    this.#asked.set(socket, socket.bytesRead);
    if (this.#known.has(socket) && !isConnect) return;
    this.#known.add(socket);
    const show = () => isAppsClient(socket) && this.#beforeFirstUse(socket);
    if (isConnect || socket.connecting) socket.prependOnceListener("connect", show);
    else show();
  }

  #giveUp(): void {
    for (const socket of this.#asked.keys()) {
      this.#silences.set(socket, (this.#silences.get(socket) ?? 0) + 1);
    }
    this.#asked.clear();
  }

  #hasRequests(): boolean {
    for (const socket of this.#asked.keys()) {
      if (!isAppsClient(socket)) this.#asked.delete(socket);
    }
    return this.#asked.size > 0 || this.#isWaiting() || this.#background.isUnderWay;
  }
}

/** What a server writes is a reply, and standard output cannot be read from. */
function isAppsClient(socket: Socket): boolean {
  return socket.readable && !Reflect.get(socket, "server") && !ignored.has(socket);
}
