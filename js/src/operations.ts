// The operations on whole clips.

import { keywords } from "./handles.js";
import type { Scope } from "./memory.js";
import type { Options, Recipe } from "./plans.js";
import * as plans from "./plans.js";
import type { Floats, Form, Input, Stored, Tensor } from "./tensors.js";
import { adopt, count, refuseLengths, refuseTransposed, SAMPLES, split } from "./tensors.js";

const BINS: Form = { axes: ["bins"] };
const SPECTRUM: Form = { ...BINS, complex: true };

export function analyze(scope: Scope, recipe: Recipe, y: Input, { pad_to, ...options }: Options) {
  const signal = adopt(y, "y");
  refuseTransposed(signal);
  const { handle, growing, output, shape } = recipe(scope, options);
  const [batch, [samples]] = split(signal, SAMPLES);
  const padTo = BigInt(pad_to === undefined || pad_to === null ? -1 : count("pad_to", pad_to));
  const frames =
    padTo < 0
      ? scope.countsFrom(1, "hopsize_analysis_frames", handle, BigInt(samples))[0]
      : scope.countsFrom(3, "hopsize_analysis_padded_shape", handle, 0n, padTo)[1 + growing];
  const out = scope.output(signal.data, batch, shape(frames, []), output);
  const [input, lengths] = [scope.input(signal, SAMPLES), scope.lengths(signal)];
  scope.call("hopsize_analysis_run_clips", handle, input, lengths, padTo, out.array, 0);
  if (!signal.lengths) return out.read();
  scope.call("hopsize_js_count_frames", handle, lengths, signal.lengths.length, padTo);
  return { ...out.read(), lengths: scope.counts(lengths, signal.lengths.length) };
}

export function resample(scope: Scope, y: Input, options: Options) {
  const signal = adopt(y, "y");
  refuseTransposed(signal);
  const { handle } = plans.resample(scope, options);
  const [batch, clip] = split(signal, SAMPLES);
  const resampled = (length: number) =>
    scope.countsFrom(1, "hopsize_resample_samples", handle, BigInt(length))[0];
  const out = scope.output(signal.data, batch, clip.map(resampled), SAMPLES);
  const arrays = [scope.input(signal, SAMPLES), scope.lengths(signal), out.array];
  scope.call("hopsize_resample_run", handle, ...arrays, 0);
  return { ...out.read(), ...(signal.lengths && { lengths: signal.lengths.map(resampled) }) };
}

/** `parts` is complex spectra, or magnitudes and phases. */
export function invert(scope: Scope, parts: Tensor<Stored>[], { length, ...options }: Options) {
  const [first] = parts;
  const isPolar = parts.length > 1;
  refuseLengths(first);
  const form = plans.spectraIn(options.layout, !isPolar);
  const [batch, clip] = split(first, form);
  const [frames, bins] = form.swapped ? clip.reverse() : clip;
  const n_fft = options.n_fft ?? 2 * (bins - 1);
  const { handle } = (isPolar ? plans.istftPolar : plans.istft)(scope, { ...options, n_fft });
  const samples =
    length === undefined || length === null
      ? scope.countsFrom(1, "hopsize_synthesis_samples", handle, BigInt(frames))
      : [count("length", length)];
  const out = scope.output(first.data, batch, samples, SAMPLES);
  const [spectra, phase] = parts.map((part) => scope.input(part, form));
  if (isPolar) {
    const scale = plans.scaleOf(options.log_magnitude);
    scope.call("hopsize_synthesis_run_polar", handle, spectra, scale, phase, out.array, 0);
  } else {
    scope.call("hopsize_synthesis_run", handle, spectra, out.array, 0);
  }
  return out.read();
}

export function griffinlim(scope: Scope, S: Input, { length, seed = 0, ...options }: Options) {
  const magnitudes = adopt(S, "S", false);
  refuseLengths(magnitudes);
  const form = plans.spectraIn(undefined, false);
  const [batch, [frames, bins]] = split(magnitudes, form);
  const all: Options = { n_fft: 2 * (bins - 1), ...options };
  const { pad_mode, n_iter, momentum, ...framing } = all;
  const { handle } = plans.istft(scope, framing);
  const samples =
    length === undefined || length === null
      ? scope.countsFrom(1, "hopsize_synthesis_samples", handle, BigInt(frames))
      : [count("length", length)];
  const out = scope.output(magnitudes.data, batch, samples, SAMPLES);
  const input = scope.input(magnitudes, form);
  scope.call(
    "hopsize_griffin_lim",
    keywords(scope, all),
    0,
    input,
    count("seed", seed),
    out.array,
    0,
  );
  return out.read();
}

export function col2im(scope: Scope, given: Input, options: Options) {
  const columns = adopt(given, "columns");
  refuseLengths(columns);
  const { handle, input, output, shape } = plans.col2im(scope, options);
  const [batch, clip] = split(columns, input);
  const [samples] = scope.countsFrom(1, "hopsize_col2im_samples", handle, BigInt(clip[0]));
  const out = scope.output(columns.data, batch, shape(samples, clip), output);
  scope.call("hopsize_col2im_run", handle, scope.input(columns, input), out.array, 0);
  return out.read();
}

export function rfft(scope: Scope, x: Input) {
  const rows = adopt(x, "x", false);
  refuseLengths(rows);
  const [batch, [size]] = split(rows, SAMPLES);
  const plan = plans.realFft(scope, size);
  const out = scope.output(rows.data, batch, [Math.floor(size / 2) + 1], SPECTRUM);
  scope.call("hopsize_real_fft_forward", plan, scope.input(rows, SAMPLES), out.array, 0);
  return out.read();
}

export function irfft(scope: Scope, x: Input, n?: number) {
  const spectra = adopt(x, "x", false);
  const [batch, [bins]] = split(spectra, SPECTRUM);
  const size = count("n", n ?? 2 * (bins - 1));
  const plan = plans.realFft(scope, size);
  const out = scope.output(spectra.data, batch, [size], SAMPLES);
  scope.call("hopsize_real_fft_inverse", plan, scope.input(spectra, SPECTRUM), out.array, 0);
  return out.read();
}

export function hilbert(scope: Scope, x: Input) {
  const rows = adopt(x, "x", false);
  refuseLengths(rows);
  const [batch, clip] = split(rows, SAMPLES);
  const plan = plans.hilbert(scope, clip[0]);
  const out = scope.output(rows.data, batch, clip, SPECTRUM);
  scope.call("hopsize_hilbert_run", plan, scope.input(rows, SAMPLES), out.array, 0);
  return out.read();
}

/** `estimate` is "csd" or "coherence". */
export function compare(scope: Scope, estimate: string, x: Input, y: Input, options: Options) {
  const pair = [adopt(x, "x", false), adopt(y, "y", false)];
  pair.forEach(refuseLengths);
  const plan = plans.estimator(scope, { ...options, estimate });
  const frequencies = frequenciesOf(scope, plan, "hopsize_estimator_frequencies");
  const form = estimate === "csd" ? SPECTRUM : BINS;
  const out = scope.output(pair[0].data, split(pair[0], SAMPLES)[0], [frequencies.length], form);
  const inputs = pair.map((signal) => scope.input(signal, SAMPLES));
  scope.call("hopsize_estimator_run", plan, ...inputs, out.array, 0);
  return { ...out.read(), frequencies };
}

/** The last two axes are one clip. */
export function decibels(scope: Scope, S: Input, options: object): Tensor<Floats> {
  const values = adopt(S, "S", false);
  const batch = values.shape.slice(0, -2);
  const clip = [values.shape.slice(-2).reduce((rows, columns) => rows * columns, 1)];
  const input = scope.input({ data: values.data, shape: [...batch, ...clip] }, SAMPLES);
  const out = scope.output(values.data, batch, clip, SAMPLES);
  scope.call("hopsize_to_decibels", keywords(scope, options), 0, input, out.array, 0);
  return { ...values, data: out.read().data };
}

/** Where Welch's results come from: a call, or a stream. */
export interface Estimate {
  like: Stored;
  batch: number[];
  psd(out: number): void;
  peaks(options: number, frequencies: number, powers: number): void;
}

export function frequenciesOf(
  scope: Scope,
  plan: number,
  source = "hopsize_welch_frequencies",
): Float64Array<ArrayBuffer> {
  const list = scope.allocate(4);
  const [bins] = scope.countsFrom(1, source, plan, list);
  return scope.read(Float64Array, scope.read(Uint32Array, list, 1)[0], bins);
}

export function psdOf(scope: Scope, estimate: Estimate, frequencies: Float64Array<ArrayBuffer>) {
  const out = scope.output(estimate.like, estimate.batch, [frequencies.length], BINS);
  estimate.psd(out.array);
  return { ...out.read(), frequencies };
}

export function peaksOf(scope: Scope, estimate: Estimate, { k = 1, ...options }: Options) {
  const room = () => scope.output(estimate.like, estimate.batch, [count("k", k)], BINS);
  const [frequencies, powers] = [room(), room()];
  estimate.peaks(keywords(scope, options), frequencies.array, powers.array);
  return { frequencies: frequencies.read(), powers: powers.read() };
}

/** Gives the estimate, and its frequencies. */
export function welch(scope: Scope, x: Input, { spectra, ...options }: Options) {
  if (spectra !== undefined && spectra !== "interleaved") {
    throw new RangeError(`spectra=${String(spectra)} must be "interleaved", or be left out`);
  }
  const signal = adopt(x, "x", false);
  refuseLengths(signal);
  const plan = plans.welch(scope, options);
  const form = spectra ? plans.spectraIn() : SAMPLES;
  const input = scope.input(signal, form);
  const estimate: Estimate = {
    like: signal.data,
    batch: split(signal, form)[0],
    psd: (out) => scope.call("hopsize_welch_run", plan, input, out, 0),
    peaks: (how, ...out) => scope.call("hopsize_welch_run_peaks", plan, how, input, ...out, 0),
  };
  return [estimate, frequenciesOf(scope, plan)] as const;
}
