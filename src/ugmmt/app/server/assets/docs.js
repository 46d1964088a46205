// The OpenAPI description, as a page.

const specification = await (await fetch("openapi.json")).json();

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" or ");
  if (schema.additionalProperties) return `object of ${typeOf(schema.additionalProperties)}s`;
  if (schema.items) return `list of (${typeOf(schema.items)})`.replace(/\((\w+)\)/, "$1");
  return schema.format === "binary" ? "file" : schema.type;
}

function table(rows) {
  return element("table", {}, ...rows.map(([name, ...cells]) =>
    element("tr", {},
      element("td", {}, element("code", {}, name)),
      ...cells.map((cell) => element("td", {}, cell)))));
}

function fields(schema, sayRequired) {
  return table(Object.entries(schema.properties).map(([name, field]) =>
    [name, typeOf(field), `${sayRequired && schema.required.includes(name) ? "Required. " : ""}${field.description}`]));
}

const shellWord = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function exampleCall(path, operation) {
  const body = operation.requestBody?.content["application/json"].schema.examples[0];
  return [
    `curl ${shellWord(new URL(`.${path}`, location.href).href)}`,
    operation.security && '-H "Authorization: Bearer $UGMMT_API_KEY"',
    body && "-H 'Content-Type: application/json'",
    body && `-d ${shellWord(JSON.stringify(body))}`,
  ].filter(Boolean).join(" \\\n  ");
}

function operationCard(path, method, operation) {
  const bodies = Object.entries(operation.requestBody?.content ?? {}).flatMap(([kind, { schema }]) => [
    element("h3", {}, `Body as ${kind}`),
    fields(schema, true),
  ]);
  return element("section", { className: "card" },
    element("h2", {}, `${method.toUpperCase()} ${path}`),
    element("p", {}, operation.description),
    element("pre", {}, exampleCall(path, operation)),
    ...bodies,
    element("h3", {}, "Answers"),
    table(Object.entries(operation.responses).map(([status, { description, content }]) =>
      [status, typeOf(content["application/json"].schema), description])));
}

byId("docs").append(
  element("p", {}, specification.info.description),
  ...Object.entries(specification.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => operationCard(path, method, operation))),
  ...Object.entries(specification.components.schemas).map(([name, schema]) =>
    element("section", { className: "card" },
      element("h2", {}, name),
      schema.description && element("p", {}, schema.description),
      fields(schema))),
);
