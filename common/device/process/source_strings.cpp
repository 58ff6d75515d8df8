#include "device/process/source_strings.hpp"

#include "device/process/instance.hpp"

namespace course::device {

std::string kept_source(const std::string& text, const std::string& name) {
  Device& device = process_device();
  std::string kept_as;
  device.enter([&] { kept_as = device.report.keep_source(name, text); });
  return kept_as == name ? text : "#line 1 \"" + kept_as + "\"\n" + text;
}

}  // namespace course::device
