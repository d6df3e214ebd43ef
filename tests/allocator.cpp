#include "tests/allocator.hpp"

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

using namespace allocator;

// When oneTBB allocates depends on timing, and once it has failed, calls take one thread and no
// memory. A fetched oneTBB is part of our own library, and is known by its namespace.
bool is_in_the_pool(const void* code) {
  Dl_info found{};
  if (dladdr(code, &found) == 0) return false;
  return std::strstr(found.dli_fname, "libtbb") != nullptr ||
         (found.dli_sname != nullptr && std::strstr(found.dli_sname, "upsweep_tbb") != nullptr);
}

[[gnu::noinline]] void* counted(std::size_t bytes, std::size_t alignment,
                                const void* caller = nullptr) {
  allocated += bytes;
  void* memory = bytes >= fail_from || (--allocations_left < 0 && !is_in_the_pool(caller))
                     ? nullptr
                     : std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void release(void* memory) { std::free(memory); }

}  // namespace

void* operator new(std::size_t bytes) {
  return counted(bytes, alignof(std::max_align_t), __builtin_return_address(0));
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<std::size_t>(alignment));
}
void* operator new[](std::size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}
void operator delete[](void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
