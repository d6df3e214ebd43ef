// Pieces of a line, where a back end cannot just take the carry. They are built from whole jobs.

#include "engine/arithmetic.hpp"
#include "engine/engine.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/backend/compiled/adapter.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep::detail {

template <>
struct backend<placement> : job_adapter<placement, true> {
  static placement place(placement where) { return where; }
};

namespace {

// Runs a job like `call` that starts from `init`.
void run_step(job call, job_kind kind, const operand& in, const operand& out,
              std::optional<std::uint64_t> init = {}) {
  carry_space start;
  call.kind = kind;
  call.in = in;
  call.out = out;
  call.before = &start;
  start_carry(call, init);
  run_with_carry(call);
}

// The one offset of no counts is its init, and goes through the device's queue.
void store(const job& call, std::uint64_t accumulator) {
  run_step(call, job_kind::exclusive, {.type = call.accumulator}, call.out, accumulator);
}

std::uint64_t total_of(const job& call, const operand& in, std::optional<std::uint64_t> init) {
  std::uint64_t total = 0;
  run_step(call, job_kind::reduce, in, {.type = call.accumulator, .memory = &total, .size = 1},
           init);
  return total;
}

// Of a floating-point number's key, in which -0 is just below +0.
std::uint64_t tied_zeros(element_type type, std::uint64_t key) {
  return key == highest<std::uint64_t> >> (64 - 8 * type.width) ? 0 : key;
}

void continue_search(job call, line_in_pieces& seen) {
  if (call.in.size > 0) {
    std::int64_t index = 0;
    run_step(call, job_kind::search, call.in,
             {.type = type_of<std::int64_t>, .memory = &index, .size = 1});
    call.accumulator = seen.accumulator;
    if (index >= 0) {
      std::uint64_t value = total_of(call, call.in.window(index * call.in.stride, 1), {});
      if (seen.has_keys && !call.in.type.is_integer()) value = tied_zeros(call.accumulator, value);
      if (seen.extreme.index < 0 || word_search(call).beats(value, seen.extreme.value))
        seen.extreme = {seen.position + index, value};
    }
  }
  call.accumulator = type_of<std::int64_t>;
  store(call, to_word(seen.extreme.index));
}

void continue_on_device(const job& call, word_carry& before) {
  if (call.in.size == 0) return run_with_carry(call);
  const std::uint64_t total = total_of(call, call.in, before.level(0));  // first: `out` may be `in`
  call.is_scan() ? run_with_carry(call) : store(call, total);
  before = word_carry(total);
}

template <class State>
void continue_on_device(const job& call, carry<State, true>& before) {
  const auto op = arithmetic_for(before);
  using line = resident<typename decltype(op)::result>;  // the operand keeps its own type
  const line in{call.in};
  const blocked_piece piece(call.where, in, op, before.position());
  if (call.is_scan()) return piece.scan_and_advance(line{call.out}, call.scan(), before);
  const auto summary = piece.summarise(before.position(), before);
  if (before.position() == 0) before = {};  // the summary has taken init
  summary.append_to(before, op);
  store(call, to_word(result_so_far(before, op)));
}

}  // namespace

void continue_line(const char* name, const job& call, line_in_pieces& seen) {
  const driver& on = *call.where.on;
  if (is_wide(call.accumulator)) return run_with_carry(call);
  if (!on.is_device()) return seen.searches ? continue_search(call, seen) : run(call);
  on.wait(name, call.where.queue);
  seen.searches ? continue_search(call, seen)
                : with_carry(call, [&](auto& before) { continue_on_device(call, before); });
  on.wait(name, call.where.queue);
}

}  // namespace upsweep::detail
