// hopsize's CPU engine, for node, browsers and workers.

import instantiate from "./engine.js";
import { Scope } from "./memory.js";
import * as run from "./operations.js";
import type * as Table from "./options.js";
import * as plans from "./plans.js";
import { Stream, WelchStream } from "./streams.js";
import { type Audio, adopt, type Input, type Result } from "./tensors.js";

export type * from "./options.js";
export type { Preset } from "./plans.js";
export type { Audio, Input, Result, Tensor } from "./tensors.js";
export type { Stream, WelchStream };
export type Hopsize = Awaited<ReturnType<typeof init>>;

type Body = (scope: Scope, input: Input, options: plans.Options) => unknown;
/** Extends each clip with zeros, or cuts it, to this many samples, after any resampling. */
type Padded<Options> = Options & { pad_to?: number | null };
/** The order of the spectra's axes. Default: [..., frames, bins]. */
type InverseOptions = Table.SynthesisOptions & Pick<Table.AnalysisOptions, "layout">;
type PolarOptions = InverseOptions & { log_magnitude?: boolean };
/** Cuts the signal, or extends it with zeros, to this many samples. */
type Sized<Options> = Options & { length?: number | null };
/** With `spectra`, the input is [..., frames, bins, 2]. */
type WelchOptions = Table.WelchOptions & { spectra?: "interleaved" };
/** False leaves out the steps that need the whole clip, for `Stream.normalize`. */
type Streamed<Options> = Omit<Options, "pad_to" | "length"> & { normalize?: boolean };

/**
 * Loads the engine. `wasm` is the content of engine.wasm, for a host that cannot fetch that file from
 * beside this one. Each call gives an engine with a memory of its own.
 */
export default async function init({ wasm }: { wasm?: ArrayBuffer | Uint8Array } = {}) {
  const module = await instantiate({ wasmBinary: wasm });
  const inScope = <T>(body: (scope: Scope) => T) => Scope.run(module, body);

  const operation =
    <Kind extends Input, Options>(body: Body) =>
    <Given extends Kind>(input: Given, options?: Options) =>
      inScope((scope) => body(scope, input, keywordsIn(options))) as Result<Given>;

  const streamOf = <Options>(recipe: plans.Recipe) => ({
    /** The same, chunk by chunk. */
    stream: (options?: Streamed<Options>) => new Stream(module, recipe, keywordsIn(options)),
  });

  const streamable = <Kind extends Input, Options>(body: Body, recipe: plans.Recipe) =>
    Object.assign(operation<Kind, Options>(body), streamOf<Options>(recipe));

  const analysis = <Options = Table.AnalysisOptions>(recipe: plans.Recipe) =>
    streamable<Audio, Padded<Options>>(
      (scope, y, options) => run.analyze(scope, recipe, y, options),
      recipe,
    );

  const decibels = (defaults: Table.DecibelOptions) =>
    operation<Input, Table.DecibelOptions>((scope, S, options) =>
      run.decibels(scope, S, { ...defaults, ...options }),
    );

  const istft_polar = <Given extends Input>(
    magnitude: Given,
    phase: Given,
    options?: Sized<PolarOptions>,
  ) => {
    const parts = [adopt(magnitude, "magnitude"), adopt(phase, "phase")];
    return inScope((scope) => run.invert(scope, parts, keywordsIn(options))) as Result<Given>;
  };

  const welch = <Given extends Input>(x: Given, options?: WelchOptions) =>
    inScope((scope) =>
      run.psdOf(scope, ...run.welch(scope, x, keywordsIn(options))),
    ) as Result<Given> & { frequencies: Float64Array<ArrayBuffer> };

  const comparison =
    (estimate: string) =>
    <Given extends Input>(x: Given, y: Given, options?: Table.WelchOptions) =>
      inScope((scope) =>
        run.compare(scope, estimate, x, y, keywordsIn(options)),
      ) as Result<Given> & { frequencies: Float64Array<ArrayBuffer> };

  return {
    version: inScope((scope) => module.UTF8ToString(scope.ask("hopsize_version"))),

    /** The model front ends that `features` accepts. */
    presets: () =>
      inScope((scope) => {
        const list = scope.allocate(4);
        const [length] = scope.countsFrom(1, "hopsize_presets", list);
        const names = scope.read(Uint32Array, scope.read(Uint32Array, list, 1)[0], length);
        return Array.from(names, (name) => module.UTF8ToString(name) as Table.PresetName);
      }),

    /** A model's input, in that model's layout. Here `sr` is the audio's rate, which is resampled. */
    features: <Given extends Audio>(
      y: Given,
      preset: plans.Preset,
      options?: Padded<Table.AnalysisOptions>,
    ) =>
      inScope((scope) =>
        run.analyze(scope, plans.features(preset), y, keywordsIn(options)),
      ) as Result<Given>,

    /** The same, chunk by chunk. */
    stream: (preset: plans.Preset, options?: Streamed<Table.AnalysisOptions>) =>
      new Stream(module, plans.features(structuredClone(preset)), keywordsIn(options)),

    /** To [..., frames, n_fft]. By default with no window and no padding. */
    frame: analysis(plans.ANALYSES.frame),
    /** To [..., frames, bins, 2]. */
    stft: analysis(plans.ANALYSES.stft),
    /** To [..., frames, bins]. */
    spectrogram: analysis(plans.ANALYSES.spectrogram),
    /** To [..., mels, frames]. */
    melspectrogram: analysis(plans.ANALYSES.melspectrogram),
    /** To [..., n_mfcc, frames]. */
    mfcc: analysis<Table.MfccOptions>(plans.ANALYSES.mfcc),
    /** To [..., bands, frames]. */
    bands: analysis<Table.BandOptions>(plans.ANALYSES.bands),
    /** To [..., rows, frames]: one for each descriptor that the options set, such as `rms: true`. */
    descriptors: analysis(plans.ANALYSES.descriptors),
    /** To [..., frames, n_bins, 2]. */
    cqt: analysis(plans.ANALYSES.cqt),
    /** To [..., n_chroma, frames]. The `tuning` is 0 unless given. */
    chroma_stft: analysis(plans.ANALYSES.chroma_stft),

    /** To [..., ceil(samples * target_sr / orig_sr)], with no delay. */
    resample: streamable<Audio, Table.ResampleOptions>(run.resample, plans.resample),

    /** From [..., frames, bins, 2] to [..., samples]. */
    istft: streamable<Input, Sized<InverseOptions>>(
      (scope, spectra, options) => run.invert(scope, [adopt(spectra, "spectra")], options),
      plans.istft,
    ),
    /** From two arrays of [..., frames, bins] to [..., samples]. */
    istft_polar: Object.assign(istft_polar, streamOf<PolarOptions>(plans.istftPolar)),
    /** From magnitudes, [..., frames, bins], to [..., samples]. */
    griffinlim: operation<Input, Sized<Table.GriffinLimOptions> & { seed?: number }>(
      run.griffinlim,
    ),
    /** From [..., steps, channels * kernel_size] to [..., channels, samples]. */
    col2im_1d: streamable<Input, Table.Col2ImOptions>(run.col2im, plans.col2im),

    /** Of powers. The last two axes are one clip, and `ref: null` is its peak. */
    power_to_db: decibels({}),
    /** The same of amplitudes. */
    amplitude_to_db: decibels({ multiplier: 20, amin: 1e-5, absolute: true }),

    /** From [..., n] to [..., n / 2 + 1, 2]. */
    rfft: <Given extends Input>(x: Given) =>
      inScope((scope) => run.rfft(scope, x)) as Result<Given>,
    /** The inverse. An odd `n` must be given. */
    irfft: <Given extends Input>(x: Given, n?: number) =>
      inScope((scope) => run.irfft(scope, x, n)) as Result<Given>,

    /** The analytic signal, [..., n, 2]. */
    hilbert: <Given extends Input>(x: Given) =>
      inScope((scope) => run.hilbert(scope, x)) as Result<Given>,

    /** Of two signals of one shape: the cross-spectral density, [..., bins, 2]. */
    csd: comparison("csd"),
    /** The same, to [..., bins]. */
    coherence: comparison("coherence"),

    /** The power spectral density, [..., bins], and each bin's frequency. */
    welch: Object.assign(welch, {
      stream: (options?: Table.WelchOptions) => new WelchStream(module, keywordsIn(options)),
    }),
    /** Its `k` largest peaks, [..., k]. */
    welch_peaks: <Given extends Input>(
      x: Given,
      options?: WelchOptions & Table.PeakOptions & { k?: number },
    ) => {
      const { k, mode, interpolate, ...segments } = keywordsIn(options);
      return inScope((scope) =>
        run.peaksOf(scope, run.welch(scope, x, segments)[0], { k, mode, interpolate }),
      ) as { frequencies: Result<Given>; powers: Result<Given> };
    },

    /** The size of the engine's memory. It grows to what the largest call has needed. */
    memory_bytes: () => module.HEAPU8.length,
  };
}

/** Those that are not undefined. */
function keywordsIn(options: unknown = {}): plans.Options {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new TypeError(`the options are ${String(options)}, but must be an object`);
  }
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
