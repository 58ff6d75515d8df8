// Makes the tool that the command asks for: see cli/replay/recorded_program.hpp.
#include "device/base/tool.hpp"

#include <stdexcept>

#include "model/replay.hpp"
#include "replay/trace/tracer.hpp"
#include "replay/why/tools.hpp"
#include "support/process.hpp"

course::device::Tool* course_make_tool() {
  using namespace course::replay;
  const auto text = course::support::environment_variable(course::model::replay_request);
  if (!text) throw std::runtime_error("this tool is started by `course trace` and `course why`");
  const Json request = Json::parse(*text);
  const std::string job = request.at("job");
  if (job == "trace") return make_tracer(request).release();
  return (job == "survey" ? make_surveyor(request) : make_investigator(request)).release();
}
