// Tells whether Node still has work of the app's that needs neither a socket nor a timer.
import { createHook } from "node:async_hooks";

/** What Node calls an operation on a file, a look-up of a name, or a callback for the next turn. */
const LISTED = /^(FSReq|CloseReq|FileHandleCloseReq|GetAddrInfoReq|Immediate)/;

export class BackgroundWork {
  /** Node lists no job of `crypto`, such as the signing of a token, so we see them begin and end. */
  readonly #jobs = new Map<number, object>();
  readonly #hook = createHook({
    init: (id, type, _, job) => void (type.endsWith("REQUEST") && this.#jobs.set(id, job)),
    before: (id) => void this.#jobs.delete(id),
  }).enable();

  get isUnderWay(): boolean {
    // A synchronous job has no callback, so its end is never seen.
    for (const [id, job] of this.#jobs) if (!Reflect.get(job, "ondone")) this.#jobs.delete(id);
    return this.#jobs.size > 0 || process.getActiveResourcesInfo().some((n) => LISTED.test(n));
  }

  close(): void {
    this.#hook.disable();
  }
}
