// The kernels that are compiled in. To keep them few, they convert nothing.

#include "cuda/host_side.hpp"
#include "engine/carries.hpp"
#include "upsweep/backend/gpu/backend.hpp"

namespace upsweep::detail {
namespace {

template <class T>
strided<T> typed(const operand& line) {
  return {reinterpret_cast<T*>(line.address()), line.size, line.stride};
}

template <class T, class Arithmetic>
struct launcher {
  using on_gpu = backend<gpu>;
  using state = typename Arithmetic::state;
  using output = std::conditional_t<is_search<Arithmetic>, std::int64_t, T>;

  const job& call;
  gpu where{static_cast<platform::stream>(call.where.queue)};
  strided<const T> in = typed<const T>(call.in);
  strided<output> out = typed<output>(call.out);
  Arithmetic op{};
  carry_for<Arithmetic> start = call.has_init
                                    ? carry_for<Arithmetic>(*static_cast<const state*>(call.before))
                                    : carry_for<Arithmetic>();

  template <marked_by Kind, class Mark>
  void scan_segments() const {
    const segments<Kind, strided<const Mark>> cut{typed<const Mark>(call.segments->marks)};
    on_gpu::scan_segments(where, in, out, cut, call.scan(), op, start);
  }

  void scan() const {
    if (call.batch != nullptr)
      return on_gpu::scan_lines(where, in, out, *call.batch, call.scan(), op, start);
    if (call.segments == nullptr) return on_gpu::scan(where, in, out, call.scan(), op, start);
    if (call.segments->kind == marked_by::offsets)
      return scan_segments<marked_by::offsets, std::int64_t>();
    if (call.segments->kind == marked_by::flags)
      return scan_segments<marked_by::flags, std::uint8_t>();
    if (call.segments->marks.type == type_of<double>)
      return scan_segments<marked_by::keys, double>();
    scan_segments<marked_by::keys, std::int64_t>();
  }

  void reduce() const {
    if (call.batch != nullptr) return on_gpu::reduce_lines(where, in, out, *call.batch, op, start);
    if (call.segments == nullptr) return on_gpu::reduce_into(where, in, out, op, start);
    on_gpu::reduce_segments(where, in, out, typed<const std::int64_t>(call.segments->marks), op,
                            start);
  }

  void run() const {
    if constexpr (Arithmetic::ordered) {
      if (call.block_totals != nullptr)
        return on_gpu::total_blocks(where, in, static_cast<state*>(call.block_totals), op);
      if (call.carries != nullptr) {
        return on_gpu::scan_blocks(
            where, in, out, call.scan(), op,
            block_carries<state>{static_cast<const state*>(call.carries->rows), call.carries->depth,
                                 call.carries->first_block});
      }
    }
    if constexpr (!is_search<Arithmetic>) {
      if (call.is_scan()) return scan();
    }
    reduce();
  }
};

template <class T, class Op>
void launch_if_chosen(const job& call) {
  if constexpr (sizeof(T) >= 4 && operator_applies<Op, T>) {
    if (call.accumulator != type_of<T> || call.op != operator_index<Op>) return;
    if constexpr (extremum_operator<Op>) {
      if (call.is_search()) return launcher<T, search_arithmetic<T, Op>>{call}.run();
    }
    launcher<shared_accumulator<T, Op>, arithmetic_of<T, Op>>{call}.run();
  }
}

template <class T, class... Ops>
void launch_among(const job& call, type_list<Ops...> /*operators*/) {
  (launch_if_chosen<T, Ops>(call), ...);
}

template <class... Types>
void launch_among_all(const job& call, type_list<Types...> /*accumulators*/) {
  (launch_among<Types>(call, listed_operators{}), ...);
}

}  // namespace

void launch_kernels(const job& call) { launch_among_all(call, listed_numbers{}); }

}  // namespace upsweep::detail
