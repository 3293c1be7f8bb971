#include "plan/names.hpp"
#include "stream/plan_pump.hpp"

namespace hopsize {
namespace {

using detail::InputForm;
using std::int64_t;

DataType spectrum_type(const StreamOptions& chunks) {
  const DataType type = chunks.type.value_or(DataType::complex64);
  if (!detail::is_complex(type)) {
    detail::require_type("a magnitude", type, detail::kFloatTypes);
  }
  return type;
}

InputForm form_of(DataType type, MagnitudeScale scale) {
  detail::require_known(scale, "the magnitude scale");
  return detail::is_complex(type)       ? InputForm::interleaved
         : scale == MagnitudeScale::log ? InputForm::log_polar
                                        : InputForm::polar;
}

}  // namespace

class SynthesisStream::State final : public detail::PlanPump {
 public:
  State(const SynthesisOptions& options, const Device& opened, const StreamOptions& chunks,
        MagnitudeScale scale)
      : PlanPump(detail::make_plan(options), opened, chunks, spectrum_type(chunks),
                 (detail::is_complex(spectrum_type(chunks)) ? 1 : 2) * (options.n_fft / 2 + 1),
                 form_of(spectrum_type(chunks), scale)) {}

  [[nodiscard]] ConstView spectra(const char* name, const ConstView& array,
                                  detail::TypeList types) const {
    detail::require_type(name, array.type, types);
    detail::require_shape(name, array.shape, {streams(), array.shape[1], plan.input().count});
    return chunk(name, array);
  }
};

SynthesisStream::SynthesisStream(const SynthesisOptions& options, const Device& device,
                                 const StreamOptions& chunks, MagnitudeScale scale)
    : state_(std::make_unique<State>(options, device, chunks, scale)) {}
SynthesisStream::SynthesisStream(SynthesisStream&& other) noexcept = default;
SynthesisStream& SynthesisStream::operator=(SynthesisStream&& other) noexcept = default;
SynthesisStream::~SynthesisStream() = default;

int64_t SynthesisStream::latency() const { return state_->latency(); }

int64_t SynthesisStream::samples(int64_t frames, int64_t stream) const {
  return state_->due(frames, stream);
}

int64_t SynthesisStream::tail_samples(int64_t stream, std::optional<int64_t> length) const {
  return state_->tail(stream, length);
}

int64_t SynthesisStream::max_samples(int64_t frames) const { return state_->max_results(frames); }

int64_t SynthesisStream::push(const ConstView& spectra, const View& out, const Ragged& ragged,
                              const RunOptions& how) {
  return state_->push({state_->spectra("spectra", spectra, detail::kComplexTypes)},
                      state_->samples_out(out, state_->streams()), ragged, how);
}

int64_t SynthesisStream::push_polar(const ConstView& magnitude, const ConstView& phase,
                                    const View& out, const Ragged& ragged, const RunOptions& how) {
  detail::require_shape("phase", phase.shape, magnitude.shape);
  return state_->push({state_->spectra("magnitude", magnitude, detail::kFloatTypes),
                       state_->spectra("phase", phase, detail::kFloatTypes)},
                      state_->samples_out(out, state_->streams()), ragged, how);
}

int64_t SynthesisStream::finish(const View& out, const Ending& ending,
                                std::optional<int64_t> length, const RunOptions& how) {
  const View result = state_->samples_out(out, state_->rows_of(ending.stream).count);
  return state_->finish(result, ending, length, how);
}

void SynthesisStream::reset(std::optional<int64_t> stream) { state_->reset(stream); }

}  // namespace hopsize
