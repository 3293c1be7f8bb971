#pragma once

#include "hopsize/analysis.hpp"
#include "hopsize/col2im.hpp"
#include "hopsize/decibels.hpp"
#include "hopsize/device.hpp"
#include "hopsize/music.hpp"
#include "hopsize/real_fft.hpp"
#include "hopsize/resample.hpp"
#include "hopsize/stream.hpp"
#include "hopsize/synthesis.hpp"
#include "hopsize/view.hpp"
#include "hopsize/welch.hpp"
