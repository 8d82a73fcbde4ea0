// Writes src/openapi.ts from the document of a running emulator. Run it with `npm run generate`.
import { writeFile } from "node:fs/promises";
import openapiTS, { astToString } from "openapi-typescript";

const document = new URL("/v1/swagger", process.env.ARCADE_API_ORIGIN);
// A field with a default may be left out of a request, and a bare object is any JSON object.
const types = await openapiTS(document, { defaultNonNullable: false, emptyObjectsUnknown: true });
const header = "// Generated from the emulator's OpenAPI document by `npm run generate`.\n\n";
await writeFile(new URL("../src/openapi.ts", import.meta.url), header + astToString(types));
