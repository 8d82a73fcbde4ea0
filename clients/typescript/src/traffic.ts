// Tells when the app has had the replies to its requests.
//
// A timer that starts a query returns before the query has run. If time went on at once, the
// query's timeout would fire, and the next delivery would overtake the clean-up that it stands for.
import { Socket } from "node:net";
import { realTime } from "./real-time.js";

/** Some requests get no reply for long, as a blocking read of a queue does. */
const LONGEST_WAIT_MS = 2000;
/** A reply may come in several pieces. */
const QUIET_MS = 3;
/** What Node calls an operation on a file, or a look-up of a name, that is under way. */
const SYSTEM_REQUEST = /^(FSReq|CloseReq|FileHandleCloseReq|GetAddrInfoReq)/;

const ignored = new WeakSet<Socket>();

export function ignoreTraffic(socket: Socket): void {
  ignored.add(socket);
}

export class Traffic {
  /** How many bytes each socket had read when it last connected or wrote. */
  readonly #asked = new Map<Socket, number>();
  /** A socket that has once used up the wait would do so again at each stop of an advance. */
  readonly #blocking = new WeakSet<Socket>();
  readonly #originals = { connect: Socket.prototype.connect, write: Socket.prototype.write };
  readonly #isWaiting: () => boolean;

  /** `onConnect` is called before the socket sends anything. */
  constructor(isWaiting: () => boolean, onConnect: (socket: Socket) => void) {
    this.#isWaiting = isWaiting;
    const asked = this.#asked;
    for (const [name, original] of Object.entries(this.#originals)) {
      Object.assign(Socket.prototype, {
        [name](this: Socket, ...given: unknown[]) {
          asked.set(this, this.bytesRead);
          if (name === "connect") this.prependOnceListener("connect", () => onConnect(this));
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
        if (hasReply || socket.destroyed || this.#blocking.has(socket)) this.#asked.delete(socket);
      }
      if (realTime.now() > deadline) return this.#giveUp();
      await realTime.sleep(this.#asked.size ? 1 : QUIET_MS);
    }
  }

  close(): void {
    Object.assign(Socket.prototype, this.#originals);
  }

  #giveUp(): void {
    for (const socket of this.#asked.keys()) this.#blocking.add(socket);
    this.#asked.clear();
  }

  /** What a server writes is a reply, and standard output cannot be read from. */
  #hasRequests(): boolean {
    for (const socket of this.#asked.keys()) {
      const isClient = socket.readable && !Reflect.get(socket, "server");
      if (!isClient || ignored.has(socket)) this.#asked.delete(socket);
    }
    if (this.#asked.size || this.#isWaiting()) return true;
    return process.getActiveResourcesInfo().some((name) => SYSTEM_REQUEST.test(name));
  }
}
