// The page's three analyses, on either engine. Each gives decibels, as [frames, values].

import { loadExport } from "./export-runner.js";
import init from "./js/hopsize.js";

/**
 * @typedef {keyof typeof FRAMES} Analysis
 * @typedef {(analysis: Analysis, samples: Float32Array) => Promise<Float32Array>} Engine
 */

export const RATE = 48000;
export const FRAMES = {
  bands: { n_fft: 1024, hop_length: 240 },
  spectrogram: { n_fft: 1440, hop_length: 240 },
  mel: { n_fft: 1200, hop_length: 480 },
};
/** With those frames, these are Whisper's filters. */
export const MELS = { n_mels: 80, fmax: 8000 };

/** @returns {Promise<Engine>} */
export async function webAssembly() {
  const hs = await init();
  const plain = /** @type {const} */ ({ padding: "none", sr: RATE });
  const decibels = /** @type {const} */ ({
    ...plain,
    log_base: "ten",
    log_multiplier: 10,
    log_floor: 1e-10,
    layout: "frames_first",
  });
  return async (analysis, samples) => {
    const frames = FRAMES[analysis];
    if (analysis === "spectrogram") return hs.spectrogram(samples, { ...decibels, ...frames }).data;
    if (analysis === "mel")
      return hs.melspectrogram(samples, { ...decibels, ...frames, ...MELS }).data;
    const { data, shape } = hs.bands(samples, { ...plain, ...frames });
    return data.map((_, at) => data[(at % 3) * shape[1] + Math.floor(at / 3)]);
  };
}

/** @returns {Promise<Engine>} */
export async function webGpu() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser offers no WebGPU here. It needs localhost or HTTPS.");
  const device = await adapter.requestDevice();
  const kernels = {
    bands: await loadExport(device, "kernels/bands"),
    spectrogram: await loadExport(device, "kernels/spectrogram"),
    mel: await loadExport(device, "kernels/mel"),
  };
  return async (analysis, signal) => {
    const { out } = await kernels[analysis].run({ clips: 1, samples: signal.length }, { signal });
    return new Float32Array(out.bytes);
  };
}
