#include "device/execution/exceptions.hpp"

#include <fmt/format.h>

namespace course::device {

void without_exceptions(KernelRunner& kernels, Report& report, FunctionRef body) {
  try {
    body();
  } catch (const sim::Unsupported& unsupported) {
    kernels.publish_findings();
    report.end_unsupported(unsupported.what());
  } catch (const std::bad_alloc&) {
    report.end_unsupported("a program that needs more memory than this computer has");
  } catch (const std::exception& error) {
    report.end_unsupported(fmt::format("this program ({})", error.what()));
  }
}

}  // namespace course::device
