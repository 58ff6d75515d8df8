#include "device/base/failure.hpp"

namespace course::device {

void fail(Error code, std::string why, std::string cure) {
  throw Failure{code, std::move(why), std::move(cure)};
}

void fail(Cause cause, std::string why, std::string cure, sim::Location related) {
  throw Failure{.code = Error::invalid_value,
                .why = std::move(why),
                .cure = std::move(cure),
                .related = {std::move(related)},
                .cause = cause};
}

void fail_as_after_effect(Error code, std::string why, std::string cure) {
  throw Failure{code, std::move(why), std::move(cure), {}, true};
}

void fail_for_null_argument() {
  throw Failure{.code = Error::invalid_value,
                .why = "A pointer argument is null.",
                .is_never_expected = true};
}

void require(bool condition, const char* why, Error code) {
  if (!condition) fail(code, why);
}

void unsupported(const std::string& what) { throw sim::Unsupported(what); }

}  // namespace course::device
