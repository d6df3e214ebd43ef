// The exported functions. They turn exceptions into statuses.

#include <cstdio>
#include <new>

#include "translate.hpp"

namespace upsweep::detail {
namespace {

// Of fixed size, so that reporting a failure cannot fail.
thread_local std::array<char, 2048> error_message{};

upsweep_status failed(upsweep_status status, const char* why) {
  std::snprintf(error_message.data(), error_message.size(), "%s", why);
  return status;
}

template <class Body>
upsweep_status status_of(const Body& body) {
  try {
    body();
    return UPSWEEP_OK;
  } catch (const std::invalid_argument& error) {
    return failed(UPSWEEP_INVALID_ARGUMENT, error.what());
  } catch (const unavailable& error) {
    return failed(UPSWEEP_UNAVAILABLE, error.what());
  } catch (const std::bad_alloc&) {
    return failed(UPSWEEP_OUT_OF_MEMORY, "upsweep: out of memory");
  } catch (const std::exception& error) {
    return failed(UPSWEEP_BACKEND_ERROR, error.what());
  } catch (...) {
    return failed(UPSWEEP_BACKEND_ERROR, "upsweep: a driver threw an unknown exception");
  }
}

}  // namespace
}  // namespace upsweep::detail

namespace detail = upsweep::detail;

upsweep_status upsweep_run(const upsweep_call* call) {
  return detail::status_of([&] {
    if (call == nullptr) detail::refuse("run", "call is null");
    detail::translate_and_run(*call);
  });
}

const char* upsweep_error_message() { return detail::error_message.data(); }

upsweep_scanner* upsweep_scanner_create() { return new (std::nothrow) upsweep_scanner; }

void upsweep_scanner_destroy(upsweep_scanner* scanner) { delete scanner; }

upsweep_status upsweep_describe(upsweep_backend backend, const char** text) {
  return detail::status_of([&] {
    if (text == nullptr) detail::refuse("describe", "text is null");
    *text = "";
    thread_local std::string description;
    description = detail::driver_for("describe", backend).describe(nullptr);
    *text = description.c_str();
  });
}

const char* upsweep_version() { return UPSWEEP_VERSION; }
