#include "bench/bench.hpp"
#include "kernels.hpp"

void course::bench::benchmark() {
  const std::uniform_real_distribution<float> values(-1, 1);
  const int n = 1 << 25;
  const Array<float> in(std::size_t{track_count} * n, values);
  const Array<float> factors(track_count, values, 2);
  const Array<float> out(n);
  measure({.title = "mix: " + std::to_string(n) + " samples",
           .bytes = (track_count + 1.0) * n * sizeof(float),
           .answer = [&] { mix(in.get(), factors.get(), out.get(), n); }});
  measure({.title = "curve: " + std::to_string(n) + " samples",
           .bytes = 2.0 * n * sizeof(float),
           .answer = [&] { curve(in.get(), factors.get(), out.get(), n); }});
  const int rows = 1 << 18;
  const int columns = 256;
  measure({.title = "column_sums: " + std::to_string(rows) + " x " + std::to_string(columns),
           .bytes = 1.0 * rows * columns * sizeof(float),
           .answer = [&] { column_sums(in.get(), out.get(), rows, columns); }});
}
