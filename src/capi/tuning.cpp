#include "capi/boundary.hpp"
#include "capi/options.hpp"

struct hopsize_tuning {  // NOLINT(readability-identifier-naming)
  hopsize::TuningEstimator plan;
};

hopsize_status hopsize_tuning_create(const hopsize_options* options, const hopsize_device* device,
                                     hopsize_tuning** plan) {
  return hopsize::capi::create(plan, [&] {
    return hopsize_tuning{
        hopsize::TuningEstimator(hopsize::capi::read_options<hopsize::TuningOptions>(options),
                                 hopsize::capi::device_of(device))};
  });
}

void hopsize_tuning_destroy(hopsize_tuning* plan) { delete plan; }

hopsize_status hopsize_tuning_run(const hopsize_tuning* plan, const hopsize_array* signal,
                                  double* tuning, const hopsize_run_options* how) {
  return hopsize::capi::guarded([&] {
    double& result = *HOPSIZE_NOT_NULL(tuning);
    const hopsize::TuningEstimator& estimator = HOPSIZE_NOT_NULL(plan)->plan;
    result = estimator.run(HOPSIZE_VIEW(signal), hopsize::capi::run_options(how)).value_or(0);
  });
}

hopsize_status hopsize_tuning_run_spectra(const hopsize_tuning* plan, const hopsize_array* spectra,
                                          double* tuning, const hopsize_run_options* how) {
  return hopsize::capi::guarded([&] {
    double& result = *HOPSIZE_NOT_NULL(tuning);
    const hopsize::TuningEstimator& estimator = HOPSIZE_NOT_NULL(plan)->plan;
    result =
        estimator.run_spectra(HOPSIZE_VIEW(spectra), hopsize::capi::run_options(how)).value_or(0);
  });
}
