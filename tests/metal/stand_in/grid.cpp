#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cfenv>
#include <functional>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "tests/metal/stand_in/objects.hpp"
#include "tests/metal/stand_in/shaders.hpp"

namespace upsweep::stand_in {
namespace {

using boost::context::fiber;

fiber* scheduler = nullptr;  // of the thread that is running, if its group can meet at barriers

class device_arithmetic {
 public:
  explicit device_arithmetic(device_kind kind) {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
    if (kind == rounds_to_zero) std::fesetround(FE_TOWARDZERO);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040);  // flushes subnormal results and operands
#else
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    asm volatile("msr fpcr, %0" : : "r"(mode | 1U << 24));
#endif
  }
  device_arithmetic(const device_arithmetic&) = delete;
  device_arithmetic& operator=(const device_arithmetic&) = delete;
  ~device_arithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

// Each thread runs as far as the next barrier, from the last to the first.
void run_in_turns(const std::function<void(unsigned member)>& work, unsigned members) {
  static boost::context::pooled_fixedsize_stack stacks((64 << 10) + 448);
  std::vector<fiber> threads;
  threads.reserve(members);
  for (unsigned member = members; member-- > 0;) {
    threads.emplace_back(std::allocator_arg, stacks, [&work, member](fiber&& back) {
      scheduler = &back;
      work(member);
      return std::move(back);
    });
  }
  for (unsigned waiting = members; waiting > 0;) {
    waiting = 0;
    for (fiber& each : threads) waiting += (each = std::move(each).resume()) ? 1U : 0U;
    require(waiting == 0 || waiting == members, "only some threads reach a barrier");
  }
  scheduler = nullptr;
}

}  // namespace

void run(const grid& launch, device_kind kind) {
  const device_arithmetic arithmetic(kind);
  const auto members = static_cast<unsigned>(launch.group_size);
  std::vector<std::uint64_t> memory;
  for (auto group = static_cast<unsigned>(launch.groups); group-- > 0;) {
    memory.assign(launch.group_bytes / 8, 0xFFA5'C3A5'7FA5'C3A5 + group);
    const auto work = [&](unsigned member) {
      launch.entry(launch.buffers.data(), memory.data(), group * members + member, member);
    };
    // Fibers are slow, and a kernel with so little memory has nothing to share.
    if (launch.group_bytes > 16) {
      run_in_turns(work, members);
    } else {
      for (unsigned member = members; member-- > 0;) work(member);
    }
  }
}

extern "C" void stand_in_barrier() {
  fiber* const mine = scheduler;
  require(mine != nullptr, "a barrier in a kernel with no threadgroup memory");
  *mine = std::move(*mine).resume();
  scheduler = mine;
}

extern "C" void stand_in_tally() { ++state.tally; }

}  // namespace upsweep::stand_in
