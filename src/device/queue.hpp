// All that the schedules ask of a vendor. Commands run in the order in which they are given.
#pragma once

#include <unistd.h>

#include <memory>

#include "device/source.hpp"
#include "engine/step_input.hpp"
#include "upsweep/core/module.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep::detail::device {

// Far below 4 GiB, where drivers' offsets have wrapped, and large enough that portions cost
// nothing.
inline constexpr std::int64_t most_buffer_bytes = std::int64_t{1} << 30;
inline constexpr std::int64_t most_local_bytes = 32 << 10;

enum class dialect : std::uint8_t { opencl, metal };

struct limits {
  dialect language;
  bool is_processor;
  bool has_double;
  bool has_subnormals;        // in float; double must have them
  std::int64_t buffer_bytes;  // the most that we put in one
  std::int64_t local_bytes;   // the most that we use
  std::int64_t group_size;
};

// A vendor's handle. Commands that were given it outlive its release.
using owned_buffer = std::shared_ptr<void>;

// Each vendor derives its built kernels from it.
struct program {};

struct argument {
  enum passing : std::uint8_t { value, buffer, local };

  passing kind;
  const void* data;  // the value's address, or the buffer's handle
  std::int64_t bytes = 0;

  template <class T>
  static argument of(const T& given) {
    return {value, &given, sizeof(T)};
  }
};

// The host reads what is in a buffer, or replaces it.
enum class access : std::uint8_t { read, write };

class queue {
 public:
  limits can{};

  [[nodiscard]] virtual std::string name() const = 0;
  // Throws `backend_error`.
  [[noreturn]] virtual void fail(const std::string& why) const = 0;

  // Null for no bytes. `what` needs them.
  [[nodiscard]] owned_buffer allocate(std::int64_t bytes, const char* what) const {
    if (bytes > can.buffer_bytes) {
      fail(what + (" needs " + std::to_string(bytes)) + " bytes, and a buffer on " + name() +
           " may have " + std::to_string(can.buffer_bytes));
    }
    return bytes > 0 ? make_buffer(bytes) : nullptr;
  }

  // Waits for the commands so far, and lets `use` at the first bytes of one of our buffers.
  virtual void visit(void* buffer, std::int64_t bytes, access how,
                     callback<std::byte*> use) const = 0;
  virtual void copy_to_front(void* buffer, std::int64_t from, std::int64_t bytes) const = 0;

  // A word that is 0. A kernel sets it to tell of a fault, and `watch`, which does not wait, then
  // has a later call report that.
  [[nodiscard]] virtual owned_buffer make_fault_word() const = 0;
  virtual void watch(void* word, late_fault fault, element_type type) const = 0;

  // Builds `whole_source` if this is the first time. A failure carries the compiler's log.
  [[nodiscard]] virtual std::shared_ptr<program> build(const std::string& for_job,
                                                       kernel_family family) const = 0;
  // The most work-items that a group of this kernel may have.
  virtual std::int64_t group_limit(program& built, const char* kernel) const = 0;
  // Of at least `items` work-items.
  virtual void launch(program& built, const char* kernel, std::int64_t items,
                      std::int64_t group_size, std::span<const argument> arguments) const = 0;

 protected:
  ~queue() = default;

 private:
  [[nodiscard]] virtual owned_buffer make_buffer(std::int64_t bytes) const = 0;
};

// A job, as launches and transfers. A host's array that outgrows a buffer goes through in portions,
// twice: the totals of all its blocks stay on the device, and give each portion its carry.
// The input of a recurrence is its terms here, and `gains` is null unless an array holds those.
// A mask comes as gains too.
void run_lines(const queue& on, const job& call, const step_input* gains = nullptr);
void run_segments(const queue& on, const job& call, const step_input* gains = nullptr);
void run_compaction(const queue& on, const job& call);

inline void run_job(const queue& on, const job& call) {
  if (call.count != nullptr) return run_compaction(on, call);
  const auto run_part = call.segments != nullptr ? run_segments : run_lines;
  if (call.steps == nullptr) return run_part(on, call, nullptr);
  const step_input terms = step_input::terms_of(call);
  const step_input gains = step_input::gains_of(call);
  job decoded = call;
  decoded.in = terms.line(), decoded.batch = terms.batch();
  run_part(on, decoded, reads_gains(call) ? &gains : nullptr);
}

inline bool is_on_host(const operand& argument) {
  return argument.place == memory_kind::pointer || argument.place == memory_kind::callback;
}

// Whether the job waits for its results.
inline bool writes_to_host(const job& call) {
  return is_on_host(call.out) || (call.count != nullptr && is_on_host(*call.count));
}

// How the device's `float` arithmetic departs from IEEE 754, or nothing.
std::string arithmetic_fault(const queue& on);

// Refuses an array that leaves its buffer, which has `bytes` and is a `kind` of handle.
void check_inside(const operand& first, const layout& array, std::int64_t bytes, const char* kind);

// In a child of the process that first used `Where`, a driver would wait for threads that are gone.
template <class Where>
void refuse_after_fork(const char* name) {
  static const pid_t first_user = (keep_loaded(&first_user), getpid());
  if (getpid() == first_user) return;
  throw unavailable(std::string("upsweep::") + name +
                    ": a device cannot be used after a fork, once the parent has used it; use cpu "
                    "in the child, or start the child afresh (in Python, with the spawn method)");
}

}  // namespace upsweep::detail::device
