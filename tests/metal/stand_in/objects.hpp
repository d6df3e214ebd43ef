// The stand-in's Objective-C: objects, messages and autorelease pools.
#pragma once

#include <cstdarg>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "tests/metal/stand_in/controls.hpp"

namespace upsweep::stand_in {

using number = std::uint64_t;

inline std::recursive_mutex guard;

void require(bool holds, const std::string& otherwise);

class object;

class message {
 public:
  message(const char* selector, std::va_list& arguments) : name_(selector), arguments_(arguments) {}

  bool operator==(std::string_view selector) const { return name_ == selector; }
  [[nodiscard]] std::string name() const { return std::string(name_); }

  template <class T = number>
  T next() {
    return va_arg(arguments_, T);
  }

  template <class Class>
  Class& next_object();

 private:
  std::string_view name_;
  std::va_list& arguments_;
};

// An object's own memory is never freed, so that a use after its release is always noticed.
class object {
 public:
  object() { ++state.live_objects; }
  object(const object&) = delete;
  object& operator=(const object&) = delete;
  virtual ~object() = default;

  number receive(message& what);
  void check_alive() const { require(references_ > 0, "an object is used after its release"); }
  void retain();
  void release();

  virtual number answer(message& what);  // of those that it does not know
  virtual void let_go() {}

 private:
  std::int64_t references_ = 1;
};

template <class Class>
Class& message::next_object() {
  auto* const found = dynamic_cast<Class*>(next<object*>());
  require(found != nullptr, name() + " is given nil, or an object of another class");
  found->check_alive();
  return *found;
}

inline number as_answer(const void* address) { return reinterpret_cast<number>(address); }

// A reference that lasts as long as the result.
template <class Class>
std::shared_ptr<Class> hold(Class& held) {
  held.retain();
  return {&held, [](object* each) { each->release(); }};
}

object* autoreleased(object* made);

struct string_object final : object {
  explicit string_object(std::string given) : text(std::move(given)) {}
  number answer(message& what) override;
  void let_go() override { std::string().swap(text); }

  std::string text;
};

// An autoreleased NSError.
object* error_saying(std::string text);

// What answers `alloc`.
object* new_compile_options();

}  // namespace upsweep::stand_in
