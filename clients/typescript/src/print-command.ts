// A program that tells `bin/arcade-emulator` what to run.
import { installedCommand } from "./command.js";

try {
  console.log(installedCommand());
} catch (error) {
  console.error(`arcade-emulator: ${(error as Error).message}`);
  process.exitCode = 1;
}
