#include "device/metal/api.hpp"

#include <dlfcn.h>

#include "upsweep/core/errors.hpp"

namespace upsweep::detail::mtl {
namespace {

template <class Function>
void find(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  if (function == nullptr) throw unavailable("upsweep::metal: Metal is part of macOS");
}

}  // namespace

const run_time& run_time::get() {
  static const run_time found = [] {
    // It brings Foundation and the run-time. Without it, the first look below fails.
    dlopen("/System/Library/Frameworks/Metal.framework/Metal", RTLD_LAZY | RTLD_GLOBAL);
    run_time all{};
    find(all.copy_all_devices, "MTLCopyAllDevices");
    find(all.send, "objc_msgSend");
    find(all.selector, "sel_registerName");
    find(all.class_named, "objc_getClass");
    find(all.push_pool, "objc_autoreleasePoolPush");
    find(all.pop_pool, "objc_autoreleasePoolPop");
    return all;
  }();
  return found;
}

void fail(const std::string& why) { throw backend_error("upsweep::metal: " + why); }

}  // namespace upsweep::detail::mtl
