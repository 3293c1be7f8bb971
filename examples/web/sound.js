// The browser's decoder, microphone and speakers.

import { RATE } from "./engines.js";
import { MOST_MINUTES } from "./recording.js";

/**
 * The mean of the file's channels.
 * @param {File} file
 */
export async function decode(file) {
  const context = new OfflineAudioContext(1, 1, RATE);
  const audio = await context.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error(`${file.name}: this browser cannot decode it as audio`);
  });
  if (audio.duration > 60 * MOST_MINUTES) {
    throw new Error(`${file.name}: this page takes at most ${MOST_MINUTES} minutes`);
  }
  const signal = new Float32Array(audio.length);
  for (let channel = 0; channel < audio.numberOfChannels; channel++) {
    const samples = audio.getChannelData(channel);
    for (let i = 0; i < signal.length; i++) signal[i] += samples[i] / audio.numberOfChannels;
  }
  return signal;
}

/**
 * Gives the function that stops listening.
 * @param {(samples: Float32Array) => void} take
 */
export async function listen(take) {
  if (!isSecureContext) throw new Error("The microphone needs localhost or HTTPS.");
  const audio = { autoGainControl: false, echoCancellation: false, noiseSuppression: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(`The microphone cannot be used: ${error.message}`);
  });
  const context = new AudioContext({ sampleRate: RATE });
  await context.audioWorklet.addModule("capture.js");
  const mono = /** @type {const} */ ({ channelCount: 1, channelCountMode: "explicit" });
  const capture = new AudioWorkletNode(context, "capture", { ...mono, numberOfOutputs: 0 });
  capture.port.onmessage = ({ data }) => take(data);
  context.createMediaStreamSource(stream).connect(capture);
  return () => {
    capture.port.onmessage = null;
    for (const track of stream.getTracks()) track.stop();
    context.close();
  };
}

export class Playback {
  #context = new AudioContext();

  /**
   * @param {Float32Array<ArrayBuffer>} samples
   * @param {number} from in seconds
   * @param {() => void} onEnded
   */
  constructor(samples, from, onEnded) {
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    this.source = new AudioBufferSourceNode(this.#context, { buffer });
    this.source.connect(this.#context.destination);
    this.source.onended = onEnded;
    this.source.start(0, from);
    this.from = from;
  }

  get seconds() {
    return this.from + this.#context.currentTime;
  }

  stop() {
    this.source.onended = null;
    this.#context.close();
  }
}
