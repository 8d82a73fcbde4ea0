import { test } from "node:test";
import { declareTests } from "./outage.cjs";

declareTests(test);
