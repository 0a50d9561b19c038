#!/usr/bin/env node
// Quint has its Rust evaluator name the invariants and observations of a trace, and downloads it if it is missing.
// This answers the one command that it needs for that, with Quint's own TypeScript evaluator.
const quint = (name) => require(`${process.env.QUINT_PACKAGE}/dist/src/${name}`);
const { Evaluator } = quint("runtime/impl/evaluator");

const text = require("node:fs").readFileSync(0, "utf8");
const { table, state, exprs } = JSON.parse(text, (key, value) => {
  if (value?.kind === "int" && "value" in value) return { ...value, value: BigInt(value.value) };
  return key === "id" ? BigInt(value) : value;
});
const definitions = new Map(Object.entries(table).map(([id, definition]) => [BigInt(id), definition]));
const evaluator = new Evaluator(definitions, quint("runtime/trace").noExecutionListener, quint("rng").newRng());

// The evaluator learns of a variable when it first meets it.
for (const expr of exprs) evaluator.evaluate(expr);
evaluator.updateState(quint("itf").ofItf({ states: [state] })[0]);
console.log(JSON.stringify({ results: exprs.map((expr) => ({ value: evaluator.evaluate(expr).unwrap().value })) }));
