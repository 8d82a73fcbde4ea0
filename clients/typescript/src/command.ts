// The emulator that this package carries as a wheel. The first use installs it in the user's cache.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { findPython } from "./python.js";

const CARRIED = join(__dirname, "../python");
const STANDARD_ERROR = 2;

/** Returns the path of the command `arcade-emulator`. It blocks, so that no test's timeout runs. */
export function installedCommand(): string {
  if (process.platform === "win32") throw new Error("On Windows, use this package under WSL");
  const wheel = carriedWheel();
  // Two builds from a clone may have the same version, so the content names the folder.
  const digest = createHash("sha256").update(readFileSync(wheel)).digest("hex").slice(0, 16);
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const folder = resolve(cache, "arcade-emulator", `python-${digest}`);
  // The link to Python breaks if that Python is removed.
  const isInstalled = ["installed", "bin/python"].every((name) => existsSync(join(folder, name)));
  if (!isInstalled) install(wheel, folder);
  return join(folder, "bin/arcade-emulator");
}

function carriedWheel(): string {
  const name = readdirSync(CARRIED).find((each) => each.endsWith(".whl"));
  if (name) return join(CARRIED, name);
  throw new Error("This package was packed without its scripts, so it lacks the emulator");
}

function install(wheel: string, folder: string): void {
  const { installer, command } = findPython();
  const [program, ...words] = [...command, "-I", join(CARRIED, "install.py")];
  const done = spawnSync(program, [...words, wheel, folder, installer], {
    env: process.env,
    stdio: ["ignore", STANDARD_ERROR, "pipe"],
    encoding: "utf8",
  });
  if (done.status === 0) return;
  const reason = done.stderr?.trim() || done.error?.message || `It was ended by ${done.signal}`;
  throw new Error(`The emulator could not be installed with ${installer}.\n${reason}`);
}
