// As time_128_bits.cpp, through the npm package, with its copies in and out.

import { buffer } from "node:stream/consumers";
import init from "../dist/js/hopsize.js";

const hs = await init();
const samples = new Float32Array(Uint8Array.from(await buffer(process.stdin)).buffer);
let least = Infinity;
for (let repeats = Number(process.argv[2]); repeats > 0; repeats--) {
  const start = performance.now();
  hs.features(samples, "whisper-80");
  least = Math.min(least, performance.now() - start);
}
console.log(least / 1000);
