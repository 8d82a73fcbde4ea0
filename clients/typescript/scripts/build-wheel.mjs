// Builds the emulator of this clone into python/, so that the package carries it.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPython } from "../dist/python.js";

const wheelsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith(".whl"));

// uv leaves a .gitignore beside the wheel, and npm would then not pack it.
const built = mkdtempSync(join(tmpdir(), "arcade-emulator-"));
const { installer, command } = findPython();
const [program, ...words] =
  installer === "uv"
    ? ["uv", "build", "--wheel", `--out-dir=${built}`]
    : [...command, "-m", "pip", "wheel", "--no-deps", `--wheel-dir=${built}`];
// Standard output belongs to npm, which prints the tarball's name there.
execFileSync(program, [...words, "--quiet", "../.."], { stdio: ["ignore", 2, 2] });
for (const name of wheelsIn("python")) rmSync(join("python", name));
for (const name of wheelsIn(built)) copyFileSync(join(built, name), join("python", name));
rmSync(built, { recursive: true });
