#include "debugger/dap/editor_view.hpp"

#include <algorithm>

#include "debugger/error.hpp"

namespace course::debugger {
namespace {

/// An `evaluate` query with no expression stands for the built-in variables.
constexpr const char* built_in_names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};

}  // namespace

Json EditorView::replace_group(const std::string& group, const Json& wanted,
                               const std::function<const Breakpoint&(const Json&)>& add) {
  for (const int number : std::exchange(groups_[group], {})) session_.breakpoints.erase(number);
  Json results = Json::array();
  for (const Json& each : wanted) {
    try {
      const Breakpoint& added = add(each);
      groups_[group].push_back(added.number);
      results.push_back({{"id", added.number}, {"verified", true}});
      if (!added.spots.empty()) results.back()["line"] = added.spots[0]->line;
    } catch (const Error& error) {
      results.push_back({{"verified", false}, {"message", error.what()}});
    }
  }
  session_.send_traps();
  return {{"breakpoints", results}};
}

Json EditorView::set_breakpoints(const Json& arguments) {
  const std::string path = arguments.at("source").value("path", "");
  return replace_group("file " + path, arguments.value("breakpoints", Json::array()),
                       [&](const Json& each) -> auto& {
                         return session_.add_breakpoint({"", path, each.at("line")},
                                                        each.value("condition", ""), false);
                       });
}

Json EditorView::set_function_breakpoints(const Json& arguments) {
  return replace_group("functions", arguments.at("breakpoints"), [&](const Json& each) -> auto& {
    return session_.add_breakpoint({each.at("name")}, each.value("condition", ""), false);
  });
}

Json EditorView::data_breakpoint_info(const Json& arguments) {
  std::string expression = arguments.at("name");
  if (arguments.value("variablesReference", 0) != 0) {
    const auto values = values_in(referenced(arguments));
    const auto found = std::ranges::find(values, expression, &NamedValue::name);
    if (found != values.end()) expression = found->expression;
  }
  return {{"dataId", expression},
          {"description", expression},
          {"accessTypes", {"write", "read", "readWrite"}}};
}

Json EditorView::set_data_breakpoints(const Json& arguments) {
  return replace_group("data", arguments.at("breakpoints"), [&](const Json& each) -> auto& {
    using enum Breakpoint::Kind;
    const std::string type = each.value("accessType", "write");
    return session_.add_watchpoint(each.at("dataId"), type == "write"  ? write
                                                      : type == "read" ? read
                                                                       : access);
  });
}

Json EditorView::threads(const Json& /*arguments*/) {
  std::string name = "GPU";
  if (const Stop* stop = session_.stop()) {
    const auto& [kernel, block, thread, warp, lane] = stop->focus;
    name = fmt::format("block ({},{},{}), thread ({},{},{})", block.x, block.y, block.z, thread.x,
                       thread.y, thread.z);
  }
  return {{"threads", Json::array({{{"id", focus_thread}, {"name", name}}})}};
}

Json EditorView::stack_trace(const Json& arguments) {
  std::vector<Frame> frames;
  if (session_.stop() != nullptr) frames = session_.ask({Query::Kind::frames}).frames;
  const std::size_t first = arguments.value("startFrame", 0U),
                    levels = arguments.value("levels", 0U);
  Json shown = Json::array();
  for (std::size_t level = first; level < frames.size() && (levels == 0 || level < first + levels);
       ++level) {
    const Frame& frame = frames[level];
    shown.push_back({{"id", level + 1},
                     {"name", frame.function + frame.shape},
                     {"line", frame.location.line},
                     {"column", frame.location.line != 0 ? 1 : 0}});
    if (frame.location.line == 0) continue;
    shown.back()["source"] = {
        {"name", file_name(frame.location.file)},
        {"path",
         std::filesystem::absolute(session_.sources.with_real_paths(frame.location.file)).string()},
        {"presentationHint", frame.is_system ? "deemphasize" : "normal"}};
  }
  return {{"stackFrames", shown}, {"totalFrames", frames.size()}};
}

int EditorView::level_in(const Json& arguments) const {
  return arguments.value("frameId", session_.frame + 1) - 1;
}

int EditorView::reference_to(Query query, int level) {
  query.frame = level;
  references_.push_back(std::move(query));
  return static_cast<int>(references_.size());
}

int EditorView::reference_to(const NamedValue& value, int level) {
  return value.has_children ? reference_to(Query{Query::Kind::children, value.expression}, level)
                            : 0;
}

const Query& EditorView::referenced(const Json& arguments) const {
  const std::size_t number = arguments.at("variablesReference");
  if (number - 1 >= references_.size()) throw Error("These variables are from an earlier stop.");
  return references_[number - 1];
}

Json EditorView::scopes(const Json& arguments) {
  const auto scope = [&](const char* name, Query::Kind kind) {
    return Json{{"name", name},
                {"variablesReference", reference_to(Query{kind}, level_in(arguments))},
                {"expensive", false}};
  };
  return {{"scopes", Json::array({scope("Locals", Query::Kind::locals),
                                  scope("Arguments", Query::Kind::arguments),
                                  scope("Built-in", Query::Kind::evaluate)})}};
}

std::vector<NamedValue> EditorView::values_in(const Query& query) {
  if (query.kind != Query::Kind::evaluate) return session_.ask(query, query.frame).values;
  std::vector<NamedValue> values;
  for (const char* name : built_in_names)
    values.push_back(session_.ask({query.kind, name}, query.frame).values.at(0));
  return values;
}

Json EditorView::variables(const Json& arguments) {
  const int level = referenced(arguments).frame;
  Json shown = Json::array();
  for (const NamedValue& each : values_in(referenced(arguments))) {
    shown.push_back({{"name", each.name},
                     {"value", each.value},
                     {"type", each.type},
                     {"evaluateName", each.expression},
                     {"variablesReference", reference_to(each, level)}});
  }
  return {{"variables", shown}};
}

Json EditorView::evaluate(const Json& arguments) {
  const int level = level_in(arguments);
  const NamedValue value =
      session_.ask({Query::Kind::evaluate, arguments.at("expression")}, level).values.at(0);
  return {{"result", value.value},
          {"type", value.type},
          {"variablesReference", reference_to(value, level)}};
}

}  // namespace course::debugger
