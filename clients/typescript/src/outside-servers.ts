// Servers that the app uses and that we did not start. They keep real time, and may hold real data.
import type { Socket } from "node:net";
import type { Variables } from "./api.js";
import { listSockets } from "./sockets.js";

const toldOf = new Set<string>();

export class OutsideServers {
  readonly #ownPorts: unknown[];
  readonly #names = new Set<string>();
  readonly #mustBeAbsent: boolean;
  #hasDateMoved = false;

  /** The variables hold the URLs of the emulator and of the stores that it has started. */
  constructor(variables: Variables, mustBeAbsent: boolean) {
    const urls = Object.values(variables).filter((value) => URL.canParse(value));
    this.#ownPorts = urls.map((url) => Number(new URL(url).port));
    this.#mustBeAbsent = mustBeAbsent;
  }

  /** Throws if the date may not move. */
  beforeDateMoves(): void {
    if (this.#hasDateMoved) return;
    this.#look();
    this.#refuseOrTell();
    this.#hasDateMoved = true;
  }

  /** Throws if the socket, which is about to send, may not be used at the present date. */
  beforeUseOf(socket: Socket): void {
    if (this.#ownPorts.includes(socket.remotePort)) return;
    this.#look();
    if (this.#hasDateMoved) this.#refuseOrTell();
  }

  #look(): void {
    for (const { name, portOrPath } of listSockets().servers) {
      if (!this.#ownPorts.includes(portOrPath)) this.#names.add(name);
    }
  }

  #refuseOrTell(): void {
    const names = [...this.#names];
    if (this.#mustBeAbsent && names.length) {
      throw new Error(
        `The app uses the server at ${names.join(" and ")}, so its date may not move: a clean-up ` +
          "would delete whatever looks old. If that server's data may be lost, give emulate() " +
          "the setting { throwaway: true }. Or let the emulator start an empty store, with " +
          "`arcade-emulator exec --postgres VARIABLE` or `--redis VARIABLE`",
      );
    }
    for (const name of names.filter((each) => !toldOf.has(each))) {
      toldOf.add(name);
      console.warn(
        `arcade-emulator: The server at ${name} keeps real time, so a test does not see what it ` +
          "would expire. A store that `arcade-emulator exec` starts follows the clock.",
      );
    }
  }
}
