#include "tests/metal/stand_in/resources.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace upsweep::stand_in {
namespace {

constexpr number apple_page = 16384;
constexpr number longest_buffer = number{10} << 30;

struct compile_options final : object {
  number answer(message& what) override {
    if (what == "init") return as_answer(this);
    if (what == "setLanguageVersion:") return version = what.next(), 0;
    if (what == "setFastMathEnabled:") return is_fast = (what.next<int>() & 0xFF) != 0, 0;
    if (what == "respondsToSelector:")
      return state.has_math_mode && what.next<const char*>() == std::string("setMathMode:") ? 1 : 0;
    if (state.has_math_mode && what == "setMathMode:") return mode = what.next(), 0;
    if (state.has_math_mode && what == "setMathFloatingPointFunctions:") return 0;
    return object::answer(what);
  }

  // The pinned bits alone do not show fast math.
  void check(const std::string& source) const {
    require(!is_fast && (mode == 0 || !state.has_math_mode), "unsafe compile options: fast math");
    require(version == (2 << 16 | 4), "unsafe compile options: the language is not pinned at 2.4");
    for (const char* pragma : {"METAL fp math_mode(safe)", "METAL fp contract(off)"}) {
      require(source.find(std::string("#pragma ") + pragma) != std::string::npos,
              std::string("unsafe compile options: no pragma ") + pragma);
    }
  }

  number version = 0;
  bool is_fast = true;
  number mode = 2;
};

struct function final : object {
  explicit function(entry_point given) : entry(given) {}

  entry_point entry;
};

struct library final : object {
  explicit library(void* given) : handle(given) {}

  number answer(message& what) override {
    if (what != "newFunctionWithName:") return object::answer(what);
    const entry_point entry = entry_called(handle, what.next_object<string_object>().text);
    return entry != nullptr ? as_answer(new function(entry)) : 0;
  }

  void* handle;
};

number new_library(message& what, device_kind kind) {
  const std::string& source = what.next_object<string_object>().text;
  what.next_object<compile_options>().check(source);
  std::string log;
  if (void* const handle = compile(source, kind, log)) return as_answer(new library(handle));
  *what.next<object**>() = error_saying(log);
  return 0;
}

struct device_list final : object {
  number answer(message& what) override {
    static std::array<device*, device_kinds> all{};
    if (what == "count") return all.size();
    if (what != "objectAtIndex:") return object::answer(what);
    const number index = what.next();
    require(index < all.size(), "an index is past the end of an array");
    if (all[index] == nullptr) all[index] = new device(static_cast<device_kind>(index));
    return as_answer(all[index]);
  }
};

}  // namespace

object* new_compile_options() { return new compile_options; }

number device::answer(message& what) {
  if (what == "name") return as_answer(autoreleased(new string_object("a stand-in for Metal")));
  if (what == "isLowPower") return kind == integrated ? 1 : 0;
  if (what == "registryID") return 1000U + kind;
  if (what == "maxBufferLength") return longest_buffer;
  if (what == "recommendedMaxWorkingSetSize") return number{16} << 30;
  if (what == "maxThreadgroupMemoryLength") return 32 << 10;
  if (what == "newCommandQueue") return as_answer(new_command_queue(*this));
  if (what == "newLibraryWithSource:options:error:") return new_library(what, kind);
  if (what == "newComputePipelineStateWithFunction:error:")
    return as_answer(new pipeline(*this, what.next_object<function>().entry));
  const bool borrows = what == "newBufferWithBytesNoCopy:length:options:deallocator:";
  if (!borrows && what != "newBufferWithLength:options:") return object::answer(what);
  auto* const pages = borrows ? what.next<std::byte*>() : nullptr;
  const number length = what.next();
  if (length == 0 || length > longest_buffer) return 0;
  if (borrows && (as_answer(pages) | length) % apple_page != 0) return 0;
  return as_answer(new buffer(*this, length, what.next(), pages));
}

// It ends at a page that cannot be touched, but for what alignment leaves.
buffer::buffer(device& maker, number length, number options, std::byte* borrowed)
    : owner(maker),
      memory(borrowed, borrowed != nullptr ? length : 0),
      is_private((options >> 4 & 3) == 2),
      is_tracked((options >> 8 & 3) != 1) {
  if (!is_private) state.shared_bytes += static_cast<std::int64_t>(length);
  if (borrowed != nullptr) return;
  const auto page = static_cast<number>(getpagesize());
  const number room = (length + page - 1) / page * page;
  void* const pages = mmap(nullptr, room + page, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(pages != MAP_FAILED, "there is no memory for a buffer");
  mapped_ = {static_cast<std::byte*>(pages), room + page};
  mprotect(&mapped_[room], page, PROT_NONE);
  memory = mapped_.subspan((room - length) / 16 * 16, length);
  std::memset(memory.data(), 0xC3, std::min(length, number{64} << 20));
}

number buffer::answer(message& what) {
  if (what == "length") return memory.size();
  if (what == "device") return as_answer(&owner);
  if (what == "hazardTrackingMode") return is_tracked ? 2 : 1;
  if (what != "contents") return object::answer(what);
  require(!is_private, "the host asks for the contents of a private buffer");
  return as_answer(memory.data());
}

void buffer::let_go() {
  if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
}

number pipeline::answer(message& what) {
  return what == "maxTotalThreadsPerThreadgroup" ? most_threads : object::answer(what);
}

extern "C" object* MTLCopyAllDevices() {
  const std::scoped_lock lock(guard);
  return new device_list;
}

// As in a program with no window.
extern "C" object* MTLCreateSystemDefaultDevice() { return nullptr; }

}  // namespace upsweep::stand_in
