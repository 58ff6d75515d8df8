/// \file
/// A callable that is borrowed for the length of one call.
#pragma once

namespace course::device {

/// Every API function passes a lambda, and hundreds of std::function types are slow to compile.
class FunctionRef {
 public:
  template <class Lambda>
  FunctionRef(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* self) { (*static_cast<const Lambda*>(self))(); }) {}

  void operator()() const { call_(lambda_); }

 private:
  const void* lambda_;
  void (*call_)(const void*);
};

}  // namespace course::device
