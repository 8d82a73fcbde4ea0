// Importing this points the `ARCADE_` variables at the emulator, and puts later timers on its clock.
import { replaceTimers } from "./own-timers.js";
import { enterWorld } from "./world.js";

replaceTimers();
await enterWorld();
