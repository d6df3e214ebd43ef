#pragma once

#include <utility>

namespace upsweep::detail {

// Refers to a callable that outlives it.
template <class... Arguments>
class callback {
 public:
  template <class Function>
  callback(const Function& function)  // NOLINT(*-explicit-*)
      : function_(&function), call_([](const void* erased, Arguments... arguments) {
          (*static_cast<const Function*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  void operator()(Arguments... arguments) const {
    call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* function_;
  void (*call_)(const void*, Arguments...);
};

}  // namespace upsweep::detail
