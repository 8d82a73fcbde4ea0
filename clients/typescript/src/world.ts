// Gets this worker a world of its own in an emulator.
import childProcess from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Variables } from "./api.js";
import { installedCommand } from "./command.js";

// Jest loads this file anew for each test file, but all of them share Node's own modules.
const WORLD = Symbol.for("arcade-emulator.world");
const shared = childProcess as { [WORLD]?: Promise<Variables> };

/** Points the `ARCADE_` variables at this worker's world, which the first call makes. */
export async function enterWorld(): Promise<Variables> {
  shared[WORLD] ??= startKeeper();
  const variables = await shared[WORLD];
  Object.assign(process.env, variables);
  return variables;
}

async function startKeeper(): Promise<Variables> {
  // NODE_OPTIONS may load this package, and a database file cannot be shared among workers.
  const { NODE_OPTIONS, ARCADE_EMULATOR_DB, ...env } = process.env;
  const keeper = join(__dirname, "keeper.js");
  // An `ARCADE_API_KEY` may be for production, so only what `exec` says of itself is trusted.
  const [command, words] = env.ARCADE_EXEC
    ? [process.execPath, [keeper, env.VITEST_POOL_ID ?? env.JEST_WORKER_ID ?? "1"]]
    : [installedCommand(), ["exec", "--host=127.0.0.1", "--port=0", process.execPath, keeper]];
  const child = childProcess.spawn(command, words, { env, detached: true });
  let complaints = "";
  child.stderr.setEncoding("utf8").on("data", (more: string) => {
    complaints = (complaints + more).slice(-4000);
  });
  const line = await Promise.race([
    once(createInterface(child.stdout), "line").then(([first]) => first as string),
    once(child, "close").then(() => undefined),
  ]);
  if (!line) throw new Error(`The emulator cannot be used. ${complaints.trim()}`);
  for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  return JSON.parse(line);
}
