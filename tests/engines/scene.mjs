// Read rows, texts and marks out of a drawn chart.
const PROBE = /probe_(values_\d+)_marks$/;

// Add an invisible mark to each values_* layer group, in place. Returns the groups' names.
export function addProbes(view, inherited = []) {
  const channels = [...inherited, ...Object.keys(view.encoding ?? {})];
  const children = ["layer", "vconcat", "hconcat", "concat", "spec"].flatMap((k) => view[k] ?? []);
  const names = children.flatMap((child) => addProbes(child, channels));
  if (!/^values_\d+$/.test(view.name)) return names;
  if (!view.layer) throw new Error(`${view.name} is not a layer group`);
  view.layer.push({
    name: `probe_${view.name}`,
    mark: { type: "point", opacity: 0, size: 0, aria: false, tooltip: null },
    // A shared encoding would drop the rows that it cannot place.
    encoding: Object.fromEntries(channels.map((channel) => [channel, null])),
  });
  return [view.name, ...names];
}

// JSON has no undefined, NaN or Infinity.
function plain(value) {
  if (value == null) return null;
  if (typeof value === "number") return Number.isFinite(value) ? value : { $number: `${value}` };
  if (value instanceof Date) return plain(+value);
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

function* drawnMarks(vega, mark) {
  if (mark.marktype !== "group") return yield mark;
  for (const group of mark.items) {
    const children = [];
    // Follows zindex, as the renderers do.
    vega.sceneVisit(group, (child) => children.push(child));
    for (const child of children) yield* drawnMarks(vega, child);
  }
}

export function readScene(vega, view, names, withMarks) {
  const views = Object.fromEntries(names.map((name) => [name, []]));
  const texts = [];
  const marks = [];
  for (const mark of view ? drawnMarks(vega, view.scenegraph().root) : []) {
    const probed = PROBE.exec(mark.name)?.[1];
    if (probed) {
      for (const item of mark.items) views[probed].push(plain(item.datum));
      continue;
    }
    if (mark.marktype === "text") {
      // An axis hides overlapping labels by making them transparent.
      const lines = mark.items.filter((item) => item.opacity !== 0).flatMap((item) => item.text);
      for (const line of lines) if (line != null && line !== "") texts.push(`${line}`);
    }
    if (withMarks && mark.role === "mark") {
      const items = mark.items.map(({ datum, x, y }) => plain({ datum, x, y }));
      marks.push({ name: mark.name, type: mark.marktype, items });
    }
  }
  return { views, texts, marks: withMarks ? marks : null };
}
