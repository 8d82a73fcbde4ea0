// Importing this points the `ARCADE_` variables at the emulator, and puts later timers on its clock.
// Node's runner keeps the `hrtime` that it finds, and must time its tests by the real one.
import "node:test";
import { replaceTimers } from "./own-timers.js";
import { enterWorld } from "./world.js";

replaceTimers();
await enterWorld();
