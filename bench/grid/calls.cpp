// Each row of the grid as a user would call it, with views and checks inside the timing.

#include <span>

#include "bench/grid/kinds.hpp"
#include "upsweep/upsweep.hpp"

namespace bench::grid {
namespace {

using upsweep::along, upsweep::view;

template <class Kind>
struct calls {
  using In = typename Kind::input;
  using Out = typename Kind::output;
  using Op = typename Kind::operation;
  using T = upsweep::detail::promoted<Out>;

  // shaped(pointer, whole_lines) gives the output.
  static void by_lines(upsweep::cpu where, algorithm what, const auto& in, void* out,
                       const auto& shaped, const auto& lines) {
    if (what == algorithm::scan) {
      inclusive_scan(where, in, shaped(static_cast<Out*>(out), std::true_type()), lines, Op{});
    } else if (what == algorithm::reduce) {
      const auto totals = shaped(static_cast<Out*>(out), std::false_type());
      if constexpr (std::same_as<Op, capped_sum>) {
        reduce_into(where, in, totals, lines, Op{}, 0);
      } else {
        reduce_into(where, in, totals, lines, Op{});
      }
    } else if constexpr (std::same_as<Op, maximum>) {
      argmax_into(where, in, shaped(static_cast<int64_t*>(out), std::false_type()), lines);
    } else if constexpr (std::same_as<Op, minimum>) {
      argmin_into(where, in, shaped(static_cast<int64_t*>(out), std::false_type()), lines);
    }
  }

  static void run(upsweep::cpu where, const work& row, const In* in, void* to) {
    auto* const out = static_cast<Out*>(to);
    const auto size = static_cast<std::size_t>(row.length);
    const auto line = [&](auto* data, auto /*whole_lines*/) {
      return std::span(data, static_cast<std::size_t>(row.results()));
    };
    const auto matrix = [&](int axis, int64_t rows, int64_t columns, int64_t row_stride,
                            int64_t column_stride) {
      const auto shaped = [&](auto* data, auto whole_lines) {
        if constexpr (whole_lines) {
          return view(data, {rows, columns});
        } else {
          return line(data, whole_lines);
        }
      };
      by_lines(where, row.what, view(in, {rows, columns}, {row_stride, column_stride}), to, shaped,
               along{.axis = axis});
    };
    const auto whole = [&](const auto& all) { *out = Out(upsweep::reduce<T>(where, all, Op{})); };
    switch (row.layout) {
      case form::flat:
        if (row.what == algorithm::scan)
          return inclusive_scan(where, std::span(in, size), std::span(out, size), Op{});
        if (row.what == algorithm::reduce) return whole(std::span(in, size));
        if constexpr (std::same_as<Op, maximum>)
          *static_cast<int64_t*>(to) = argmax(where, std::span(in, size)).index;
        if constexpr (std::same_as<Op, minimum>)
          *static_cast<int64_t*>(to) = argmin(where, std::span(in, size)).index;
        return;
      case form::reversed:
        return by_lines(where, row.what, std::span(in, size), to, line, along{.reverse = true});
      case form::strided:
        return by_lines(where, row.what, view(in, {size}, {row.in_pitch}), to, line, along{});
      case form::rows:
        return matrix(1, row.outer, row.length, row.in_pitch, 1);
      case form::turned:
        return matrix(1, row.outer, row.length, 1, row.in_pitch);
      case form::columns:
        if (row.outer == 1) return matrix(0, row.length, row.inner, row.in_pitch, 1);
        return by_lines(
            where, row.what, view(in, {row.outer, row.length, row.inner}), to,
            [&](auto* data, auto whole_lines) {
              if constexpr (whole_lines) {
                return view(data, {row.outer, row.length, row.inner});
              } else {
                return view(data, {row.outer, row.inner});
              }
            },
            along{.axis = 1});
      case form::whole:
        return whole(view(in, {row.outer, row.length}, {row.in_pitch, 1}));
      case form::whole_turned:
        return whole(view(in, {row.outer, row.length}, {1, row.outer}));
      case form::offsets:
        return by_lines(where, row.what, std::span(in, size), to, line,
                        upsweep::by_offsets(row.segments->offsets));
      case form::flags:
        return inclusive_scan(where, std::span(in, size), std::span(out, size),
                              upsweep::by_flags(row.segments->flags), Op{});
      case form::keys:
        return inclusive_scan(where, std::span(in, size), std::span(out, size),
                              upsweep::by_keys(row.segments->keys), Op{});
    }
  }

  template <int Threads>
  static void run_on(const work& row, const void* in, void* out) {
    run({.threads = Threads}, row, static_cast<const In*>(in), out);
  }
};

}  // namespace

routine upsweep_call(int kind, bool alone) {
  static constexpr auto all = kinds::table([]<class Kind>() {
    return std::array{&calls<Kind>::template run_on<0>, &calls<Kind>::template run_on<1>};
  });
  return upsweep::detail::entry(all, kind)[alone ? 1 : 0];
}

}  // namespace bench::grid
