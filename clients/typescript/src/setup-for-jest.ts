// CommonJS cannot wait at import, but Jest awaits a function that one of its `setupFiles` exports.
import { enterWorld } from "./world.js";

export = enterWorld;
