#include "cpu/features.hpp"

#include <algorithm>

namespace hopsize::cpu {
namespace {

bool ends_with_bins(const detail::AnalysisPlan& plan) {
  return plan.filters.empty() && !plan.log && plan.dct.empty();
}

}  // namespace

template <class T>
FeatureTables<T>::FeatureTables(const Kernels<T>& simd, const detail::AnalysisPlan& analysis)
    : kernels(simd), plan(analysis) {
  const detail::FramingPlan& framing = plan.framing;
  if (plan.spectrum == Spectrum::none) {
    zeros.resize(framing.n_fft);
    window = zeros;
    std::ranges::copy(framing.window, window.begin() + framing.window_offset);
    return;
  }
  fft.emplace(kernels, framing,
              plan.spectrum == Spectrum::complex ? BinForm::complex : BinForm::power,
              !ends_with_bins(plan));
  filters = Weighting<T>(plan.filters);
  dct.bands.assign(plan.dct.size() / plan.bands(), {0, plan.bands()});
  dct.weights.assign(plan.dct.begin(), plan.dct.end());
}

template <class T>
FeatureWorker<T>::FeatureWorker(const FeatureTables<T>& tables, Scratch& scratch)
    : tables_(tables),
      framer_(tables.kernels, tables.plan.framing, tables.fft ? &*tables.fft : nullptr, scratch),
      filtered_(scratch.take<T>(tables.filters.bands.size() * tables.kernels.lanes)),
      cepstrum_(scratch.take<T>(tables.dct.bands.size() * tables.kernels.lanes)) {}

template <class T>
const T* FeatureWorker<T>::bands(const Signal& signal, const Tile& tile, Outlet<T> outlet) {
  const Kernels<T>& kernels = tables_.kernels;
  const detail::AnalysisPlan& plan = tables_.plan;
  if (plan.spectrum == Spectrum::none) {
    T* frames = framer_.frames(signal, tile);
    kernels.standardize(frames, {plan.framing.n_fft, kernels.lanes, 0, kernels.lanes}, true,
                        tables_.zeros.data(), tables_.window.data());
    return frames;
  }
  const bool silent = framer_.is_silent(signal, tile);
  if (silent && silence_ != nullptr) {
    return silence_;
  }
  T* values = framer_.spectra(signal, tile);
  if (plan.spectrum == Spectrum::power) {
    values = compress(values, outlet);
  }
  silence_ = silent ? values : nullptr;
  return values;
}

template <class T>
T* FeatureWorker<T>::compress(T* power, Outlet<T> outlet) {
  const Kernels<T>& kernels = tables_.kernels;
  const detail::AnalysisPlan& plan = tables_.plan;
  if (plan.power != 2 || plan.power_epsilon != 0) {
    kernels.raise(power, plan.framing.bins(), static_cast<T>(plan.power_epsilon), plan.power / 2);
  }
  T* values = power;
  if (!plan.filters.empty()) {
    values = filtered_;
    kernels.weigh(power, tables_.filters.bands.data(), plan.bands(), tables_.filters.weights.data(),
                  values, plan.log ? Outlet<T>{} : outlet);
  }
  if (plan.log) {
    peak_ = kernels.logarithm(values, plan.bands(),
                              {static_cast<T>(plan.log->epsilon), static_cast<T>(plan.log->floor),
                               static_cast<T>(plan.log->scale), static_cast<T>(plan.log->offset)},
                              outlet);
  }
  return values;
}

template <class T>
const T* FeatureWorker<T>::cepstrum(const T* bands) {
  const Weighting<T>& dct = tables_.dct;
  if (dct.bands.empty()) {
    return bands;
  }
  tables_.kernels.weigh(bands, dct.bands.data(), static_cast<int>(dct.bands.size()),
                        dct.weights.data(), cepstrum_, {});
  return cepstrum_;
}

template <class T>
const T* FeatureWorker<T>::write_and_keep(const Signal& signal, const Tile& tile,
                                          const TileWriter<T>& writer) {
  const detail::AnalysisPlan& plan = tables_.plan;
  const Outlet<T> outlet = writer.outlet(tile);
  if (outlet.first != nullptr && !ends_with_bins(plan) && plan.dct.empty() &&
      !framer_.is_silent(signal, tile)) {
    return bands(signal, tile, outlet);
  }
  writer.prefetch(tile, framer_.prefetcher());
  const T* values = cepstrum(bands(signal, tile));
  writer.write(tile, values);
  return values;
}

template <class T>
void FeatureWorker<T>::write(const Signal& signal, const Tile& tile, const TileWriter<T>& writer) {
  const detail::AnalysisPlan& plan = tables_.plan;
  if (tables_.fft && tables_.fft->in_frame && ends_with_bins(plan) && writer.takes_whole_frames() &&
      !framer_.is_silent(signal, tile)) {
    writer.prefetch(tile, framer_.prefetcher());
    const bool is_power = plan.spectrum == Spectrum::power;
    framer_.spectra(signal, tile, writer.targets(tile).data(),
                    static_cast<T>(is_power ? plan.power_epsilon : 0),
                    is_power ? plan.power / 2 : 1);
  } else {
    write_and_keep(signal, tile, writer);
  }
}

template struct FeatureTables<float>;
template struct FeatureTables<double>;
template class FeatureWorker<float>;
template class FeatureWorker<double>;

}  // namespace hopsize::cpu
