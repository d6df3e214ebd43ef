// All that we say to Metal, through the Objective-C run-time. That is found at run time, so the
// library builds with a C++ compiler alone and loads on any system.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace upsweep::detail::mtl {

using object = void*;
using number = std::uint64_t;  // NSUInteger

// As in Apple's headers. tests/metal/check_names.py compares these, and every selector.
inline constexpr number language_version_2_4 = 131076;
inline constexpr number math_mode_safe = 0;
inline constexpr number math_floating_point_functions_precise = 1;
inline constexpr number resource_storage_mode_shared = 0;
inline constexpr number hazard_tracking_mode_untracked = 1;
inline constexpr number command_buffer_status_completed = 4;
inline constexpr number command_buffer_status_error = 5;

struct size {
  number width;
  number height = 1;
  number depth = 1;
};

struct run_time {
  void (*send)();
  void* (*selector)(const char* name);
  object (*class_named)(const char* name);
  void* (*push_pool)();
  void (*pop_pool)(void* pool);
  object (*copy_all_devices)();

  // Throws `unavailable`.
  static const run_time& get();
};

// A selector, which must have a colon for each argument.
template <class... Arguments>
struct message {
  consteval message(const char* text) : name(text) {  // NOLINT(*-explicit-*)
    std::size_t colons = 0;
    for (; *text != 0; ++text) colons += *text == ':' ? 1 : 0;
    if (colons != sizeof...(Arguments)) throw "a selector has the wrong number of arguments";
  }

  const char* name;
};

// On arm64 the call works only through the method's exact type, so an `int` would not do.
template <class Result = void, class... Arguments>
Result send(object to, message<std::type_identity_t<Arguments>...> what, Arguments... arguments) {
  static_assert(((sizeof(Arguments) >= sizeof(number) || std::is_same_v<Arguments, bool>) && ...));
  const run_time& objc = run_time::get();
  return reinterpret_cast<Result (*)(object, void*, Arguments...)>(objc.send)(
      to, objc.selector(what.name), arguments...);
}

// Takes over the reference that a message named new... or copy... returns.
inline std::shared_ptr<void> owned(object made) {
  if (made == nullptr) return nullptr;
  return {made, [](object each) { send(each, "release"); }};
}

inline std::shared_ptr<void> retained(object given) { return owned(send<object>(given, "retain")); }

inline object string_of(const char* text) {
  constexpr number utf8 = 4;
  return send<object>(run_time::get().class_named("NSString"), "stringWithCString:encoding:", text,
                      utf8);
}

inline std::string text_of(object string) {
  const auto* const text = send<const char*>(string, "UTF8String");
  return text != nullptr ? text : "no reason was given";
}

inline std::string why(object error) {
  return text_of(send<object>(error, "localizedDescription"));
}

// Frees what Metal hands out unowned. The caller's thread may have no pool of its own.
class autorelease_pool {
 public:
  autorelease_pool() = default;
  autorelease_pool(const autorelease_pool&) = delete;
  autorelease_pool& operator=(const autorelease_pool&) = delete;
  ~autorelease_pool() { objc_.pop_pool(pool_); }

 private:
  const run_time& objc_ = run_time::get();
  void* pool_ = objc_.push_pool();
};

[[noreturn]] void fail(const std::string& why);

}  // namespace upsweep::detail::mtl
