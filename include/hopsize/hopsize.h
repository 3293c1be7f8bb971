/* hopsize's C interface, for C99 and later. docs/c.md is its manual.
 *
 * - A function that can fail returns a status. It then leaves a new handle null, and
 *   hopsize_last_error() gives the reason.
 * - A null `options` means the defaults, a null `device` the CPU, a null `how` all cores and CUDA's
 *   default stream.
 * - A handle keeps what it needs of those it was made from, so they can be destroyed in any order.
 *   Destroying null does nothing.
 * - Any number of threads may use a handle at once through const pointers.
 */
#ifndef HOPSIZE_H
#define HOPSIZE_H

#include <stddef.h>
#include <stdint.h>

#include "hopsize/version.h"

#ifdef __cplusplus
extern "C" {
#endif
#if defined(__GNUC__) && !defined(HOPSIZE_BUILDING_STATIC) && !defined(_WIN32)
#pragma GCC visibility push(default)
#endif
/* NOLINTBEGIN(readability-identifier-naming) */

/* Errors */

typedef enum hopsize_status {
  HOPSIZE_OK = 0,
  /** A bad option, array or name. No result has been written. */
  HOPSIZE_INVALID_ARGUMENT = 1,
  /** A device is absent, is out of memory or failed. */
  HOPSIZE_DEVICE_ERROR = 2,
  /** The host is out of memory. */
  HOPSIZE_OUT_OF_MEMORY = 3,
  HOPSIZE_INTERNAL_ERROR = 4
} hopsize_status;

/** The message of this thread's latest failure, or "". It lasts until the thread's next one. */
const char* hopsize_last_error(void);

/** Such as "0.1.0". */
const char* hopsize_version(void);

/** Joins the library's threads and frees their memory, so that it can be unloaded. No other call
 * may be running. Handles stay valid, and a later call starts the threads again. */
void hopsize_shutdown(void);

/* Arrays */

/**
 * Types of elements. An analysis takes int16 as PCM, scaled by 1/32768; Welch's estimate, the plain
 * FFT and decibels take it at face value.
 */
enum {
  HOPSIZE_FLOAT32 = 0,
  HOPSIZE_FLOAT64 = 1,
  HOPSIZE_FLOAT16 = 2,
  HOPSIZE_BFLOAT16 = 3,
  HOPSIZE_INT16 = 4,
  HOPSIZE_COMPLEX64 = 5,
  HOPSIZE_COMPLEX128 = 6
};

/** Where an array lives. A GPU plan copies host arrays to its device and back. */
enum { HOPSIZE_HOST = 0, HOPSIZE_DEVICE = 1 };

/** Memory that the caller owns. Fields left at zero give a dense float32 array on the host. */
typedef struct hopsize_array {
  /** A host or CUDA address, or a cl_mem or VkBuffer. An input is never written to. */
  void* data;
  /** Slowest first. An array with fewer axes has leading ones. */
  int64_t shape[3];
  /** In elements. Three zeros stand for the dense strides. */
  int64_t strides[3];
  /** From `data` to the first element. */
  int64_t byte_offset;
  int32_t type;
  int32_t memory;
} hopsize_array;

/** Calls task(argument, 0) to task(argument, count - 1), on any threads and in any order, and
 * returns when all have. A task waits for no other. */
typedef void (*hopsize_parallel_for)(void* context, int64_t count,
                                     void (*task)(void* argument, int64_t index), void* argument);

/** How one call runs. Later versions may add fields, for which zero will be the default. */
typedef struct hopsize_run_options {
  /** sizeof(hopsize_run_options). */
  size_t struct_size;
  /** A cudaStream_t. A call whose arrays are all on the device does not wait for it. */
  void* cuda_stream;
  /** The most CPU threads to use; 0 allows one for each core. */
  int64_t threads;
  /** The host program's own threads, in place of the library's. It gets up to `threads` tasks. */
  hopsize_parallel_for parallel_for;
  void* parallel_context;
} hopsize_run_options;

/* Options: values by name, which are copied. Making a plan checks the names and the values. */

typedef struct hopsize_options hopsize_options;

hopsize_status hopsize_options_create(hopsize_options** options);
void hopsize_options_destroy(hopsize_options* options);
/** Integers too, and 0 or 1 for a flag. */
hopsize_status hopsize_options_set_number(hopsize_options* options, const char* name, double value);
/** A choice. "none" also clears an optional number, or turns off the step that it switches. */
hopsize_status hopsize_options_set_string(hopsize_options* options, const char* name,
                                          const char* value);
hopsize_status hopsize_options_set_vector(hopsize_options* options, const char* name,
                                          const double* values, int64_t count);
/** Row after row. */
hopsize_status hopsize_options_set_matrix(hopsize_options* options, const char* name,
                                          const double* values, int64_t rows, int64_t columns);

/* Devices */

typedef struct hopsize_device hopsize_device;

typedef struct hopsize_device_info {
  const char* name;
  /** The hardware, or the reason why it cannot be used. */
  const char* description;
  int32_t usable;
} hopsize_device_info;

/** Every back end's devices, the CPU first. The list is made once and is never freed. */
hopsize_status hopsize_devices(const hopsize_device_info** devices, int64_t* count);

/** "cpu", "cuda[:N]", "vulkan[:N]", "opencl[:N]" or "webgpu[:N]". */
hopsize_status hopsize_device_create(const char* name, hopsize_device** device);
/** Works on the caller's in-order cl_command_queue, which it retains. */
hopsize_status hopsize_device_create_opencl(void* queue, hopsize_device** device);
/** Submits to the caller's VkQueue, which no other thread may use during a call. The VkDevice must
 * outlive every handle made from this one. The flag says if it has storageBuffer16BitAccess. */
hopsize_status hopsize_device_create_vulkan(void* vk_physical_device, void* vk_device,
                                            void* vk_queue, uint32_t queue_family,
                                            int32_t storage_buffer_16bit_access,
                                            hopsize_device** device);
void hopsize_device_destroy(hopsize_device* device);

/** A dense array on a device, so that results can stay there between calls. */
typedef struct hopsize_buffer hopsize_buffer;

hopsize_status hopsize_buffer_create(const hopsize_device* device, int32_t type,
                                     const int64_t shape[3], hopsize_buffer** buffer);
void hopsize_buffer_destroy(hopsize_buffer* buffer);
/** Lasts as long as the buffer. Null for a null buffer. */
const hopsize_array* hopsize_buffer_array(const hopsize_buffer* buffer);
/** Both copy the whole buffer, after the device's earlier work, and wait for the copy. */
hopsize_status hopsize_buffer_upload(hopsize_buffer* buffer, const void* source, size_t bytes);
hopsize_status hopsize_buffer_download(const hopsize_buffer* buffer, void* target, size_t bytes);

/* Analysis: frames, spectra, features and band levels */

typedef struct hopsize_analysis hopsize_analysis;

/** The presets' names. The list is never freed. */
hopsize_status hopsize_presets(const char* const** names, int64_t* count);

/** The options change the preset, or with a null preset librosa's complex STFT. */
hopsize_status hopsize_analysis_create(const char* preset, const hopsize_options* options,
                                       const hopsize_device* device, hopsize_analysis** plan);
hopsize_status hopsize_analysis_create_bands(const hopsize_options* options,
                                             const hopsize_device* device, hopsize_analysis** plan);
void hopsize_analysis_destroy(hopsize_analysis* plan);
/** What is legal but probably unintended in the options, from index 0; null after the last. */
const char* hopsize_analysis_warning(const hopsize_analysis* plan, int64_t index);
/** The rate in hertz that the input must have. */
hopsize_status hopsize_analysis_sample_rate(const hopsize_analysis* plan, double* sample_rate);

typedef struct hopsize_analysis_sizes {
  /** Of the samples that are cut into frames, after any resampling. */
  double sample_rate;
  int64_t n_fft;
  int64_t hop_length;
  /** Mel filters or bands; 0 if the plan has none. */
  int64_t filters;
} hopsize_analysis_sizes;

hopsize_status hopsize_analysis_get_sizes(const hopsize_analysis* plan,
                                          hopsize_analysis_sizes* sizes);
/** What a frame is multiplied by: the window in its place, times input_scale. `count` is n_fft. */
hopsize_status hopsize_analysis_window(const hopsize_analysis* plan, double* values, int64_t count);
/** Filter after filter. `count` is filters * (n_fft / 2 + 1). */
hopsize_status hopsize_analysis_filters(const hopsize_analysis* plan, double* weights,
                                        int64_t count);

hopsize_status hopsize_analysis_frames(const hopsize_analysis* plan, int64_t samples,
                                       int64_t* frames);
/** {clips, frames, values} or {clips, values, frames}. */
hopsize_status hopsize_analysis_output_shape(const hopsize_analysis* plan, int64_t clips,
                                             int64_t samples, int64_t shape[3]);
/** The same for clips of any length that are run with this `pad_to`. */
hopsize_status hopsize_analysis_padded_shape(const hopsize_analysis* plan, int64_t clips,
                                             int64_t pad_to, int64_t shape[3]);
/** `signal` is {1, clips, samples}. */
hopsize_status hopsize_analysis_run(const hopsize_analysis* plan, const hopsize_array* signal,
                                    const hopsize_array* out, const hopsize_run_options* how);
/** `lengths` has each clip's sample count, or is null if each fills its row. Each clip is then
 * extended with zeros, or cut, to `pad_to` samples after any resampling, unless that is -1. */
hopsize_status hopsize_analysis_run_clips(const hopsize_analysis* plan, const hopsize_array* signal,
                                          const int64_t* lengths, int64_t pad_to,
                                          const hopsize_array* out, const hopsize_run_options* how);

/** Both arrays are {1, clips, values}, and may be the same. */
hopsize_status hopsize_to_decibels(const hopsize_options* options, const hopsize_device* device,
                                   const hopsize_array* values, const hopsize_array* out,
                                   const hopsize_run_options* how);

/* The tuning of music, for an analysis with "n_chroma" or "n_bins" */

typedef struct hopsize_tuning hopsize_tuning;

hopsize_status hopsize_tuning_create(const hopsize_options* options, const hopsize_device* device,
                                     hopsize_tuning** plan);
void hopsize_tuning_destroy(hopsize_tuning* plan);
/** One estimate for all of {1, clips, samples}, or 0 if they have no peak. Waits for the device. */
hopsize_status hopsize_tuning_run(const hopsize_tuning* plan, const hopsize_array* signal,
                                  double* tuning, const hopsize_run_options* how);
/** The same from real or complex {clips, frames, bins}. */
hopsize_status hopsize_tuning_run_spectra(const hopsize_tuning* plan, const hopsize_array* spectra,
                                          double* tuning, const hopsize_run_options* how);

/* Resampling */

typedef struct hopsize_resample hopsize_resample;

hopsize_status hopsize_resample_create(const hopsize_options* options, const hopsize_device* device,
                                       hopsize_resample** plan);
void hopsize_resample_destroy(hopsize_resample* plan);
/** ceil(samples * target_sr / orig_sr). */
hopsize_status hopsize_resample_samples(const hopsize_resample* plan, int64_t samples,
                                        int64_t* results);
/** Between two arrays of {1, clips, samples}. `lengths` has each clip's sample count, or is null if
 * each fills its row. */
hopsize_status hopsize_resample_run(const hopsize_resample* plan, const hopsize_array* signal,
                                    const int64_t* lengths, const hopsize_array* out,
                                    const hopsize_run_options* how);

/* The inverse STFT */

typedef struct hopsize_synthesis hopsize_synthesis;

/** Scales of a magnitude. The logarithm is the natural one. */
enum { HOPSIZE_LINEAR = 0, HOPSIZE_LOG = 1 };

hopsize_status hopsize_synthesis_create(const hopsize_options* options,
                                        const hopsize_device* device, hopsize_synthesis** plan);
void hopsize_synthesis_destroy(hopsize_synthesis* plan);
/** The natural length of the signal. */
hopsize_status hopsize_synthesis_samples(const hopsize_synthesis* plan, int64_t frames,
                                         int64_t* samples);
/** From complex {clips, frames, bins} to {1, clips, any length}. */
hopsize_status hopsize_synthesis_run(const hopsize_synthesis* plan, const hopsize_array* spectra,
                                     const hopsize_array* out, const hopsize_run_options* how);
hopsize_status hopsize_synthesis_run_polar(const hopsize_synthesis* plan,
                                           const hopsize_array* magnitude, int32_t scale,
                                           const hopsize_array* phase, const hopsize_array* out,
                                           const hopsize_run_options* how);
/** A signal from magnitudes, by Griffin-Lim. `options` are those of a synthesis, and pad_mode,
 * n_iter and momentum. The arrays are a synthesis's, but real. The call waits for its result. */
hopsize_status hopsize_griffin_lim(const hopsize_options* options, const hopsize_device* device,
                                   const hopsize_array* magnitudes, int32_t seed,
                                   const hopsize_array* out, const hopsize_run_options* how);

/* The overlap-add half of a transposed convolution */

typedef struct hopsize_col2im hopsize_col2im;

hopsize_status hopsize_col2im_create(const hopsize_options* options, const hopsize_device* device,
                                     hopsize_col2im** plan);
void hopsize_col2im_destroy(hopsize_col2im* plan);
hopsize_status hopsize_col2im_samples(const hopsize_col2im* plan, int64_t steps, int64_t* samples);
/** From {batch, steps, channels * kernel_size} to {batch, channels, samples}. */
hopsize_status hopsize_col2im_run(const hopsize_col2im* plan, const hopsize_array* columns,
                                  const hopsize_array* out, const hopsize_run_options* how);

/* Welch's power spectral density */

typedef struct hopsize_welch hopsize_welch;

hopsize_status hopsize_welch_create(const hopsize_options* options, const hopsize_device* device,
                                    hopsize_welch** plan);
void hopsize_welch_destroy(hopsize_welch* plan);
/** Each bin's frequency. The list lasts as long as the plan. */
hopsize_status hopsize_welch_frequencies(const hopsize_welch* plan, const double** hertz,
                                         int64_t* bins);
/** From a signal, {1, clips, samples}, or complex {clips, frames, bins}, to {1, clips, bins}. */
hopsize_status hopsize_welch_run(const hopsize_welch* plan, const hopsize_array* input,
                                 const hopsize_array* psd, const hopsize_run_options* how);
hopsize_status hopsize_welch_run_split(const hopsize_welch* plan, const hopsize_array* real,
                                       const hopsize_array* imaginary, const hopsize_array* psd,
                                       const hopsize_run_options* how);
/** The k largest peaks, in two arrays of {1, clips, k}. The options are "mode" and "interpolate".
 */
hopsize_status hopsize_welch_run_peaks(const hopsize_welch* plan, const hopsize_options* options,
                                       const hopsize_array* input, const hopsize_array* frequencies,
                                       const hopsize_array* powers, const hopsize_run_options* how);

/* The transform alone, scaled as NumPy's rfft and irfft are */

typedef struct hopsize_real_fft hopsize_real_fft;

hopsize_status hopsize_real_fft_create(int32_t size, const hopsize_device* device,
                                       hopsize_real_fft** plan);
void hopsize_real_fft_destroy(hopsize_real_fft* plan);
/** From {1, rows, size} to complex {1, rows, size / 2 + 1}. */
hopsize_status hopsize_real_fft_forward(const hopsize_real_fft* plan, const hopsize_array* signal,
                                        const hopsize_array* spectra,
                                        const hopsize_run_options* how);
hopsize_status hopsize_real_fft_inverse(const hopsize_real_fft* plan, const hopsize_array* spectra,
                                        const hopsize_array* signal,
                                        const hopsize_run_options* how);

/* Streams: a plan's operation, chunk by chunk, with the bits of one call.
 *
 * `streams` independent signals advance together; `type` and `memory` are those of every chunk.
 * On the CPU only the create functions allocate or lock. A null `how` here means one thread.
 * A call that fails half way leaves its streams broken: they refuse every call until a reset. */

typedef struct hopsize_stream hopsize_stream;

/** Refuses a plan that needs a whole clip's statistics. */
hopsize_status hopsize_stream_create_analysis(const hopsize_analysis* plan, int64_t streams,
                                              int32_t type, int32_t memory,
                                              hopsize_stream** stream);
hopsize_status hopsize_stream_create_resample(const hopsize_resample* plan, int64_t streams,
                                              int32_t type, int32_t memory,
                                              hopsize_stream** stream);
/** A real `type` is that of magnitudes on this `scale`, and of phases. */
hopsize_status hopsize_stream_create_synthesis(const hopsize_synthesis* plan, int32_t scale,
                                               int64_t streams, int32_t type, int32_t memory,
                                               hopsize_stream** stream);
hopsize_status hopsize_stream_create_col2im(const hopsize_col2im* plan, int64_t channels,
                                            int64_t streams, int32_t type, int32_t memory,
                                            hopsize_stream** stream);
void hopsize_stream_destroy(hopsize_stream* stream);
/** In samples. Frame t is given by the time that t * hop + latency samples have been pushed;
 * T frames or columns have given T * hop - latency samples. A resampler's hop is its ratio. */
hopsize_status hopsize_stream_latency(const hopsize_stream* stream, int64_t* samples);
/** Room for this many results is enough for any push of up to `length` items, and for a finish. */
hopsize_status hopsize_stream_max_results(const hopsize_stream* stream, int64_t length,
                                          int64_t* results);
/** The arrays are shaped as for the plan, with streams for clips; `out` may be longer than needed.
 * `lengths` has how much of each stream's part is input, or is null if all of it is. `counts`
 * receives each stream's number of results. */
hopsize_status hopsize_stream_push(hopsize_stream* stream, const hopsize_array* chunk,
                                   const int64_t* lengths, const hopsize_array* out,
                                   int64_t* counts, const hopsize_run_options* how);
hopsize_status hopsize_stream_push_polar(hopsize_stream* stream, const hopsize_array* magnitude,
                                         const hopsize_array* phase, const int64_t* lengths,
                                         const hopsize_array* out, int64_t* counts,
                                         const hopsize_run_options* how);
/** Gives the tail of the stream with this index alone, or of all with -1, and starts a new clip. */
hopsize_status hopsize_stream_finish(hopsize_stream* stream, int64_t index,
                                     const hopsize_array* out, int64_t* counts,
                                     const hopsize_run_options* how);
hopsize_status hopsize_stream_reset(hopsize_stream* stream, int64_t index);

/** A running estimate, which is at any time what hopsize_welch_run gives for the signal so far. */
typedef struct hopsize_welch_stream hopsize_welch_stream;

hopsize_status hopsize_welch_stream_create(const hopsize_welch* plan, int64_t streams, int32_t type,
                                           int32_t memory, hopsize_welch_stream** stream);
void hopsize_welch_stream_destroy(hopsize_welch_stream* stream);
hopsize_status hopsize_welch_stream_push(hopsize_welch_stream* stream, const hopsize_array* chunk,
                                         const hopsize_run_options* how);
/** An estimate needs at least one. */
hopsize_status hopsize_welch_stream_segments(const hopsize_welch_stream* stream, int64_t* segments);
hopsize_status hopsize_welch_stream_psd(hopsize_welch_stream* stream, const hopsize_array* psd,
                                        const hopsize_run_options* how);
hopsize_status hopsize_welch_stream_peaks(hopsize_welch_stream* stream,
                                          const hopsize_options* options,
                                          const hopsize_array* frequencies,
                                          const hopsize_array* powers,
                                          const hopsize_run_options* how);
hopsize_status hopsize_welch_stream_reset(hopsize_welch_stream* stream);

/* Welch's method for pairs of signals, complex signals, both sides and medians */

typedef struct hopsize_estimator hopsize_estimator;

/** The options are Welch's, and "estimate", "iq", "sides", "average" and "channels". */
hopsize_status hopsize_estimator_create(const hopsize_options* options,
                                        const hopsize_device* device, hopsize_estimator** plan);
void hopsize_estimator_destroy(hopsize_estimator* plan);
hopsize_status hopsize_estimator_frequencies(const hopsize_estimator* plan, const double** hertz,
                                             int64_t* bins);
/**
 * To {1, clips, values}. If `y` is null, `x` is {1, clips * signals, samples}, where a clip's
 * signals follow each other. Otherwise each is {1, clips, samples}.
 */
hopsize_status hopsize_estimator_run(const hopsize_estimator* plan, const hopsize_array* x,
                                     const hopsize_array* y, const hopsize_array* out,
                                     const hopsize_run_options* how);

/** A running mean. Each signal is one of the `streams`. */
typedef struct hopsize_estimator_stream hopsize_estimator_stream;

hopsize_status hopsize_estimator_stream_create(const hopsize_estimator* plan, int64_t streams,
                                               int32_t type, int32_t memory,
                                               hopsize_estimator_stream** stream);
void hopsize_estimator_stream_destroy(hopsize_estimator_stream* stream);
hopsize_status hopsize_estimator_stream_push(hopsize_estimator_stream* stream,
                                             const hopsize_array* chunk,
                                             const hopsize_run_options* how);
hopsize_status hopsize_estimator_stream_segments(const hopsize_estimator_stream* stream,
                                                 int64_t* segments);
hopsize_status hopsize_estimator_stream_estimate(hopsize_estimator_stream* stream,
                                                 const hopsize_array* out,
                                                 const hopsize_run_options* how);
hopsize_status hopsize_estimator_stream_reset(hopsize_estimator_stream* stream);

/* The STFT with all n_fft bins, of a complex or a real signal */

typedef struct hopsize_two_sided_stft hopsize_two_sided_stft;

/** The options are an analysis's options for frames. */
hopsize_status hopsize_two_sided_stft_create(const hopsize_options* options,
                                             const hopsize_device* device,
                                             hopsize_two_sided_stft** plan);
void hopsize_two_sided_stft_destroy(hopsize_two_sided_stft* plan);
hopsize_status hopsize_two_sided_stft_frames(const hopsize_two_sided_stft* plan, int64_t samples,
                                             int64_t* frames);
/** From {1, clips, samples} to complex {clips, frames, n_fft}. */
hopsize_status hopsize_two_sided_stft_run(const hopsize_two_sided_stft* plan,
                                          const hopsize_array* signal, const hopsize_array* out,
                                          const hopsize_run_options* how);

/* The analytic signal */

typedef struct hopsize_hilbert hopsize_hilbert;

hopsize_status hopsize_hilbert_create(int32_t size, const hopsize_device* device,
                                      hopsize_hilbert** plan);
void hopsize_hilbert_destroy(hopsize_hilbert* plan);
/** From real {1, rows, size} to complex {1, rows, size}. */
hopsize_status hopsize_hilbert_run(const hopsize_hilbert* plan, const hopsize_array* signal,
                                   const hopsize_array* analytic, const hopsize_run_options* how);

/* Streaming a plan that needs a whole clip's statistics, such as Whisper's maximum */

/** The steps that come before those statistics; all of them for any other plan. */
hopsize_status hopsize_analysis_create_unnormalized(const hopsize_analysis* whole,
                                                    hopsize_analysis** plan);

/** The other steps of `whole`, for one clip on the host. */
typedef struct hopsize_normalizer hopsize_normalizer;

hopsize_status hopsize_normalizer_create(const hopsize_analysis* whole,
                                         hopsize_normalizer** normalizer);
void hopsize_normalizer_destroy(hopsize_normalizer* normalizer);
/** Adds the clip's next frames to the statistics. */
hopsize_status hopsize_normalizer_measure(hopsize_normalizer* normalizer,
                                          const hopsize_array* frames);
/** Normalises the frames from number `first` on by the statistics so far. `out` may be `frames`. */
hopsize_status hopsize_normalizer_apply(hopsize_normalizer* normalizer, const hopsize_array* frames,
                                        int64_t first, const hopsize_array* out);
hopsize_status hopsize_normalizer_reset(hopsize_normalizer* normalizer);

/* NOLINTEND(readability-identifier-naming) */
#if defined(__GNUC__) && !defined(HOPSIZE_BUILDING_STATIC) && !defined(_WIN32)
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
