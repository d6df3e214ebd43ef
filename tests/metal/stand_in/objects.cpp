#include "tests/metal/stand_in/objects.hpp"

#include <cstdio>
#include <cstdlib>
#include <set>
#include <vector>

namespace upsweep::stand_in {
namespace {

thread_local std::vector<std::vector<object*>> pools;

struct error_object final : object {
  explicit error_object(std::string given) : text(std::move(given)) {}

  number answer(message& what) override {
    if (what == "localizedDescription") return as_answer(autoreleased(new string_object(text)));
    return object::answer(what);
  }

  std::string text;
};

struct string_class final : object {
  number answer(message& what) override {
    if (what != "stringWithCString:encoding:") return object::answer(what);
    const auto* const text = what.next<const char*>();
    require(what.next() == 4, "a string is not in UTF-8");
    if (std::string_view(text).find('\xFF') != std::string_view::npos) return 0;  // no UTF-8 has it
    return as_answer(autoreleased(new string_object(text)));
  }
};

struct options_class final : object {
  number answer(message& what) override {
    return what == "alloc" ? as_answer(new_compile_options()) : object::answer(what);
  }
};

}  // namespace

controls state;

void require(bool holds, const std::string& otherwise) {
  if (holds) return;
  std::fprintf(stderr, "the stand-in for Metal: %s\n", otherwise.c_str());
  std::abort();
}

void object::retain() {
  check_alive();
  ++references_;
}

void object::release() {
  check_alive();
  if (--references_ > 0) return;
  --state.live_objects;
  let_go();
}

number object::receive(message& what) {
  check_alive();
  if (what == "retain") return retain(), as_answer(this);
  if (what == "release") return release(), 0;
  return answer(what);
}

number object::answer(message& what) {
  require(false, "an object does not know the selector " + what.name());
  return 0;
}

number string_object::answer(message& what) {
  return what == "UTF8String" ? as_answer(text.c_str()) : object::answer(what);
}

object* autoreleased(object* made) {
  require(!pools.empty(), "an object is autoreleased with no pool, and would leak");
  pools.back().push_back(made);
  return made;
}

object* error_saying(std::string text) { return autoreleased(new error_object(std::move(text))); }

extern "C" {

// Integers, pointers and structs in memory reach a variadic function as they reach any other.
number objc_msgSend(object* to, const char* selector, ...) {
  if (to == nullptr) return 0;
  const std::scoped_lock lock(guard);
  std::va_list arguments;
  va_start(arguments, selector);
  message what(selector, arguments);
  const number answer = to->receive(what);
  va_end(arguments);
  return answer;
}

const char* sel_registerName(const char* name) {
  static auto& names = *new std::set<std::string, std::less<>>;
  const std::scoped_lock lock(guard);
  const auto found = names.find(name);
  return (found != names.end() ? found : names.emplace(name).first)->c_str();
}

object* objc_getClass(const char* name) {
  const std::scoped_lock lock(guard);
  static object* const strings = new string_class;
  static object* const options = new options_class;
  if (std::string_view(name) == "NSString") return strings;
  require(std::string_view(name) == "MTLCompileOptions", std::string("there is no class ") + name);
  return options;
}

number objc_autoreleasePoolPush() {
  pools.emplace_back();
  return pools.size();
}

void objc_autoreleasePoolPop(number depth) {
  require(depth == pools.size(), "autorelease pools are popped out of turn");
  const std::scoped_lock lock(guard);
  for (object* each : pools.back()) each->release();
  pools.pop_back();
}

}  // extern "C"

}  // namespace upsweep::stand_in
