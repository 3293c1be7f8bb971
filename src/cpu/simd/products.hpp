#pragma once

// The spectra of several signals, or of a complex signal's parts, taken together.

#include "cpu/simd/vector.hpp"

HOPSIZE_SIMD_BEGIN

template <class T>
void join_sides(const T* real, const T* imaginary, int n_fft, int frames, T* bins) {
  const auto valid = hn::FirstN(Tag<T>(), frames);
  const auto put = [&](std::ptrdiff_t bin, Vector<T> re, Vector<T> im) HOPSIZE_LAMBDA {
    store(hn::IfThenElseZero(valid, re), bins + 2 * bin * kLanes<T>);
    store(hn::IfThenElseZero(valid, im), bins + (2 * bin + 1) * kLanes<T>);
  };
  for (int k = 0; 2 * k <= n_fft; ++k) {
    const Complex<T> a = load_complex(real, k);
    const Complex<T> b = imaginary ? load_complex(imaginary, k) : Complex<T>{zero<T>(), zero<T>()};
    put(k, hn::Sub(a.re, b.im), hn::Add(a.im, b.re));
    if (k > 0 && 2 * k < n_fft) {
      put(n_fft - k, hn::Add(a.re, b.im), hn::Sub(b.re, a.im));
    }
  }
}

template <class T>
void sum_products(const T* x, const T* y, TileRows tiles, T* real, T* imaginary) {
  const auto total = [](Vector<T> sums)
                         HOPSIZE_LAMBDA { return hn::GetLane(hn::SumOfLanes(Tag<T>(), sums)); };
  for (int k = 0; k < tiles.width; ++k) {
    Complex<T> sum = {zero<T>(), zero<T>()};
    if (x == y) {
      for (int tile = 0; tile < tiles.count; ++tile) {
        sum.re = hn::Add(sum.re, norm(load_complex(x + tile * tiles.stride, k)));
      }
    } else {
      for (int tile = 0; tile < tiles.count; ++tile) {
        const Complex<T> a = load_complex(x + tile * tiles.stride, k);
        const Complex<T> product =
            times<T>({a.re, hn::Neg(a.im)}, load_complex(y + tile * tiles.stride, k));
        sum = {hn::Add(sum.re, product.re), hn::Add(sum.im, product.im)};
      }
      imaginary[k] = total(sum.im);
    }
    real[k] = total(sum.re);
  }
}

HOPSIZE_SIMD_END
