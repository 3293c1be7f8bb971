#pragma once

#include <vector>

#include "io/audio_reader.hpp"

namespace hopsize::io {

/// A reader's samples at the given rate. T is float or double.
template <class T>
class ResampledReader {
 public:
  ResampledReader(AudioReader& reader, double rate);
  ~ResampledReader();

  /// As AudioReader::read.
  bool read(std::vector<T>& samples);

 private:
  struct Channel;

  void require_reachable() const;

  AudioReader& reader_;
  double rate_;
  std::vector<T> unresampled_;
  std::vector<Channel> channels_;
};

}  // namespace hopsize::io
