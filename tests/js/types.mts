// Compiles only if the package's types accept good calls and refuse bad ones.

import init, { type Tensor } from "../../dist/js/hopsize.js";

const hs = await init();
const y = new Float32Array(9);
export const mels: Float32Array = hs.features(y, "whisper-80", { sr: 48000, log_top: null }).data;
export const wide: Float64Array = hs.stft(new Float64Array(9), { window: "hann_symmetric" }).data;
export const again: Tensor = hs.istft(hs.stft([y, y]), { length: 9 });
export const frames: Tensor = hs.mfcc.stream({ top_db: null }).push(y);
hs.istft_polar.stream({ log_magnitude: true }).push(y, y);
hs.stream({ name: "kaldi-fbank", n_mels: 40 }, { sr: 8000 });

// @ts-expect-error: no such preset.
hs.features(y, "whisper");
// @ts-expect-error: no such option.
hs.stft(y, { nFft: 400 });
// @ts-expect-error: no such choice.
hs.resample.stream({ res_type: "linear" });
// @ts-expect-error: bytes are not audio.
hs.stft(new Uint8Array(9));
