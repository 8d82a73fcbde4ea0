// Importing this points the `ARCADE_` variables at the emulator.
import { enterWorld } from "./world.js";

await enterWorld();
