#include "hopsize/two_sided.hpp"

#include "api/prepared.hpp"
#include "plan/checks.hpp"

namespace hopsize {

struct TwoSidedStft::State {
  State(const Framing& framing, const Device& device)
      : of_real(detail::two_sided_plan(framing, false), device),
        of_complex(detail::two_sided_plan(framing, true), device) {}

  detail::Prepared of_real;
  detail::Prepared of_complex;
};

TwoSidedStft::TwoSidedStft(const Framing& framing, const Device& device)
    : state_(std::make_shared<State>(framing, device)) {}

std::int64_t TwoSidedStft::frames(std::int64_t samples) const {
  detail::require_between("samples", samples, 0, detail::kMaxElements);
  return state_->of_real.plan.results(samples);
}

void TwoSidedStft::run(const ConstView& signal, const View& out, const RunOptions& how) const {
  detail::require_addressable("signal", signal);
  detail::require_shape("signal", signal.shape, {1, signal.shape[1], signal.shape[2]});
  (detail::is_complex(signal.type) ? state_->of_complex : state_->of_real)
      .run_on_items(detail::samples_as_items(signal), out, {}, how);
}

struct Hilbert::State : detail::Prepared {
  State(int size, const Device& opened)
      : Prepared(detail::analytic_plan(size), opened), fft(size, opened) {}

  RealFft fft;
};

Hilbert::Hilbert(int size, const Device& device) : state_(std::make_shared<State>(size, device)) {}

// The spectra wait in the result. Each engine has read all of a row before it writes any of it.
void Hilbert::run(const ConstView& signal, const View& analytic, const RunOptions& how) const {
  const std::int64_t rows = signal.shape[1];
  const View out = state_->arrays.output("out", analytic, {1, rows, state_->plan.output().count});
  state_->arrays.require_apart("out", out, "signal", state_->arrays.input("signal", signal));
  const View spectra = detail::part_of(out, {}, {1, rows, state_->reach().span});
  state_->fft.forward(signal, spectra, how);
  if (rows > 0) {
    state_->run({.input = detail::samples_as_items(spectra),
                 .out = detail::rows_as_clips(out),
                 .how = how});
  }
}

}  // namespace hopsize
