// From each operation's options to its plan, and the shapes that the plan takes and gives.

import { cached, keywords } from "./handles.js";
import type { Scope } from "./memory.js";
import type { AnalysisOptions, PresetName } from "./options.js";
import { type Form, SAMPLES } from "./tensors.js";

/** A model's front end: a name, or a name with changes. Here `sr` is the model's own rate. */
export type Preset = PresetName | ({ name: PresetName } & AnalysisOptions);

export type Options = Record<string, unknown>;

export interface Plan {
  handle: number;
  input: Form;
  output: Form;
  /** The axis of a clip's result along which a longer input gives more. */
  growing: number;
  /** Of a clip's result that is `length` long, for a clip of input of this shape. */
  shape(length: number, clip: number[]): number[];
  /** The function that makes a stream, and its arguments between the plan and the streams. */
  stream(clip: number[]): [string, ...(number | bigint)[]];
}

export type Recipe = (scope: Scope, options: Options) => Plan;

function planOf(scope: Scope, create: string, destroy: string, options: object): number {
  return cached(scope, destroy, [create, options], () =>
    scope.pointerFrom(create, keywords(scope, options), 0),
  );
}

function describeAnalysis(scope: Scope, handle: number): Plan {
  const growing = scope.ask("hopsize_js_has_frames_last", handle);
  const values = scope.countsFrom(3, "hopsize_analysis_output_shape", handle, 0n, 0n)[2 - growing];
  const inOrder = <T>(frames: T, values: T) => (growing ? [values, frames] : [frames, values]);
  const complex = scope.ask("hopsize_js_is_complex", handle) === 1;
  return {
    handle,
    input: SAMPLES,
    output: { axes: inOrder("frames", "values"), complex },
    growing,
    shape: (frames) => inOrder(frames, values),
    stream: () => ["hopsize_stream_create_analysis"],
  };
}

export function analysisOnly(plan: Plan): Plan {
  if (plan.output.axes.includes("frames")) return plan;
  throw new RangeError("only an analysis has steps that normalize");
}

/** The steps before those that need the whole clip. It lasts as long as the scope. */
export function unnormalized(scope: Scope, whole: Plan): Plan {
  const part = scope.pointerFrom(
    "hopsize_analysis_create_unnormalized",
    analysisOnly(whole).handle,
  );
  return describeAnalysis(scope, scope.destroyAfter("hopsize_analysis_destroy", part));
}

const FROM_PRESET = "hopsize_analysis_create";

function analysis(create: string, defaults: Options = {}, preset?: string): Recipe {
  return (scope, given) => {
    const options = { ...defaults, ...given };
    const make = () => {
      const name = create === FROM_PRESET ? [preset === undefined ? 0 : scope.text(preset)] : [];
      const plan = scope.pointerFrom(create, ...name, keywords(scope, options), 0);
      for (let index = 0n; ; index++) {
        const warning = scope.ask("hopsize_analysis_warning", plan, index);
        if (warning === 0) return plan;
        console.warn(`hopsize: ${scope.module.UTF8ToString(warning)}`);
      }
    };
    const recipe = [create, preset, options];
    return describeAnalysis(scope, cached(scope, "hopsize_analysis_destroy", recipe, make));
  };
}

/** Among a call's options, `sr` is the audio's rate. */
export function features(preset: Preset): Recipe {
  const { name, ...changes } = typeof preset === "string" ? { name: preset } : { ...preset };
  if (typeof name !== "string") {
    throw new TypeError(`preset=${String(name)} must be one of presets(), or { name, ...changes }`);
  }
  const recipe = analysis(FROM_PRESET, changes, name);
  return (scope, { sr, ...options }) => {
    if (sr === undefined) return recipe(scope, options);
    if (typeof sr !== "number" || !Number.isInteger(sr) || sr <= 0) {
      throw new RangeError(`sr=${String(sr)} must be a positive whole number of hertz`);
    }
    if ((options.input_sr ?? sr) !== sr) {
      throw new RangeError(`sr=${sr} and input_sr=${options.input_sr} both state the audio's rate`);
    }
    const size = ["n_fft", "hop_length", "win_length"].find((key) => options[key] !== undefined);
    if (size) {
      const rate = scope.allocate(8);
      scope.call("hopsize_analysis_sample_rate", recipe(scope, {}).handle, rate);
      if (scope.read(Float64Array, rate, 1)[0] !== sr) {
        throw new RangeError(
          `sr=${sr} with ${size} is ambiguous: give the preset as { name, ${size} }, with sr ` +
            "in it for a model at another rate, or in the options to resample the audio",
        );
      }
    }
    return recipe(scope, { ...options, input_sr: sr });
  };
}

export const ANALYSES = {
  frame: analysis(FROM_PRESET, { spectrum: "none", window: "boxcar", padding: "none" }),
  stft: analysis(FROM_PRESET),
  spectrogram: analysis(FROM_PRESET, { spectrum: "power" }),
  melspectrogram: analysis("hopsize_js_create_mel"),
  mfcc: analysis("hopsize_js_create_mfcc"),
  cqt: analysis(FROM_PRESET, { n_bins: 84 }),
  descriptors: analysis(FROM_PRESET, { spectrum: "power", hop_length: 512, layout: "frames_last" }),
  chroma_stft: analysis(FROM_PRESET, { spectrum: "power", n_chroma: 12, layout: "frames_last" }),
  bands: analysis("hopsize_analysis_create_bands"),
};

const TO_SAMPLES = { output: SAMPLES, growing: 0, shape: (length: number) => [length] };

export const resample: Recipe = (scope, options) => ({
  ...TO_SAMPLES,
  handle: planOf(scope, "hopsize_resample_create", "hopsize_resample_destroy", options),
  input: SAMPLES,
  stream: () => ["hopsize_stream_create_resample"],
});

export function spectraIn(layout: unknown = "frames_first", complex = true): Form {
  if (layout !== "frames_first" && layout !== "frames_last") {
    throw new RangeError(`layout=${String(layout)} must be one of: frames_first, frames_last`);
  }
  const swapped = layout === "frames_last";
  return { axes: swapped ? ["bins", "frames"] : ["frames", "bins"], complex, swapped };
}

export function scaleOf(log_magnitude: unknown = false): number {
  if (typeof log_magnitude === "boolean") return Number(log_magnitude);
  throw new TypeError(`log_magnitude=${String(log_magnitude)} must be true or false`);
}

export const istft: Recipe = (scope, { layout, ...options }) => ({
  ...TO_SAMPLES,
  handle: planOf(scope, "hopsize_synthesis_create", "hopsize_synthesis_destroy", options),
  input: spectraIn(layout),
  stream: () => ["hopsize_stream_create_synthesis", 0],
});

export const istftPolar: Recipe = (scope, { log_magnitude, ...options }) => ({
  ...istft(scope, options),
  input: spectraIn(options.layout, false),
  stream: () => ["hopsize_stream_create_synthesis", scaleOf(log_magnitude)],
});

export const col2im: Recipe = (scope, options) => {
  const handle = planOf(scope, "hopsize_col2im_create", "hopsize_col2im_destroy", options);
  const taps = Number(options.kernel_size ?? 1);
  const channels = ([, width = taps]: number[]) => {
    if (width % taps === 0) return width / taps;
    throw new RangeError(`a column has ${width} values, no multiple of kernel_size=${taps}`);
  };
  return {
    handle,
    input: { axes: ["steps", "channels * kernel_size"] },
    output: { axes: ["channels", "samples"] },
    growing: 1,
    shape: (length, clip) => [channels(clip), length],
    stream: (clip) => ["hopsize_stream_create_col2im", BigInt(channels(clip))],
  };
};

export const welch = (scope: Scope, options: object) =>
  planOf(scope, "hopsize_welch_create", "hopsize_welch_destroy", options);

export const realFft = (scope: Scope, size: number) =>
  cached(scope, "hopsize_real_fft_destroy", size, () =>
    // A larger size would wrap around.
    scope.pointerFrom("hopsize_real_fft_create", Math.min(size, 2 ** 31 - 1), 0),
  );

export const estimator = (scope: Scope, options: Options) =>
  planOf(scope, "hopsize_estimator_create", "hopsize_estimator_destroy", options);

export const hilbert = (scope: Scope, size: number) =>
  cached(scope, "hopsize_hilbert_destroy", ["hopsize_hilbert_create", size], () =>
    scope.pointerFrom("hopsize_hilbert_create", size, 0),
  );
