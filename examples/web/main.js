import { loadExport } from "./export-runner.js";
import { draw } from "./picture.js";

const element = (id) => document.getElementById(id);

function report(state, text) {
  document.body.dataset.state = state;
  element("status").textContent = text;
}

async function loadKernels() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This browser offers no WebGPU here. It needs localhost or HTTPS.");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize };
  const device = await adapter.requestDevice({ requiredLimits });
  try {
    return await loadExport(device, "kernels");
  } catch (error) {
    element("setup").hidden = false;
    throw error;
  }
}

/** The mean of the file's channels, at this rate. */
async function decode(file, rate) {
  const context = new OfflineAudioContext(1, 1, rate);
  const audio = await context.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error("this browser cannot decode it as audio");
  });
  const signal = new Float32Array(audio.length);
  for (let channel = 0; channel < audio.numberOfChannels; channel++) {
    const samples = audio.getChannelData(channel);
    for (let i = 0; i < signal.length; i++) signal[i] += samples[i] / audio.numberOfChannels;
  }
  return signal;
}

const kernels = loadKernels();
kernels.catch((error) => report("failed", error.message));
let latestFile;

async function show(file) {
  if (!file) return;
  latestFile = file;
  report("working", `Reading ${file.name}…`);
  try {
    const { manifest, run } = await kernels;
    const { sr, hop_length: hop, filter_frequencies: frequencies } = manifest.properties;
    const signal = await decode(file, manifest.properties.input_sr ?? sr);
    const start = performance.now();
    const { out } = await run({ clips: 1, samples: signal.length }, { signal });
    const milliseconds = Math.round(performance.now() - start);
    if (file !== latestFile) return;

    // Also there to be looked at from the console.
    window.spectrogram = { shape: out.shape.slice(1), values: new Float32Array(out.bytes) };
    const [mels, frames] = window.spectrogram.shape;
    draw(window.spectrogram, frequencies, hop / sr);
    element("name").textContent = file.name;
    const seconds = (signal.length / (manifest.properties.input_sr ?? sr)).toFixed(1);
    report("done", `${seconds} s · ${mels} mels × ${frames} frames · ${milliseconds} ms`);
  } catch (error) {
    if (file === latestFile) report("failed", `${file.name}: ${error.message}`);
  }
}

element("file").addEventListener("change", (event) => show(event.target.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  show(event.dataTransfer.files[0]);
});
