// Its GitHub service allows 5,000 requests for each token, so the benchmark takes turns with ten.
import { createEmulator } from "emulate";

const admin = { login: "admin", scopes: ["repo", "admin:repo_hook"] };
const tokens = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`token${n}`, admin]));
const port = Number(process.argv[2]);
await createEmulator({ service: "github", hostname: "127.0.0.1", port, seed: { tokens } });
