// Finds a Python that can run the emulator, and the installer that goes with it.
import { spawnSync } from "node:child_process";

export interface Python {
  installer: "uv" | "pip";
  /** The words that run it. */
  command: [string, ...string[]];
}

/** A system's `python3` may be too old, while a newer one lies beside it. */
const NAMES = ["python3", "python", ...[14, 13, 12, 11, 10].map((minor) => `python3.${minor}`)];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 10))";

const succeeds = (command: string, ...words: string[]) =>
  spawnSync(command, words, { stdio: "ignore", env: process.env }).status === 0;

/** uv comes first, since it is faster and fetches a Python if there is none. */
export function findPython(): Python {
  if (succeeds("uv", "--version")) {
    const command: Python["command"] = ["uv", "run", "--no-project", "--python=>=3.10", "python"];
    return { installer: "uv", command };
  }
  const name = NAMES.find((each) => succeeds(each, "-c", IS_RECENT));
  if (name) return { installer: "pip", command: [name] };
  throw new Error(
    "The emulator is a Python program, and neither uv nor Python 3.10 or later is on the PATH. " +
      "Install one of them, as with `brew install uv` or `apt install python3-venv`",
  );
}
