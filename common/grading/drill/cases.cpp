#include "grading/drill/cases.hpp"

#include "grading/large.hpp"

namespace course::grading::drill {

// In each list the first is small and plain, so that the first failure is easy to follow.

Cases awkward_lengths(int least) {
  Cases cases;
  for (const int n : {8, 0, 1, 2, 3, 31, 33, 256, 257, 1023, 4096, 4101, 32'770, 100'003}) {
    if (n >= least) cases.push_back({n});
  }
  return cases;
}

Cases large_lengths() {
  Cases cases;
  for (const int n : large_sizes) cases.insert(cases.begin(), {n});
  return cases;
}

Cases awkward_shapes() {
  return {{4, 8},    {1, 1},    {1, 70},   {67, 1},   {3, 5},    {32, 32},  {33, 31},
          {64, 128}, {31, 257}, {130, 66}, {5, 1030}, {1100, 6}, {203, 301}};
}

Cases with(Cases cases, const std::vector<int>& values) {
  for (std::size_t i = 0; i < cases.size(); ++i) cases[i].push_back(values[i % values.size()]);
  return cases;
}

Cases joined(Cases first, const Cases& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace course::grading::drill
