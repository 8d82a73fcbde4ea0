// Has the emulator stop an advance at some instants, and call this process.
import type { Api } from "./api.js";

export class Alarms {
  readonly #api: Api;
  readonly #url: string;
  #times: number[] = [];

  constructor(api: Api, url: string) {
    this.#api = api;
    this.#url = url;
  }

  /** The alarm rings after the attempts of its instant. */
  async set(time: number): Promise<void> {
    const body = { at: new Date(time).toISOString(), url: this.#url };
    await this.#api.call("POST /_emulator/clock/alarms", { body });
  }

  /** Sets an alarm, unless one is still to ring by then. */
  async ringBy(time: number, now: number): Promise<void> {
    this.#times = this.#times.filter((each) => each > now);
    if (time === Infinity || this.#times.some((each) => each <= time)) return;
    this.#times.push(time);
    await this.set(time);
  }
}
