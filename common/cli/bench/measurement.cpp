#include "cli/bench/measurement.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace course::cli::bench {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (place - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

nlohmann::json timing_json(const std::optional<Timing>& timing) {
  if (!timing) return nullptr;
  return {{"median_ms", timing->median_ms}, {"spread", timing->spread}, {"calls", timing->calls}};
}

nlohmann::json case_json(const Measurement& measured) {
  nlohmann::json json{{"title", measured.title},
                      {"bytes", measured.bytes},
                      {"flops", measured.flops},
                      {"time", timing_json(measured.answer)},
                      {"library", measured.library_name},
                      {"library_time", timing_json(measured.library)},
                      {"library_skipped", measured.library_skipped},
                      {"share_of_library", nullptr},
                      {"goal", measured.goal},
                      {"counts", nlohmann::json::object()},
                      {"wrong", measured.wrong}};
  if (const auto share = measured.share_of_library()) json["share_of_library"] = *share;
  for (const auto& [name, count] : measured.counts) json["counts"][name] = count;
  return json;
}

nlohmann::json estimate_json(const Measurement& estimated) {
  const auto time = [](const std::optional<Timing>& timing) {
    return timing ? nlohmann::json(timing->median_ms) : nlohmann::json();
  };
  return {{"title", estimated.title},
          {"bytes", estimated.bytes},
          {"flops", estimated.flops},
          {"estimated_ms", time(estimated.answer)},
          {"library_ms", time(estimated.library)},
          {"wrong", estimated.wrong}};
}

}  // namespace

std::optional<Timing> summarize(std::vector<double> times_ms) {
  if (times_ms.empty()) return std::nullopt;
  std::ranges::sort(times_ms);
  const double median = quantile(times_ms, 0.5);
  const double range = quantile(times_ms, 0.75) - quantile(times_ms, 0.25);
  return Timing{median, median > 0 ? range / median : 0, times_ms.size()};
}

std::optional<double> Measurement::share_of_library() const {
  if (!answer || !library || !wrong.empty() || answer->median_ms <= 0) return std::nullopt;
  return library->median_ms / answer->median_ms;
}

std::optional<std::vector<Measurement>> parse_measurements(std::string_view text) {
  if (!text.ends_with("end\t\n")) return std::nullopt;
  std::vector<Measurement> cases;
  std::vector<double> answer_ms;
  std::vector<double> library_ms;
  for (const std::string& line : support::lines_of(text)) {
    const std::string key = line.substr(0, line.find('\t'));
    const std::string value = line.substr(std::min(line.size(), key.size() + 1));
    if ((key == "case" || key == "end") && !cases.empty()) {
      cases.back().answer = summarize(std::exchange(answer_ms, {}));
      cases.back().library = summarize(std::exchange(library_ms, {}));
    }
    if (key == "case") cases.push_back({.title = value});
    if (cases.empty()) continue;
    Measurement& current = cases.back();
    if (key == "bytes") current.bytes = std::stod(value);
    if (key == "flops") current.flops = std::stod(value);
    if (key == "goal") current.goal = std::stod(value);
    if (key == "library_name") current.library_name = value;
    if (key == "pytorch") current.pytorch.push_back(value);
    if (key == "library_skipped") current.library_skipped = support::printable(value);
    if (key == "wrong") current.wrong = support::printable(value);
    if (key == "answer") answer_ms.push_back(std::stod(value));
    if (key == "library") library_ms.push_back(std::stod(value));
    if (key == "count") {
      const std::size_t tab = value.find('\t');
      current.counts.emplace_back(value.substr(0, tab), std::stoull(value.substr(tab + 1)));
    }
  }
  return cases;
}

std::string to_json(const std::vector<LessonBench>& lessons) {
  auto all = nlohmann::json::array();
  for (const LessonBench& lesson : lessons) {
    auto answers = nlohmann::json::array();
    for (const Contestant& contestant : lesson.contestants) {
      auto cases = nlohmann::json::array();
      for (const Measurement& measured : contestant.cases) cases.push_back(case_json(measured));
      auto estimates = nlohmann::json::array();
      for (const Measurement& one : contestant.estimates) estimates.push_back(estimate_json(one));
      answers.push_back({{"name", contestant.name},
                         {"misses", contestant.misses},
                         {"error", support::printable(contestant.error)},
                         {"cases", cases},
                         {"estimates", estimates}});
    }
    all.push_back({{"id", lesson.id},
                   {"device", lesson.device},
                   {"simulated", !lesson.on_gpu},
                   {"answers", answers}});
  }
  return nlohmann::json{{"lessons", all}}.dump(2) + '\n';
}

}  // namespace course::cli::bench
