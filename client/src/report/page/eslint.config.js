import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["vendor/twgl.min.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-shadow": "error",
      "prefer-const": "error",
      // Users' text must never be parsed as markup.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  { files: ["*.test.js"], languageOptions: { globals: globals.node } },
];
