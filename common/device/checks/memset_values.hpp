/// \file
/// Notes a memset whose value is not what lands in memory: it sets bytes, and not ints or floats.
#pragma once

#include "device/base/report.hpp"
#include "device/host/call_site.hpp"
#include "device/work/task.hpp"

#include <map>

namespace course::device {

class MemsetValues {
 public:
  explicit MemsetValues(Report& report) : report_(report) {}

  /// For every task that the program queues or captures, during that call.
  void submitted(const Task& task, const CallSite& site);

 private:
  /// A memset whose value is right for an array of bytes, and for no other.
  struct Doubt {
    int value = 0;
    std::size_t bytes = 0;
    CallSite site;
  };

  void check_value(const FillTask& fill, const CallSite& site);
  void learn_types_from(const KernelTask& launch);
  void judge(const Doubt& doubt, std::string_view element_type);

  Report& report_;
  /// By their addresses. They wait for a kernel's parameter to tell what the elements are.
  std::map<sim::Address, Doubt> doubts_;
};

}  // namespace course::device
