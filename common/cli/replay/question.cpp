#include "cli/replay/question.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "ptx/module.hpp"
#include "support/text.hpp"

namespace course::cli {
using nlohmann::json;
namespace {

constexpr std::string_view component_names = "xyzw";

const json* last_message(const RecordedRun& run, const char* key) {
  for (const json& message : std::views::reverse(run.messages)) {
    if (message.contains(key)) return &message[key];
  }
  return nullptr;
}

void require_inside(const Element& element, std::uint64_t length) {
  if (element.index < length) return;
  throw std::runtime_error(fmt::format("there is no {}[{}]: {} has {}", element.array,
                                       element.index, element.array,
                                       support::counted(length, "element")));
}

}  // namespace

Element Element::parse(const std::string& text) {
  std::string rest = support::replace_all(text, " ", "");
  if (rest.starts_with('*')) rest.erase(0, 1);
  const std::size_t bracket = rest.find('[');
  Element element{rest.substr(0, bracket)};
  bool is_valid = !element.array.empty();
  if (bracket != std::string::npos) {
    const char* const end = rest.data() + rest.size();
    const auto [stop, error] = std::from_chars(rest.data() + bracket + 1, end, element.index);
    const std::string_view tail(stop, end);
    if (tail.size() == 3 && tail.starts_with("].") &&
        component_names.find(tail[2]) != std::string::npos)
      element.component = component_names.find(tail[2]);
    is_valid = is_valid && error == std::errc{} && (tail == "]" || element.component);
  }
  if (is_valid) return element;
  throw std::runtime_error(fmt::format(
      "`{}` is no element. Give an array and one index from 0 on, in quotes: 'out[37]'", text));
}

json question_by_name(const Element& element, const RecordedRun& survey) {
  const json* const found = last_message(survey, "found");
  if (found == nullptr) {
    const json* const known = last_message(survey, "names");
    std::vector<std::string> names =
        known != nullptr ? known->get<std::vector<std::string>>() : std::vector<std::string>{};
    // The simulator's own buffers, such as a texture object, have descriptions in place of names.
    std::erase_if(names, [](const std::string& name) {
      return name.empty() || support::contains(name, " ");
    });
    throw std::runtime_error(
        names.empty()
            ? "no kernel has run with an array in global memory"
            : fmt::format("no kernel has had an array called {} in global memory. There {} {}",
                          element.array, names.size() == 1 ? "is" : "are", support::listed(names)));
  }
  json question = *found;
  const std::uint64_t components = question["components"];
  const std::size_t size = ptx::size_of(*ptx::parse_type(question["type"].get<std::string>()));
  require_inside(element, question["bytes"].get<std::uint64_t>() / size / components);
  if (components > 1 ? element.component.value_or(components) >= components
                     : element.component.has_value()) {
    throw std::runtime_error(
        components > 1
            ? fmt::format("an element of {0} has {1} components. Name one, as in '{0}[{2}].x'",
                          element.array, components, element.index)
            : fmt::format("the elements of {} have no components", element.array));
  }
  question.update({{"name", element.array},
                   {"index", element.index * components + element.component.value_or(0)}});
  return question;
}

std::optional<grading::WrongOutput> wrong_output_of(const RecordedRun& survey) {
  const auto record = std::ranges::find(survey.records, grading::protocol::Kind::wrong_output,
                                        &grading::protocol::Record::kind);
  if (record == survey.records.end()) return std::nullopt;
  return grading::WrongOutput::decode(record->text);
}

std::optional<json> question_by_copy(const Element& element, const grading::WrongOutput& output,
                                     const RecordedRun& survey) {
  require_inside(element, output.count);
  const std::size_t size = ptx::size_of(*ptx::parse_type(output.type));
  const std::uint64_t address = output.address + element.index * size;
  for (const json& message : std::views::reverse(survey.messages)) {
    if (!message.contains("copy")) continue;
    json copy = message["copy"];
    const std::uint64_t width = copy["width"], distance = address - copy["to"].get<std::uint64_t>();
    const std::uint64_t pitch = std::max<std::uint64_t>({copy["to_pitch"], width, 1});
    const std::uint64_t row = distance / pitch, column = distance % pitch;
    if (row >= copy["height"] || column + size > width) continue;
    const std::uint64_t offset =
        copy["from"].get<std::uint64_t>() + row * copy["from_pitch"].get<std::uint64_t>() + column;
    // The buffer may hold only a part of the output, so element 0 may lie before its start.
    const auto start = static_cast<std::int64_t>(offset - element.index * size);
    copy.update({{"name", output.name},
                 {"type", output.type},
                 {"components", 1},
                 {"has_own_type", true},
                 {"start", start},
                 {"bytes", output.count * size},
                 {"index", element.index}});
    return copy;
  }
  return std::nullopt;
}

}  // namespace course::cli
