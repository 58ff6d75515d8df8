const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  // The tests run in Node.js, and hand some of their functions to the browser.
  { languageOptions: { sourceType: "commonjs", globals: { ...globals.browser, ...globals.node } } },
  { files: ["**/*.mjs"], languageOptions: { sourceType: "module" } },
];
