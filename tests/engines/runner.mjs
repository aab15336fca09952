// Answer each JSON line on standard input with one on standard output.
import { createInterface } from "node:readline";
import { expressionInterpreter } from "vega-interpreter";
import { refusedIn } from "./expressions.mjs";
import { engine, validator } from "./load.mjs";
import { addProbes, readScene } from "./scene.mjs";

// Standard output is for answers alone.
console.log = console.info = console.error;

function logger(messages) {
  const self = { level: () => 2, info: () => self, debug: () => self };
  self.warn = self.error = (...parts) => {
    const message = parts.join(" ");
    // A chart that fills its container listens to the window, which Node does not have.
    if (message !== "Can not resolve event source: window") messages.push(message);
    return self;
  };
  return self;
}

// A group key of "__proto__" makes Vega write there, which would spoil every later chart.
function cleanPrototype(messages) {
  for (const key of Object.keys(Object.prototype)) {
    delete Object.prototype[key];
    messages.push(`Object.prototype.${key} was written to`);
  }
}

async function run({ spec, engine: name, interpreter, steps, marks }) {
  const { vega, vegaLite } = engine(name);
  const probed = structuredClone(spec);
  const names = addProbes(probed);
  const messages = [];
  const renders = [];
  let view;

  async function render(change) {
    const start = performance.now();
    try {
      change();
      await view.runAsync();
    } catch (error) {
      messages.push(`${error}`);
    }
    const milliseconds = performance.now() - start;
    cleanPrototype(messages);
    const scene = readScene(vega, view, names, marks);
    renders.push({ warnings: messages.splice(0), milliseconds, ...scene });
  }

  // Compiler warnings come from the spec as given, so a probe can neither cause nor hide one.
  try {
    vegaLite.compile(spec, { logger: logger(messages) });
  } catch (error) {
    messages.push(`${error}`);
  }
  await render(() => {
    const compiled = vegaLite.compile(probed, { logger: logger([]) }).spec;
    view = new vega.View(vega.parse(compiled, null, { ast: interpreter }), {
      renderer: "none",
      logger: logger(messages),
      expr: interpreter ? expressionInterpreter : undefined,
    });
  });
  for (const { params = {}, datasets = {} } of steps) {
    await render(() => {
      if (!view) throw new Error("The chart was never drawn");
      for (const [param, value] of Object.entries(params)) view.signal(param, value);
      for (const [dataset, rows] of Object.entries(datasets)) view.data(dataset, rows);
    });
  }
  view?.finalize();
  return renders.map((one) => ({ ...one, warnings: [...new Set(one.warnings)] }));
}

function schemaErrors({ spec, engine: name }) {
  const validate = validator(name);
  if (validate(spec)) return [];
  // Every alternative of every anyOf complains; the deepest complaints are nearest the mistake.
  const depth = (error) => error.instancePath.split("/").length;
  const lines = validate.errors
    .sort((a, b) => depth(b) - depth(a))
    .map((error) => `${error.instancePath || "/"} ${error.message} ${JSON.stringify(error.params)}`);
  return [...new Set(lines)].slice(0, 10);
}

async function svg({ text, engine: name }) {
  const { vega, vegaLite } = engine(name);
  const errors = [];
  const log = logger(errors);
  log.warn = () => log;
  const start = performance.now();
  const compiled = vegaLite.compile(JSON.parse(text), { logger: log }).spec;
  const view = new vega.View(vega.parse(compiled), { renderer: "none", logger: log });
  const image = await view.toSVG();
  const milliseconds = performance.now() - start;
  view.finalize();
  // A chart that failed is quick to draw, and must not pass for a fast one.
  if (errors.length) throw new Error(errors.join("\n"));
  return [image, milliseconds];
}

function versions({ engine: name }) {
  const { vega, vegaLite } = engine(name);
  return [vegaLite.version, vega.version];
}

const refusedExpressions = ({ spec, engine: name }) => refusedIn(spec, engine(name).vega);

const COMMANDS = { run, refusedExpressions, schemaErrors, svg, versions };
const revive = (_, value) => (value?.$number ? Number(value.$number) : value);

for await (const line of createInterface({ input: process.stdin })) {
  let answer;
  try {
    const request = JSON.parse(line, line.includes('"$number"') ? revive : undefined);
    answer = { result: await COMMANDS[request.command](request) };
  } catch (error) {
    answer = { error: error.stack ?? `${error}` };
  }
  process.stdout.write(`${JSON.stringify(answer)}\n`);
}
