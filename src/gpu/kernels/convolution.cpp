#include "gpu/kernels/convolution.hpp"

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

std::vector<Complex> factors_of(Group& group, Int column, const Chirp& chirp) {
  const int columns = group.shape.columns();
  return look_up(group, column, columns, detail::ceil_div(chirp.count, columns),
                 [&](int entry, int row) {
                   const int place = entry + row * columns;
                   return place < chirp.count ? chirp.factor(place) : 0;
                 });
}

}  // namespace

void start_convolution(Group& group, Int slot, Int column, std::vector<Complex> values,
                       const Chirp& chirp) {
  std::vector<Complex> factors = factors_of(group, column, chirp);
  factors.resize(group.shape.column_height());
  values.resize(factors.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = values[row] * factors[row];
  }
  values = dft(values);
  for (int row = 0; row < std::ssize(values); ++row) {
    group.store(slot, column + row * group.shape.columns(), values[row]);
  }
}

void end_convolution(Group& group, const SlotFilter& is_wanted, const Chirp& chirp,
                     const std::function<void(Int, Int, const Complex&)>& sink) {
  const int columns = group.shape.columns();
  for_each_item(group.builder, group.shape.frames * columns, [&](Int item) {
    const Int slot = item / columns;
    const Int column = (item % columns).named("column");
    group.builder.when(is_wanted(slot), [&] {
      std::vector<Complex> values(group.shape.column_height());
      for (int row = 0; row < std::ssize(values); ++row) {
        values[row] = group.load(slot, column + row * columns);
      }
      values = inverse_dft(values);
      const std::vector<Complex> factors = factors_of(group, column, chirp);
      for (int row = 0; row < std::ssize(factors); ++row) {
        const int room = chirp.count - row * columns;
        group.builder.when(room >= columns ? Bool(true) : column < room,
                           [&] { sink(slot, column + row * columns, values[row] * factors[row]); });
      }
    });
  });
}

}  // namespace hopsize::gpu
