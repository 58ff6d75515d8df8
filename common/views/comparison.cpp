#include "views/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "views/kernel_json.hpp"
#include "views/limiters.hpp"
#include "views/profile.hpp"
#include "views/quantities.hpp"

namespace course::views {
namespace {

using estimate::KernelProfile;

/// A kernel of each program. One of them is null if that program has no such kernel.
using KernelPair = std::array<const KernelProfile*, 2>;

// One run of a kernel on a GPU differs from the next by about this much.
constexpr double noise_share = 0.05;
constexpr double noise_seconds = 0.5e-6;

/// Kernels of the same name go together. So do the rest, if each program has only one left.
std::vector<KernelPair> pair_kernels(const ProgramPair& programs) {
  std::vector<KernelPair> pairs;
  for (const KernelProfile& kernel : programs[0].kernels) pairs.push_back({&kernel, nullptr});
  std::vector<const KernelProfile*> unpaired;
  for (const KernelProfile& kernel : programs[1].kernels) {
    const auto namesake = std::ranges::find_if(pairs, [&](const KernelPair& pair) {
      return pair[1] == nullptr && pair[0]->name == kernel.name;
    });
    if (namesake == pairs.end()) {
      unpaired.push_back(&kernel);
    } else {
      (*namesake)[1] = &kernel;
    }
  }
  const auto is_single = [](const KernelPair& pair) { return pair[1] == nullptr; };
  if (unpaired.size() == 1 && std::ranges::count_if(pairs, is_single) == 1) {
    (*std::ranges::find_if(pairs, is_single))[1] = unpaired.front();
  } else {
    for (const KernelProfile* kernel : unpaired) pairs.push_back({nullptr, kernel});
  }
  return pairs;
}

std::string side_by_side(std::string_view label, std::string_view a, std::string_view b,
                         std::string_view ratio = {}) {
  const std::string row = fmt::format("  {:21}{:>24}{:>24}{:>9}", label, a, b, ratio);
  return row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
}

std::string ratio_text(double a, double b) {
  if (a == 0 || b == 0) return {};
  return b < 0.001 * a ? "<0.001" : three_digits(b / a);
}

std::string count_text(double count) { return fmt::format("{:.0f}", count); }

/// The rows of one pair of kernels.
class PairTable {
 public:
  explicit PairTable(KernelPair pair) : pair_(pair) {}

  void always(std::string_view label, auto value_of, std::string (*show)(double)) {
    const auto [a, b] = values(value_of);
    text +=
        side_by_side(label, pair_[0] ? show(a) : "-", pair_[1] ? show(b) : "-", ratio_text(a, b));
  }

  void if_changed(std::string_view label, auto value_of, std::string (*show)(double) = count_text) {
    const auto [a, b] = values(value_of);
    if (show(a) != show(b)) always(label, value_of, show);
  }

  std::string text;

 private:
  [[nodiscard]] std::array<double, 2> values(auto value_of) const {
    const auto of = [&](const KernelProfile* k) {
      return k ? static_cast<double>(value_of(*k)) : 0;
    };
    return {of(pair_[0]), of(pair_[1])};
  }

  KernelPair pair_;
};

void add_times(PairTable& table, bool is_measured) {
  using Kernel = const KernelProfile&;
  table.always("Estimated duration", [](Kernel k) { return k.total_seconds; }, duration_text);
  if (is_measured) {
    table.always(
        "Measured duration", [](Kernel k) { return k.measured->total_seconds; }, duration_text);
  }
  table.if_changed("Launches", [](Kernel k) { return k.launches; });
}

void add_counts(PairTable& table) {
  using Counters = const sim::Counters&;
  const auto count = [&](std::string_view label, auto of) {
    table.if_changed(label, [&](const KernelProfile& k) { return of(k.profile.total); });
  };
  count("Warp instructions", [](Counters c) { return c.instructions; });
  count("Divergent branches", [](Counters c) { return c.divergent_branches; });
  count("Global requests", [](Counters c) { return global_traffic(c).requests; });
  count("Global sectors", [](Counters c) { return global_traffic(c).sectors; });
  count("Global atomics", [](Counters c) { return c.global_atomics.threads; });
  count("Shared wavefronts", [](Counters c) { return shared_traffic(c).wavefronts; });
  count("Bank conflicts", [](Counters c) { return shared_traffic(c).conflicts; });
  count("Shared atomics", [](Counters c) { return c.shared_atomics.threads; });
  count("Local bytes", [](Counters c) { return local_traffic(c).bytes; });
  count("Barriers", [](Counters c) { return c.barriers; });
  count("Shuffles", [](Counters c) { return c.shuffles; });
}

void add_longest_launch(PairTable& table) {
  using Estimate = const estimate::Estimate&;
  const auto fact = [&](std::string_view label, std::string (*show)(double), auto of) {
    table.if_changed(label, [&](const KernelProfile& k) { return of(k.estimate); }, show);
  };
  fact("Blocks", count_text, [](Estimate e) { return e.grid.count(); });
  fact("Threads per block", count_text, [](Estimate e) { return e.block.count(); });
  fact("Bytes through DRAM", bytes_text, [](Estimate e) { return e.bytes.cold_dram; });
  fact("Bytes through L2", bytes_text, [](Estimate e) { return e.bytes.l2; });
  fact("FLOPs", count_text, [](Estimate e) { return e.roofline.flops; });
  fact("Achieved occupancy", percent_text, [](Estimate e) { return e.occupancy.achieved; });
  fact("Registers per thread", count_text, [](Estimate e) { return e.occupancy.registers; });
  fact("Shared per block", bytes_text, [](Estimate e) { return e.occupancy.shared_bytes; });
}

std::string describe_pair(KernelPair pair, bool is_measured) {
  const auto& [a, b] = pair;
  const std::string heading = a == nullptr         ? b->name + ", only in B"
                              : b == nullptr       ? a->name + ", only in A"
                              : a->name == b->name ? a->name
                                                   : a->name + " against " + b->name;
  const auto limiter = [](const KernelProfile* k) {
    return k ? title_of(k->estimate.limiter) : "-";
  };
  PairTable table(pair);
  add_times(table, is_measured);
  // The counts of a sample say nothing about the whole grid.
  const auto is_sampled = [](const KernelProfile* k) {
    return k && k->estimate.sampled_blocks > 0;
  };
  if (std::ranges::none_of(pair, is_sampled)) add_counts(table);
  if (std::ranges::any_of(pair, [](const KernelProfile* k) { return k && k->launches > 1; })) {
    table.text += "  In the longest launch:\n";
  }
  table.text += side_by_side("Limiter", limiter(a), limiter(b));
  add_longest_launch(table);
  return '\n' + support::wrap("Kernel " + heading) + table.text;
}

std::string conclusion(const ProgramPair& programs, const Ranking& ranking) {
  const KernelProfile& any = programs[0].kernels.front();
  const auto seconds = [&](const ProfiledProgram& program) {
    return duration_text(ranking.is_measured ? *program.measured_seconds()
                                             : program.estimated_seconds());
  };
  const ProfiledProgram& leader = programs[ranking.leader];
  const std::string times =
      fmt::format("{} against {}, {}", seconds(leader), seconds(programs[1 - ranking.leader]),
                  ranking.is_measured ? "measured on the " + any.measured->gpu
                                      : "estimated for the " + any.estimate.gpu);
  std::string text =
      ranking.is_too_close()
          ? fmt::format("Too close to call: {}. It takes a lead of more than {} to tell.", times,
                        percent_text(ranking.margin))
          : fmt::format("{} is faster, {} times as fast: {}.", leader.file,
                        three_digits(ranking.speedup), times);
  if (!ranking.is_measured && !any.estimate.is_measured) {
    text += "\nThat is from published figures, and has not been checked on that GPU.";
  }
  for (const ProfiledProgram& program : programs) {
    if (program.is_sampled()) {
      text += fmt::format(
          "\n{} is too large to simulate, so its figures are from a sample of blocks. They leave "
          "out any kernel that runs after it first reads a result.",
          program.file);
    }
    const auto is_short = [](const auto& k) {
      return k.estimate.limiter == estimate::Limiter::launch;
    };
    if (std::ranges::all_of(program.kernels, is_short)) {
      text += fmt::format("\nMost of the time of {} is launch overhead. Try a larger input.",
                          program.file);
    }
  }
  return text;
}

}  // namespace

bool ProfiledProgram::is_sampled() const {
  return std::ranges::any_of(kernels, [](const auto& k) { return k.estimate.sampled_blocks > 0; });
}

double ProfiledProgram::estimated_seconds() const {
  double seconds = 0;
  for (const KernelProfile& kernel : kernels) seconds += kernel.total_seconds;
  return seconds;
}

std::optional<double> ProfiledProgram::measured_seconds() const {
  double seconds = 0;
  for (const KernelProfile& kernel : kernels) {
    if (!kernel.measured) return std::nullopt;
    seconds += kernel.measured->total_seconds;
  }
  return seconds;
}

Ranking rank(const ProgramPair& programs) {
  const auto& [a, b] = programs;
  Ranking ranking{.is_measured = a.measured_seconds() && b.measured_seconds()};
  const std::array seconds = ranking.is_measured
                                 ? std::array{*a.measured_seconds(), *b.measured_seconds()}
                                 : std::array{a.estimated_seconds(), b.estimated_seconds()};
  ranking.leader = seconds[1] < seconds[0] ? 1 : 0;
  ranking.speedup = seconds[1 - ranking.leader] / seconds[ranking.leader];
  if (ranking.is_measured) {
    ranking.margin = std::max(noise_share, noise_seconds / seconds[ranking.leader]);
    return ranking;
  }
  for (const ProfiledProgram& program : programs) {
    for (const KernelProfile& kernel : program.kernels) {
      ranking.margin = std::max(ranking.margin, kernel.estimate.usual_error);
    }
  }
  return ranking;
}

std::string describe_comparison(const ProgramPair& programs) {
  const Ranking ranking = rank(programs);
  std::string text = fmt::format("A is {}\nB is {}\n", programs[0].file, programs[1].file) +
                     side_by_side("Only what differs", "A", "B", "B / A");
  ProgramPair shown = programs;
  for (ProfiledProgram& program : shown) program.kernels = with_distinct_names(program.kernels);
  for (const KernelPair& pair : pair_kernels(shown)) {
    text += describe_pair(pair, ranking.is_measured);
  }
  return text + '\n' + support::wrap(conclusion(programs, ranking));
}

std::string comparison_json(const ProgramPair& programs) {
  using nlohmann::json;
  const Ranking ranking = rank(programs);
  json document{{"format", 1},
                {"faster", ranking.is_too_close() ? json() : json(programs[ranking.leader].file)},
                {"speedup", ranking.speedup},
                {"margin", ranking.margin},
                {"basis", ranking.is_measured ? "measurement" : "estimate"}};
  for (const ProfiledProgram& program : programs) {
    const auto measured = program.measured_seconds();
    document["programs"].push_back({{"file", program.file},
                                    {"sampled", program.is_sampled()},
                                    {"estimated_seconds", program.estimated_seconds()},
                                    {"measured_seconds", measured ? json(*measured) : json()},
                                    {"kernels", kernels_json(program.kernels)}});
  }
  return document.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace course::views
