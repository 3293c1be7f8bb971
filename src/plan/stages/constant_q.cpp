#include "plan/stages/constant_q.hpp"

#include <algorithm>

#include "plan/plan.hpp"

namespace hopsize::stage {

void ConstantQ::needs(const detail::Range& frames, detail::Range* levels) const {
  const auto last = static_cast<int>(resamplers.size());
  for (int level = last; level >= 0; --level) {
    detail::Range& own = levels[level];
    own = {detail::kMaxElements, 0};
    if (level < last) {
      const detail::Range& later = levels[level + 1];
      own = resamplers[level]->needs({std::max<std::int64_t>(later.begin, 0), later.end});
    }
    for (const Octave& octave : octaves) {
      if (octave.level == level) {
        const detail::Range framed = octave.plan->needs(frames);
        own = {std::min(own.begin, framed.begin), std::max(own.end, framed.end)};
      }
    }
  }
}

}  // namespace hopsize::stage
