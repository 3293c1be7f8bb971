#pragma once

// Each analyses a job's signal into its output.

#include <functional>
#include <span>
#include <string>

#include "analysis/analyzer.hpp"
#include "io/pictures/pictures.hpp"

namespace hopsize::cli {

struct Work {
  Job& job;
  Signal& signal;
  Analyzer& analyzer;
};

/// In C order: the plan's two axes, after one for the channels if they are kept.
void write_array(const Work& work);

/// One line, or one object, for each frame.
void write_csv(const Work& work, std::span<const std::string> columns);
void write_band_json(const Work& work, std::span<const double> edges);

using Painter = std::function<std::string(const io::Columns&, const io::Timing&)>;
void write_picture(const Work& work, const io::Page& page, const Painter& paint);

}  // namespace hopsize::cli
