#pragma once

// Each checks the results of a Welch estimate against a job's input, and adds them to it.

#include "api/prepared.hpp"

namespace hopsize::detail {

inline View welch_result(const ArrayRules& arrays, const Job& job, const char* name,
                         const View& out, std::int64_t columns, bool is_complex = false) {
  check(job.how);
  require_type(name, out.type, {(is_complex ? complex_type : computed_type)(job.input.type)});
  const View checked = arrays.output(name, out, {1, job.clips(), columns});
  arrays.require_apart(name, checked, "the input", job.input);
  arrays.require_apart(name, checked, "the input", job.second.value_or(ConstView{}));
  return rows_as_clips(checked);
}

inline Job with_psd(const Prepared& of_psd, Job job, const View& psd, const char* name = "psd") {
  const Values& values = of_psd.plan.output();
  job.out = welch_result(of_psd.arrays, job, name, psd, values.count, values.is_complex);
  return job;
}

inline Job with_peaks(const Prepared& any, Job job, const Peaks& peaks) {
  check(job.peak_options);
  const std::int64_t k = peaks.frequencies.shape[2];
  job.second_out = welch_result(any.arrays, job, "frequencies", peaks.frequencies, k);
  job.out = welch_result(any.arrays, job, "powers", peaks.powers, k);
  any.arrays.require_apart("powers", *job.out, "frequencies", *job.second_out);
  return job;
}

}  // namespace hopsize::detail
