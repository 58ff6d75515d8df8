#include "support/nvcc.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace course::support {

// nvcc includes <cmath> in every .cu file and parses it anew for each architecture. Much of that is
// libstdc++'s Bessel functions and their like, which defining their include guard leaves out.
Outcome with_quick_nvcc(const std::map<std::string, std::string>& files,
                        const std::function<Outcome(const Environment&)>& build) {
  // After `using namespace std`, their names, such as beta, can clash with the file's own.
  const bool sees_their_names = std::ranges::any_of(
      files, [](const auto& file) { return contains(file.second, "namespace std"); });
  if (!sees_their_names) {
    Outcome quick = build({{"NVCC_PREPEND_FLAGS", "-D_GLIBCXX_BITS_SPECFUN_H"}});
    // They also bring in std::min, std::numeric_limits and more, on which a file may lean.
    const bool may_miss_them =
        quick.ending == Ending::exited && !quick.ok() && contains(quick.out + quick.err, "std");
    if (!may_miss_them) return quick;
  }
  return build({{"NVCC_PREPEND_FLAGS", std::nullopt}});
}

}  // namespace course::support
