// The rules by which OpenSearch Dashboards refuses an expression, applied to every one in a spec.
const HOLDS_EXPRESSION = /^(calculate|expr|filter|labelExpr|signal|test|update)$/;
const PROPERTY =
  /^(view|prototype|constructor|__proto__|\w+(Document|View|Window|HTML)|(create|get)Element\w*|querySelector\w*)$/;
const NAME =
  /^(top|parent|self|frames|window|document|global(This)?|constructor|eval|Function|set(Timeout|Interval|Immediate)|execScript|atob|btoa)$/;

function isRefused(node) {
  if (node === null || typeof node !== "object") return false;
  if (node.type === "Identifier") return NAME.test(node.name);
  if (node.type === "Property") return isRefused(node.value);
  if (node.type !== "MemberExpression") return Object.values(node).some(isRefused);
  const { object, property, computed } = node;
  if (isRefused(object)) return true;
  if (!computed) return PROPERTY.test(property.name);
  if (property.type === "Literal") return PROPERTY.test(property.value);
  return property.type !== "Identifier" || isRefused(property);
}

export function refusedIn(value, vega, key = "") {
  if (typeof value === "string") {
    return HOLDS_EXPRESSION.test(key) && isRefused(vega.parseExpression(value)) ? [value] : [];
  }
  return Object.entries(value ?? {}).flatMap(([name, item]) => refusedIn(item, vega, name));
}
