// A program that holds one worker's world, and gives it up when the worker has gone.
//
// Test runners kill their workers without warning, so a worker cannot clean up by itself. This
// program runs under `arcade-emulator exec`, prints the worker's variables as one line of JSON,
// and waits for the end of its standard input.
import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Api, type Variables } from "./api.js";

/** What `exec` tells its command in `ARCADE_EXEC`. */
interface Exec {
  /** An emulator before 0.4.0 does not tell it. */
  version?: string;
  variables: Variables;
  /** The variables that name a store. Stores follow the clock of the server's own world. */
  stores: string[];
}

/** The worker of the previous test file may take a moment to exit. */
const HANDOVER_MS = 3000;

async function keep({ variables, stores }: Exec, workerNumber: number): Promise<void> {
  if (stores.length) {
    const { processes } = await new Api(variables).call("GET /_emulator/app");
    if (!processes.every((store) => store.on_clock)) {
      throw new Error(
        `The store in ${stores.join(" or ")} keeps real time, so a test could pass wrongly. ` +
          "Moving its clock needs Linux and a C compiler",
      );
    }
    if (workerNumber > 1 || !(await becomeOnlyWorker(variables))) {
      throw new Error(
        `The store in ${stores.join(" or ")} has one clock, so only one worker can use it. ` +
          "Run vitest with --no-file-parallelism, Jest with --runInBand, or node --test with " +
          "--test-concurrency=1. Or give each worker its own: leave out `arcade-emulator exec`, " +
          "and put the variable's name in ARCADE_EMULATOR_POSTGRES, ARCADE_EMULATOR_MYSQL or " +
          "ARCADE_EMULATOR_REDIS",
      );
    }
    return lendToWorker(variables);
  }
  const body = { clock: "frozen" as const, allowed_hosts: [] };
  const { api_key } = await new Api(variables).call("POST /_emulator/worlds", { body });
  const own = { ...variables, ARCADE_API_KEY: api_key };
  await lendToWorker(own);
  await new Api(own).call("DELETE /_emulator/world");
}

async function lendToWorker(variables: Variables): Promise<void> {
  console.log(JSON.stringify(variables));
  await text(process.stdin);
}

/** The lock is an abstract socket, which the system frees with its process. */
async function becomeOnlyWorker(variables: Variables): Promise<boolean> {
  const name = `\0arcade-emulator ${variables.ARCADE_API_ORIGIN}`;
  for (const deadline = Date.now() + HANDOVER_MS; Date.now() < deadline; await sleep(20)) {
    try {
      await once(createServer().listen(name).unref(), "listening");
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
  return false;
}

/** The tests may run under the `exec` of an emulator that was installed in some other way. */
function requireSameVersion({ version = "0.3.0 or earlier" }: Exec): void {
  const own: string = require("../package.json").version;
  if (version === own) return;
  throw new Error(
    `The tests run under \`arcade-emulator exec\` of version ${version}, and this package is ` +
      `${own}. Use the package's own command: \`npx arcade-emulator exec\``,
  );
}

async function main(): Promise<void> {
  const described: Exec = JSON.parse(process.env.ARCADE_EXEC ?? "");
  requireSameVersion(described);
  const asked = ["POSTGRES", "MYSQL", "REDIS"].map(
    (store) => process.env[`ARCADE_EMULATOR_${store}`],
  );
  for (const name of asked.join(" ").match(/\S+/g) ?? []) {
    if (described.stores.includes(name)) continue;
    throw new Error(
      `\`arcade-emulator exec\` has started no store for ${name}, so the tests would reach your ` +
        "own. Give it to that command with --postgres, --mysql or --redis, or run the tests " +
        "without it",
    );
  }
  await keep(described, Number(process.argv[2]));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
