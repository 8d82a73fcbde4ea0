// Tells when the app's sockets have had their replies.
//
// A timer that starts a query returns before the query has run. If time went on at once, the
// query's timeout would fire, and the next delivery would overtake the clean-up that it stands for.
import { Socket } from "node:net";
import { realTime } from "./real-time.js";

/** Some requests get no reply for long, as a blocking read of a queue does. */
const LONGEST_WAIT_MS = 2000;
/** A reply may come in several pieces. */
const QUIET_MS = 3;

const ignored = new WeakSet<Socket>();

export function ignoreTraffic(socket: Socket): void {
  ignored.add(socket);
}

export class Traffic {
  /** How many bytes each socket had read when it last connected or wrote. */
  readonly #asked = new Map<Socket, number>();
  readonly #originals = { connect: Socket.prototype.connect, write: Socket.prototype.write };

  constructor() {
    const asked = this.#asked;
    for (const [name, original] of Object.entries(this.#originals)) {
      Object.assign(Socket.prototype, {
        [name](this: Socket, ...given: unknown[]) {
          asked.set(this, this.bytesRead);
          return Reflect.apply(original, this, given);
        },
      });
    }
  }

  async waitForReplies(): Promise<void> {
    await realTime.nextTurn();
    const deadline = realTime.now() + LONGEST_WAIT_MS;
    while (this.#hasRequests() && realTime.now() < deadline) {
      for (const [socket, bytesRead] of this.#asked) {
        if (socket.destroyed || socket.bytesRead > bytesRead) this.#asked.delete(socket);
      }
      await realTime.sleep(this.#asked.size ? 1 : QUIET_MS);
    }
    this.#asked.clear();
  }

  close(): void {
    Object.assign(Socket.prototype, this.#originals);
  }

  /** What a server writes is a reply, and standard output cannot be read from. */
  #hasRequests(): boolean {
    for (const socket of this.#asked.keys()) {
      const isClient = socket.readable && !Reflect.get(socket, "server");
      if (!isClient || ignored.has(socket)) this.#asked.delete(socket);
    }
    return this.#asked.size > 0;
  }
}
