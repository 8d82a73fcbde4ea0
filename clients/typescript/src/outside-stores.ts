// Servers and SQLite files that the app uses and that are not ours. They keep real time, and may
// hold real data.
import type { Socket } from "node:net";
import type { Variables } from "./api.js";
import { lastingSqliteFiles, listDescriptors } from "./descriptors.js";
import { listSockets } from "./sockets.js";

/** Those beside which a test was allowed to move the date. Their data may be lost in later ones too. */
const allowed = new Set<string>();

export class OutsideStores {
  readonly #ownPorts: unknown[];
  readonly #names = new Set<string>();
  readonly mustBeAbsent: boolean;
  #seenInodes = new Set<number>();
  hasDateMoved: boolean;

  /** The variables hold the URLs of the emulator and of the stores that it has started. */
  constructor(variables: Variables, mustBeAbsent: boolean, hasDateMoved: boolean) {
    const urls = Object.values(variables).filter((value) => URL.canParse(value));
    this.#ownPorts = urls.map((url) => Number(new URL(url).port));
    this.mustBeAbsent = mustBeAbsent;
    this.hasDateMoved = hasDateMoved;
  }

  /** Throws if the date may not move, or move further. */
  beforeDateMoves(): void {
    // The list of sockets is slow to make, and native code opens a store without our knowing.
    const inodes = new Set(listDescriptors().map(({ inode }) => inode));
    const hasOpened = [...inodes].some((inode) => !this.#seenInodes.has(inode));
    this.#seenInodes = inodes;
    if (hasOpened || !this.hasDateMoved) this.#look();
    this.#refuseOrTell();
    this.hasDateMoved = true;
  }

  /** Throws if the socket, which is about to send, may not be used at the present date. */
  beforeUseOf(socket: Socket): void {
    if (this.#ownPorts.includes(socket.remotePort)) return;
    this.#look();
    if (this.hasDateMoved) this.#refuseOrTell();
  }

  #look(): void {
    for (const { name, portOrPath } of listSockets().servers) {
      if (!this.#ownPorts.includes(portOrPath)) this.#names.add(`the server at ${name}`);
    }
    for (const name of lastingSqliteFiles(listDescriptors())) this.#names.add(name);
  }

  #refuseOrTell(): void {
    const names = [...this.#names].filter((name) => !allowed.has(name));
    if (this.mustBeAbsent && names.length) {
      throw new Error(
        `The app uses ${names.join(" and ")}, so its date may not move: a clean-up would delete ` +
          "whatever looks old. If that data may be lost, give the test the setting " +
          "{ throwaway: true }. Or use an empty store: a temporary file, or one from " +
          "`arcade-emulator exec --postgres VARIABLE`, `--mysql VARIABLE` or `--redis VARIABLE`",
      );
    }
    for (const name of names) {
      allowed.add(name);
      console.warn(
        `arcade-emulator: The clock of ${name} keeps real time, so a test does not see what it ` +
          "would expire. A store that `arcade-emulator exec` starts follows the clock.",
      );
    }
  }
}
