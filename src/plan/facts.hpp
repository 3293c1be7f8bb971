#pragma once

// A stage is plain data for one step of a plan, with
//   Facts facts(const Values& input) const, and, if it has a gradient,
//   void add_adjoint(Adjoint& adjoint, const Values& input) const.

#include "plan/reach.hpp"

namespace hopsize::detail {

/// What one item holds.
struct Values {
  int count = 1;
  /// In the plural, as an export names the axis.
  const char* name = "values";
  bool is_complex = false;
  bool may_be_negative = true;

  [[nodiscard]] int scalars() const { return count * (is_complex ? 2 : 1); }
};

struct Facts {
  Values values;
  Reach reach = {};
  /// It works by a statistic of all that the stage before it gives for a clip.
  bool needs_statistic = false;
  /// Each value comes from the one in its place alone, by numbers that need no table.
  bool is_pointwise = false;
  /// It shares a pass with no other stage.
  bool is_alone = false;
  /// Each of its values comes from a run of the input's, and a job may have any number of runs.
  bool has_channels = false;
};

/// Of a stage that works on whole arrays by itself.
inline Facts on_whole_arrays(const Values& values) {
  return {.values = values, .reach = {.kind = Reach::Kind::whole}, .is_alone = true};
}

class Adjoint;

/// What a stage of an adjoint gives one item for, in terms of the forward stage that it belongs to.
enum class Items {
  input,
  /// With the zeros that extend a clip.
  extended,
  /// Each position that its frames cover.
  covered,
  results,
  /// Each sample of each frame.
  laid_out,
};

}  // namespace hopsize::detail

namespace hopsize::stage {
using detail::Adjoint;
using detail::Facts;
using detail::Items;
using detail::on_whole_arrays;
using detail::Reach;
using detail::Values;
}  // namespace hopsize::stage
