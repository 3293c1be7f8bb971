// Makes the calls that standard input lists, in JSON, and prints their results.

import { json } from "node:stream/consumers";
import init from "../../dist/js/hopsize.js";

const hs = await init();
const typed = (value) =>
  value?.type ? { ...value, data: globalThis[value.type].from(value.data) } : value;
const results = (await json(process.stdin)).map(([name, ...values]) =>
  hs[name](...values.map(typed)),
);
console.log(
  JSON.stringify(results, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)),
);
