#include "device/base/settings.hpp"

#include "device/base/tool.hpp"
#include "model/environment.hpp"
#include "support/process.hpp"

#include <unistd.h>

#include <charconv>
#include <chrono>
#include <stdexcept>

namespace course::device {
namespace {

namespace env = model::env;
using support::environment_variable;

[[noreturn]] void reject_setting(const char* name, const std::string& wanted) {
  throw std::invalid_argument(std::string(name) + "=" + environment_variable(name).value_or("") +
                              " is not " + wanted + ".");
}

/// Reads a number from the front of `text`, and leaves the rest there.
template <class Number>
bool take_number(std::string& text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.erase(0, end - text.data());
  return error == std::errc{};
}

template <class Number>
void read_number(const char* name, Number& number, Number most) {
  auto text = environment_variable(name);
  if (text && !(take_number(*text, number) && text->empty() && number >= 0 && number <= most)) {
    reject_setting(name, "a number from 0 to " + std::to_string(std::uint64_t(most)));
  }
}

bool is_switched_on(const char* name) { return environment_variable(name).value_or("0") != "0"; }

int driver_version_setting() {
  auto text = environment_variable(env::driver);
  if (!text) return COURSE_TOOLKIT_VERSION;
  const auto version = binary::parse_cuda_version(*text);
  if (!version) reject_setting(env::driver, "a CUDA version such as 12.4");
  return *version;
}

std::size_t memory_setting() {
  auto text = environment_variable(env::memory);
  if (!text) return 0;
  std::size_t bytes = 0;
  const bool is_number = take_number(*text, bytes);
  const int shift = *text == "K" ? 10 : *text == "M" ? 20 : *text == "G" ? 30 : 0;
  if (!is_number || bytes == 0 || (shift == 0 && !text->empty()) || bytes >> (40 - shift) != 0) {
    reject_setting(env::memory, "a size below 1024G, such as 512M");
  }
  return bytes << shift;
}

// In a folder, the names of the reports sort as their processes first used CUDA.
std::string report_file_setting() {
  const std::string path = environment_variable(env::report).value_or("");
  if (!path.ends_with('/')) return path;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return path + std::to_string(now) + '-' + std::to_string(getpid()) + ".json";
}

bool gpu_is_hidden() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && *visible != '0' && *visible != 'G';  // "0,1" or "GPU-..."
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  const auto gpu = environment_variable(env::gpu);
  settings.has_gpu = gpu != "none" && !gpu_is_hidden();
  if (gpu && gpu != "none") settings.gpu = binary::find_gpu(*gpu);
  if (settings.gpu == nullptr) {
    reject_setting(env::gpu, "a simulated GPU. Choose from " + binary::gpu_choices() + " or none");
  }
  settings.driver_version = driver_version_setting();
  settings.driver = binary::Driver::from_environment();
  settings.driver.newest_ptx = binary::newest_ptx_of_driver(settings.driver_version);
  settings.memory_override = memory_setting();
  settings.report_file = report_file_setting();
  read_number(env::seed, settings.seed, UINT64_MAX);
  settings.counts_host_time = !support::environment_variable(env::seed);
  read_number(env::cores, settings.cores, 1024U);
  read_number(env::time_limit, settings.time_limit, 1e9);
  settings.time_allowed = settings.time_limit;
  read_number(env::time_allowed, settings.time_allowed, 1e9);
  settings.replays = environment_variable(env::replay) != "0";
  settings.print_profile = is_switched_on(env::profile);
  settings.quiet = is_switched_on(env::quiet);
  settings.show_images = is_switched_on(env::show_images);
  settings.launch_blocking = is_switched_on("CUDA_LAUNCH_BLOCKING");
  if (const auto library = environment_variable(env::tool)) {
    unsetenv(env::tool);
    settings.tool = &load_tool(*library);
    settings.replays = false;  // A tool is to see every launch.
  }
  return settings;
}

}  // namespace course::device
