#include "cli/exercise/result_json.hpp"

#include <nlohmann/json.hpp>

namespace course::cli {
namespace {

nlohmann::json check_json(const CheckResult& check) {
  nlohmann::json json;
  json["id"] = check.id;
  json["name"] = check.name;
  json["status"] = to_string(check.status);
  json["passed"] = check.status == Status::passed;
  json["score"] = check.score();
  json["max_score"] = check.max_score;
  json["message"] = check.message;
  json["ran_on_gpu"] = check.ran_on_gpu;
  if (check.step > 0) json["step"] = check.step;
  if (!check.case_name.empty()) json["case"] = check.case_name;
  if (!check.machine.empty()) json["machine"] = check.machine;
  if (!check.wrong_element.empty()) json["wrong_element"] = check.wrong_element;
  return json;
}

nlohmann::json lesson_json(const ExerciseResult& result) {
  nlohmann::json json;
  json["id"] = result.id;
  json["kind"] = result.kind;
  json["title"] = result.title;
  json["passed"] = result.passed();
  json["score"] = result.score();
  json["max_score"] = result.max_score();
  json["seed"] = result.seed;
  json["simulated"] = result.simulated;
  if (!result.gpu.empty()) json["gpu"] = result.gpu;
  if (!result.gpu_skipped.empty()) json["gpu_skipped"] = result.gpu_skipped;
  if (!result.build_error.empty()) json["build_error"] = result.build_error;
  json["checks"] = nlohmann::json::array();
  for (const auto& check : result.checks) json["checks"].push_back(check_json(check));
  return json;
}

}  // namespace

nlohmann::json lessons_json(const std::vector<ExerciseResult>& results) {
  nlohmann::json json;
  json["lessons"] = nlohmann::json::array();
  for (const auto& result : results) json["lessons"].push_back(lesson_json(result));
  return json;
}

std::string json_text(const nlohmann::json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::string results_as_json(const std::vector<ExerciseResult>& results) {
  return json_text(lessons_json(results));
}

}  // namespace course::cli
