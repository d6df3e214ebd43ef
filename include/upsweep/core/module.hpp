#pragma once

#include <dlfcn.h>

namespace upsweep::detail {

// Makes `dlclose` leave the module that holds `address`, and so the libraries that it needs. Their
// threads outlive our calls.
inline bool keep_loaded(const void* address) {
  Dl_info module{};
  if (dladdr(address, &module) == 0) return false;
  if (dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr) return true;
  dlerror();  // NOLINT(concurrency-mt-unsafe): it is the program itself, which is no error
  return false;
}

}  // namespace upsweep::detail
