// Load each engine from its browser bundle. A bundle holds the vega-* packages as they were on
// the day of its release, whereas npm would resolve them to later patches and share them.
import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";
import Ajv from "ajv";

const PACKAGES = {
  5.2: { vega: "vega-5.20", vegaLite: "vega-lite-5.2" },
  5.23: { vega: "vega-5.33", vegaLite: "vega-lite-5.23" },
  6: { vega: "vega-6", vegaLite: "vega-lite-6" },
};

const built = (name, file) =>
  readFileSync(new URL(`node_modules/${name}/build/${file}`, import.meta.url), "utf8");

function bundle(name, file, imports = {}) {
  const exports = {};
  const run = compileFunction(built(name, file), ["exports", "module", "require"]);
  run(exports, { exports }, (id) => imports[id]);
  return exports;
}

function once(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

export const engine = once((name) => {
  const vega = bundle(PACKAGES[name].vega, "vega.min.js");
  return { vega, vegaLite: bundle(PACKAGES[name].vegaLite, "vega-lite.min.js", { vega }) };
});

export const validator = once((name) =>
  new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    // The schema is huge, and optimising its validator takes longer than all the validating.
    inlineRefs: false,
    code: { optimize: false },
  }).compile(JSON.parse(built(PACKAGES[name].vegaLite, "vega-lite-schema.json"))),
);
