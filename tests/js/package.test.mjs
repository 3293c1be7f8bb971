// The package as its users meet it. test_numbers.py judges the values.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import init from "../../dist/js/hopsize.js";

const folder = new URL("../../dist/js/", import.meta.url);
const hs = await init();
const chirp = (length) => Float32Array.from({ length }, (_, n) => Math.sin(n * n * 1e-4) / 2);
const y = chirp(9000);

/** The parts of a tensor, cut along one axis at these places. */
function cut({ data, shape }, axis, places) {
  const inner = shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  return [0, ...places].map((start, index) => {
    const end = places[index] ?? shape[axis];
    const isInside = (_, at) => {
      const place = Math.floor(at / inner) % shape[axis];
      return place >= start && place < end;
    };
    return { data: data.filter(isInside), shape: shape.with(axis, end - start) };
  });
}

function assertPartsOf(whole, parts, axis) {
  let end = 0;
  const places = parts.slice(0, -1).map(({ shape }) => {
    end += shape[axis];
    return end;
  });
  assert.deepEqual(parts, cut(whole, axis, places));
}

test("the package has under 500 KB gzipped, and no threads", () => {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true });
  const contents = files
    .filter((f) => f.isFile())
    .map((f) => readFileSync(`${f.parentPath}/${f.name}`));
  assert.ok(contents.reduce((sum, bytes) => sum + gzipSync(bytes).length, 0) < 500_000);
  assert.doesNotMatch(Buffer.concat(contents).toString(), /SharedArrayBuffer|new Worker/);
  assert.equal(JSON.parse(readFileSync(new URL("package.json", folder))).version, hs.version);
});

test("the manual's lines run", async () => {
  const manual = readFileSync(new URL("../../docs/javascript.md", import.meta.url), "utf8");
  const code = [...manual.matchAll(/```js\n(.*?)```/gs)].map(([, lines]) => lines).join("\n");
  const placed = `${code.replace("./dist/js/", folder)}\nexport { shape };`;
  const { shape } = await import(`data:text/javascript,${encodeURIComponent(placed)}`);
  assert.deepEqual(shape, [80, 100]);
});

test("a worker can be given the engine's bytes", async () => {
  const code = `
    import { parentPort, workerData } from "node:worker_threads";
    import init from "${folder}hopsize.js";
    const result = (await init({ wasm: workerData.wasm })).features(workerData.y, "nemo-80");
    parentPort.postMessage(result, [result.data.buffer]);`;
  const workerData = { y, wasm: readFileSync(new URL("engine.wasm", folder)) };
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(code)}`), {
    workerData,
  });
  assert.deepEqual(await once(worker, "message"), [hs.features(y, "nemo-80")]);
});

test("every kind of array gives the same", () => {
  const pcm = Int16Array.from(y, (value) => value * 32768);
  const floats = Float32Array.from(pcm, (value) => value / 32768);
  const expected = hs.features(floats, "whisper-80");
  const inside = new Float32Array([7, ...floats, 7]).subarray(1, -1);
  for (const given of [pcm, [...floats], inside, { data: floats, shape: [9000] }]) {
    assert.deepEqual(hs.features(given, "whisper-80"), expected);
  }
  assert.deepEqual(hs.features([floats], "whisper-80"), { ...expected, shape: [1, 80, 56] });
  assert.ok(hs.stft(Float64Array.from(y)).data instanceof Float64Array);
  assert.deepEqual([...hs.rfft(Uint8Array.of(200, 100)).data], [300, 0, 100, 0]);
});

test("silence and nothing have results", () => {
  assert.ok(
    hs.features(new Float32Array(800), "whisper-80").data.every((x) => Math.abs(x + 1.5) < 1e-6),
  );
  assert.deepEqual(hs.features([], "whisper-80", { sr: 44100 }).shape, [80, 0]);
  assert.deepEqual(hs.features([], "whisper-80", { pad_to: 480_000 }).shape, [80, 3000]);
  assert.deepEqual(hs.resample([], { orig_sr: 3, target_sr: 2 }).shape, [0]);
  assert.deepEqual(hs.power_to_db([]).shape, [0]);
});

test("clips of different lengths each get their own result", () => {
  const rates = { orig_sr: 22050, target_sr: 16000 };
  const batch = hs.features(hs.resample([y, y.subarray(0, 4000)], rates), "nemo-80");
  const alone = hs.features(hs.resample(y.subarray(0, 4000), rates), "nemo-80");
  const [own, rest] = cut(cut(batch, 0, [1])[1], batch.shape.indexOf(batch.lengths[0]), [
    batch.lengths[1],
  ]);
  assert.deepEqual(own.data, alone.data);
  assert.ok(rest.data.length > 0 && rest.data.every((x) => x === 0));
});

test("results and options are the caller's own", () => {
  const window = new Float32Array(64).fill(1);
  const first = hs.stft(y, { n_fft: 64, window });
  const stream = hs.stft.stream({ n_fft: 64, window });
  window.fill(2);
  // The engine's memory grows.
  hs.rfft({ data: new Float32Array(2 ** 23), shape: [2 ** 13, 2 ** 10] });
  assert.deepEqual(
    hs.stft(y, { n_fft: 64, window }).data,
    first.data.map((x) => 2 * x),
  );
  assertPartsOf(first, [stream.push(y), stream.finish()], 0);
});

const pair = { data: chirp(18000), shape: [2, 9000] };
const spectra = hs.stft(pair, { n_fft: 64 });
const levels = hs.spectrogram(pair, { n_fft: 64, layout: "frames_last" });
for (const [name, options, inputs, axisIn, axisOut] of [
  ["kaldi-fbank", { sr: 22050 }, [pair], 1, 1],
  ["melspectrogram", { n_fft: 256, hop_length: 100, n_mels: 9 }, [pair], 1, 2],
  ["stft", { n_fft: 64, layout: "frames_last" }, [{ data: y, shape: [9000] }], 0, 1],
  ["resample", { orig_sr: 3, target_sr: 2 }, [pair], 1, 1],
  ["istft", { n_fft: 64 }, [spectra], 1, 1],
  ["istft_polar", { n_fft: 64, layout: "frames_last" }, [levels, levels], 2, 1],
  ["col2im_1d", { kernel_size: 6, stride: 2 }, [{ ...pair, shape: [2, 500, 18] }], 1, 2],
]) {
  test(`a stream of ${name} has the bits of one call, clip after clip`, () => {
    const whole = hs[name]?.(...inputs, options) ?? hs.features(...inputs, name, options);
    const stream = hs[name]?.stream(options) ?? hs.stream(name, options);
    for (const places of [[1, 1, 450], [300]]) {
      const [chunks, phases] = inputs.map((input) => cut(input, axisIn, places));
      const parts = chunks.map((chunk, index) => stream.push(chunk, phases?.[index]));
      assertPartsOf(whole, [...parts, stream.finish()], axisOut);
    }
  });
}

test("streams need not be in step", () => {
  const stream = hs.stream("kaldi-fbank");
  assert.equal(stream.latency, 400);
  const { data, lengths } = stream.push([y.subarray(0, 560), y.subarray(0, 400)]);
  assert.deepEqual(lengths, [2, 1]);
  assert.deepEqual([...data.subarray(160)], [...data.subarray(0, 80), ...Array(80).fill(0)]);
  assert.deepEqual(stream.finish(1).shape, [0, 80]);
  assert.throws(() => stream.push(y), /leading axes \[\], but the first had \[2\]/);
  stream.free();
  stream.free();
  assert.throws(() => stream.push(pair), /has been freed/);
});

test("a stream leaves Whisper's maximum for afterwards", () => {
  assert.throws(() => hs.stream("whisper-80"), /whole clip/);
  const stream = hs.stream("whisper-80", { normalize: false, layout: "frames_first" });
  const frames = [...stream.push(y).data, ...stream.finish().data];
  const { data, shape } = stream.normalize({ data: frames, shape: [frames.length / 80, 80] });
  const expected = hs.features(y, "whisper-80", { layout: "frames_first" });
  assert.deepEqual(shape, expected.shape);
  assert.ok(data.every((value, index) => Math.abs(value - expected.data[index]) < 1e-6));
});

test("a running estimate is that of the signal so far", () => {
  const stream = hs.welch.stream({ fs: 100 });
  for (const chunk of cut(pair, 1, [100, 5000])) stream.push(chunk);
  assert.equal(stream.segments, 69);
  assert.deepEqual(stream.psd(), hs.welch(pair, { fs: 100 }));
  assert.deepEqual(stream.peaks({ k: 2 }), hs.welch_peaks(pair, { fs: 100, k: 2 }));
  stream.reset();
  assert.throws(() => stream.psd(), RangeError);
});

const REFUSALS = [
  [() => hs.features(y, "whisper"), RangeError, /whisper-80/],
  [() => hs.features(y), TypeError, /preset=undefined/],
  [() => hs.features(y, "whisper-80", 48000), TypeError, /must be an object/],
  [() => hs.features(y, "whisper-80", { nMels: 3 }), RangeError, /nMels is not an option.*n_mels/],
  [() => hs.features(y, "whisper-80", { sr: Number.NaN }), RangeError, /sr=NaN/],
  [() => hs.features(y, "whisper-80", { sr: 8000, n_fft: 200 }), RangeError, /ambiguous/],
  [() => hs.features(y, "whisper-80", { pad_to: -1 }), RangeError, /pad_to=-1/],
  [() => hs.features(y, "whisper-80", { pad_to: 2 ** 33 }), RangeError, /does not fit/],
  [() => hs.features(y, "whisper-80", { pad_to: 1_073_700_000 }), RangeError, /does not fit/],
  [() => hs.stft(new Uint8Array(9)), TypeError, /y is Uint8Array/],
  [() => hs.stft(y.buffer), TypeError, /y is ArrayBuffer/],
  [() => hs.stft([0, "1"]), TypeError, /y\[1\] is String/],
  [() => hs.stft([y, new Int16Array(3)]), TypeError, /one type/],
  [() => hs.stft({ data: y, shape: [2, 9] }), RangeError, /\[2,9\], but 9000 values/],
  [() => hs.stft({ data: y, shape: [4500, 2] }), RangeError, /\[samples, channels\]/],
  [() => hs.stft({ ...pair, lengths: [1] }), RangeError, /1 lengths, but 2 clips/],
  [() => hs.stft({ ...pair, lengths: [1, 9001] }), RangeError, /9001/],
  [() => hs.stft(y, { n_fft: 1.5 }), RangeError, /n_fft=1.5/],
  [() => hs.stft(y, { window: Math.sin }), TypeError, /window must be/],
  [() => hs.istft(y), RangeError, /frames, bins, 2/],
  [() => hs.istft(spectra, { n_fft: 32 }), RangeError, /33 bins/],
  [() => hs.istft_polar(levels, pair), RangeError, /phase/],
  [() => hs.col2im_1d(pair, { kernel_size: 7 }), RangeError, /kernel_size=7/],
  [() => hs.irfft(spectra, 2 ** 32 + 64), RangeError, /1048576/],
  [() => hs.istft.stream({ normalize: false }), RangeError, /only an analysis/],
  [() => hs.stft.stream().push({ data: [], shape: [2 ** 20, 0] }), RangeError, /streams=/],
];

test("bad arguments throw, name the rule, and leak nothing", () => {
  const before = hs.features(y, "whisper-80");
  for (const [call, kind, message] of REFUSALS) assert.throws(call, { name: kind.name, message });
  // This one fails only after its input has been copied in.
  const late = () => hs.stft({ data: new Float32Array(1e6), shape: [1e6], lengths: [2 ** 40] });
  assert.throws(late, /lengths/);
  const bytes = hs.memory_bytes();
  for (let round = 0; round < 100; round++) assert.throws(late, /lengths/);
  assert.equal(hs.memory_bytes(), bytes);
  assert.deepEqual(hs.features(y, "whisper-80"), before);
});

test("dropped results and plans leak nothing", async () => {
  const own = await init();
  const sizes = Array.from({ length: 500 }, (_, round) => {
    own.features(y, "whisper-80", { sr: 48000 });
    own.stft(y, { n_fft: 4096, hop_length: 500 + round });
    return own.memory_bytes();
  });
  assert.equal(sizes.at(-1), sizes[50]);
});

test("dropped streams are freed after a collection", async () => {
  const own = await init();
  const sizes = [];
  for (let round = 0; round < 30; round++) {
    for (let index = 0; index < 4; index++) {
      own.stft.stream({ n_fft: 4096 }).push(y);
      own.welch.stream({ nperseg: 4096 }).push(y);
    }
    globalThis.gc();
    await setTimeout(1);
    sizes.push(own.memory_bytes());
  }
  // A collection may leave a round for the next. Kept, they would take 30 times the first's room.
  assert.ok(sizes.at(-1) < 3 * sizes[0], `${sizes}`);
});
