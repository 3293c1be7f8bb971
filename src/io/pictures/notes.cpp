#include "io/pictures/notes.hpp"

#include <array>
#include <cmath>
#include <string>

#include "base/arithmetic.hpp"

namespace hopsize::io {
namespace {

/// `lowest` is row 0, in semitones above C0.
Axis named_rows(const char* title, int rows, double rows_in_semitone, double lowest,
                bool names_octaves) {
  constexpr std::array kNotes = {"C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"};
  Axis axis = {title, -0.5, rows - 0.5, Unit::note};
  // Every note; a whole-tone scale; each C and G; each C.
  for (const unsigned shown : {0xfffU, 0x555U, 0x081U, 0x001U}) {
    std::vector<Tick>& ticks = axis.names.emplace_back();
    for (int note = static_cast<int>(std::ceil(lowest + axis.low / rows_in_semitone));
         (note - lowest) * rows_in_semitone < axis.high; ++note) {
      const int octave = detail::floor_div(note, 12);
      if (const int own = note - 12 * octave; (shown >> own & 1U) != 0) {
        ticks.push_back({(note - lowest) * rows_in_semitone,
                         kNotes[own] + (names_octaves ? std::to_string(octave) : "")});
      }
    }
  }
  return axis;
}

}  // namespace

Axis class_axis(int classes, bool base_c) {
  return named_rows("Pitch class", classes, classes / 12.0, base_c ? 0 : 9, false);
}

Axis note_axis(double fmin, int bins, int bins_per_octave) {
  return named_rows("Note", bins, bins_per_octave / 12.0, 12 * std::log2(fmin / 440) + 57, true);
}

}  // namespace hopsize::io
