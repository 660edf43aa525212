// `make lint` runs this from .tools/node, where its packages are.

import { readFileSync, readdirSync } from "node:fs";

import js from "@eslint/js";
import globals from "globals";

// The report's files are joined into one script, so each sees what the others declare.
const REPORT = "crates/results/report/assets";
const declarations = (file) => readFileSync(`${REPORT}/${file}`, "utf8").matchAll(/^(?:const|(?:async )?function\*?) (\w+)/gm);
const shared = readdirSync(REPORT).flatMap((file) => [...declarations(file)]).map(([, name]) => [name, "readonly"]);

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  {
    files: [`${REPORT}/*.js`],
    languageOptions: { sourceType: "script", globals: Object.fromEntries(shared) },
    rules: { "no-unused-vars": ["error", { vars: "local" }], "no-redeclare": ["error", { builtinGlobals: false }] },
  },
];
