// Notices a forgotten `await`, which would otherwise skip an assertion or let a fault come late.

/** A promise that knows whether anybody has waited for it. */
export class WatchedPromise<T> extends Promise<T> {
  static override get [Symbol.species]() {
    return Promise;
  }

  isAwaited = false;
  isSettled = false;

  static of<T>(work: Promise<T>): WatchedPromise<T> {
    const watched = new WatchedPromise<T>((resolve, reject) => work.then(resolve, reject));
    const noteSettled = () => {
      watched.isSettled = true;
    };
    Promise.prototype.then.call(watched, noteSettled, noteSettled);
    return watched;
  }

  // biome-ignore lint/suspicious/noThenProperty: This is a promise, and `await` calls this method.
  override then<Value = T, Fallback = never>(
    onValue?: ((value: T) => Value | PromiseLike<Value>) | null,
    onError?: ((reason: unknown) => Fallback | PromiseLike<Fallback>) | null,
  ): Promise<Value | Fallback> {
    this.isAwaited = true;
    return super.then(onValue, onError);
  }
}

/** The place in a test from which a method was called. */
export class CallSite {
  readonly #frames = new Error().stack
    ?.split("\n")
    .filter((line) => /^\s+at /.test(line) && !line.includes(__dirname));

  /** Makes the runner show the test's own line for an error, and not one of this package. */
  blame<E>(error: E): E {
    if (error instanceof Error) error.stack = [`${error}`, ...(this.#frames ?? [])].join("\n");
    return error;
  }
}

export class Calls {
  readonly #made: { name: string; site: CallSite; promise: WatchedPromise<unknown> }[] = [];

  watch<T>(name: string, work: (site: CallSite) => Promise<T>): Promise<T> {
    const site = new CallSite();
    const promise = WatchedPromise.of(work(site));
    this.#made.push({ name, site, promise });
    return promise;
  }

  /** An error for the first call that the test did not see through, if there is one. */
  forgotten(): Error | undefined {
    for (const { name, site, promise } of this.#made) {
      if (!promise.isAwaited) return site.blame(new Error(`${name} was never awaited`));
      if (!promise.isSettled) {
        const causes =
          "The test ran out of time, a receiver has not answered, or an `await` is missing";
        return site.blame(new Error(`${name} was still running when the test ended. ${causes}`));
      }
    }
  }
}
