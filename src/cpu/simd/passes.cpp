// The passes of the FFT: each replays one butterfly between its own loads and stores.

#include <type_traits>

#include "cpu/simd/butterfly.hpp"

HOPSIZE_SIMD_BEGIN
namespace {

template <class T, int kSize, bool kFromPlaces>
void forward_columns(const ColumnPass<T>& columns) {
  ColumnPass<T> pass = columns;
  for (int column = 0; column < pass.columns; ++column) {
    butterfly<T, kSize, ButterflyKind::real_forward>(
        [&](int j) HOPSIZE_LAMBDA {
          const Vector<T> sample =
              load(pass.samples + (kFromPlaces ? pass.places[j] : j * pass.sample_stride));
          return Complex<T>{hn::Mul(sample, splat(pass.factors[j])), zero<T>()};
        },
        [&](int k, const Complex<T>& bin) HOPSIZE_LAMBDA {
          const Complex<T> turned = k == 0 ? bin : times(bin, pass.factors + kSize + 2 * (k - 1));
          store(turned.re, pass.rows + 2 * k * pass.row_stride);
          store(turned.im, pass.rows + (2 * k + 1) * pass.row_stride);
        });
    if constexpr (kFromPlaces) {
      pass.places += kSize;
    } else {
      pass.samples += kLanes<T>;
    }
    pass.rows += kLanes<T>;
    pass.factors += column_factor_count(kSize);
  }
}

template <class T, int kSize>
void inverse_columns(const ColumnPass<T>& columns) {
  ColumnPass<T> pass = columns;
  for (int column = 0; column < pass.columns; ++column) {
    butterfly<T, kSize, ButterflyKind::real_inverse>(
        [&](int k) HOPSIZE_LAMBDA {
          const Complex<T> bin{load(pass.rows + 2 * k * pass.row_stride),
                               load(pass.rows + (2 * k + 1) * pass.row_stride)};
          return k == 0 ? bin : times(bin, pass.factors + kSize + 2 * (k - 1));
        },
        [&](int j, const Complex<T>& sample) HOPSIZE_LAMBDA {
          store(hn::Mul(sample.re, splat(pass.factors[j])), pass.samples + j * pass.sample_stride);
        });
    pass.samples += kLanes<T>;
    pass.rows += kLanes<T>;
    pass.factors += column_factor_count(kSize);
  }
}

template <class T, int kSize>
void twiddled_pass(const Split<T>& row, int blocks, int span, const T* twiddles) {
  const std::ptrdiff_t stride = span * kLanes<T>;
  for (int block = 0; block < blocks; ++block) {
    T* re = row.re + stride * kSize * block;
    T* im = row.im + stride * kSize * block;
    const T* factors = twiddles;
    for (int index = 0; index < span; ++index) {
      butterfly<T, kSize, ButterflyKind::complex>(
          [&](int j) HOPSIZE_LAMBDA {
            return Complex<T>{load(re + j * stride), load(im + j * stride)};
          },
          [&](int k, const Complex<T>& bin) HOPSIZE_LAMBDA {
            const Complex<T> turned = k == 0 ? bin : times(bin, factors + 2 * (k - 1));
            store(turned.re, re + k * stride);
            store(turned.im, im + k * stride);
          });
      re += kLanes<T>;
      im += kLanes<T>;
      factors += 2 * (kSize - 1);
    }
  }
}

template <class T, int kSize, bool kPower>
void last_pass(const Split<T>& row, int butterflies, std::ptrdiff_t stride,
               const Destination<T>& destination) {
  const T* re = row.re;
  const T* im = row.im;
  const Destination<T> to = destination;
  for (int first = 0; first < butterflies * kSize; first += kSize) {
    butterfly<T, kSize, ButterflyKind::complex>(
        [&](int j) HOPSIZE_LAMBDA {
          return Complex<T>{load(re + j * kLanes<T>), load(im + j * kLanes<T>)};
        },
        [&](int k, const Complex<T>& bin) HOPSIZE_LAMBDA {
          const int offset = (to.offsets + first)[k];
          if constexpr (kPower) {
            store(norm(bin), to.re + offset);
          } else {
            store(bin.re, to.re + offset);
            store(hn::Mul(bin.im, splat((to.signs + first)[k])), to.im + offset);
          }
        });
    re += stride;
    im += stride;
  }
}

template <class T, int kSize>
RealRadix<T> real_radix() {
  RealRadix<T> radix = {kSize, forward_columns<T, kSize, false>, inverse_columns<T, kSize>};
  if constexpr (kHasWideFloats<T>) {
    radix.forward_from_places = forward_columns<T, kSize, true>;
  }
  return radix;
}

template <class T, int... kSize>
void add_real(Radices<T>& radices) {
  (radices.real.push_back(real_radix<T, kSize>()), ...);
}

template <class T, int... kSize>
void add_complex(Radices<T>& radices) {
  (radices.complex.push_back(
       {kSize, twiddled_pass<T, kSize>, last_pass<T, kSize, false>, last_pass<T, kSize, true>}),
   ...);
}

}  // namespace

template <class T>
Radices<T> make_radices() {
  Radices<T> radices;
  add_real<T, 1, 2, 3, 4, 5, 7, 8, 11, 13, 16>(radices);
  add_complex<T, 1, 2, 3, 4, 5, 7, 8, 11, 13>(radices);
  // Larger radices save passes but are slow to compile, so only the main paths have them.
  if constexpr (std::is_same_v<T, float> && kHasFma) {
    add_real<T, 6, 9, 10, 12, 14, 15, 17, 19, 20, 23, 32>(radices);
    add_complex<T, 6, 9, 10, 12, 15, 16, 20, 32>(radices);
  }
  return radices;
}

template Radices<float> make_radices();
template Radices<double> make_radices();

HOPSIZE_SIMD_END
