#pragma once

#include "upsweep/algorithm/slices.hpp"

namespace upsweep {
namespace detail {

struct scanner_maker {
  template <class Scanner, class Op, class Init>
  static Scanner make(Op op, const Init& init) {
    return Scanner(std::move(op), init);
  }
};

}  // namespace detail

/// One long scan, fed in pieces. The outputs have the bits of one call on the whole, however it is
/// cut and whichever back end takes each piece. A copy goes on by itself from the same place. A
/// call that throws leaves the scanner as it was, and a call on a device waits for it. One that
/// has been moved from can only be assigned to or destroyed.
template <class Accumulator, class Op = plus>
class scanner {
  using arithmetic = decltype(detail::make_arithmetic<Accumulator>(std::declval<Op>()));
  using carry = detail::carry_for<arithmetic>;

 public:
  scanner()
    requires std::default_initializable<Op>
      : scanner(Op{}, detail::no_init{}) {}

  template <detail::execution_place Where, class In, class Out>
  void inclusive(const Where& where, In&& in, Out&& out) {
    feed("scanner::inclusive", where, in, out, detail::scan_kind::inclusive);
  }

  /// The line's first output is init, or else the identity. With neither, it is refused.
  template <detail::execution_place Where, class In, class Out>
  void exclusive(const Where& where, In&& in, Out&& out) {
    check_has_total("scanner::exclusive");
    feed("scanner::exclusive", where, in, out, detail::scan_kind::exclusive);
  }

  /// What `reduce` gives for all elements so far.
  [[nodiscard]] Accumulator total() const {
    check_has_total("scanner::total");
    const detail::mode_for<arithmetic> mode(before_);
    Accumulator so_far = detail::result_so_far(before_[0], arithmetic_);
    mode.cover(so_far);
    return so_far;
  }

  /// How many elements it has seen.
  [[nodiscard]] std::int64_t position() const { return before_[0].position(); }

 private:
  friend detail::scanner_maker;

  template <class Init>
  scanner(Op op, const Init& init)
      : arithmetic_(detail::make_arithmetic<Accumulator>(std::move(op))),
        before_{start_from(init)} {}

  template <class Init>
  carry start_from(const Init& init) const {
    detail::check_types<Accumulator, Accumulator, Op, Init>();
    const detail::mode_for<arithmetic> mode(init);
    carry start = detail::starting_carry("scanner", arithmetic_, init);
    mode.cover(start);
    return start;
  }

  void check_has_total([[maybe_unused]] const char* call) const {
    if constexpr (!detail::has_identity<detail::bare_operator<Op>, Accumulator>) {
      if (before_[0].empty())
        detail::refuse(call, "nothing has been seen and op has no known identity; pass an init");
    }
  }

  template <class Where, class In, class Out>
  void feed(const char* call, const Where& where, In& input, Out& output, detail::scan_kind kind) {
    static_assert(!detail::spans_ranks<Where>,
                  "upsweep: a scanner runs on one machine; pass its local back end");
    detail::check_types<Accumulator, detail::element_of<In>, Op, detail::no_init>();
    detail::check_output_type<Accumulator, Accumulator, detail::element_of<Out>>();
    const auto line = detail::checked_line<false>(call, where, input, output);
    detail::check_length(call, position(), line.in.size);
    const detail::mode_for<arithmetic, detail::element_of<In>, detail::element_of<Out>> mode(
        input, output, before_);
    auto after = before_;
    detail::continue_scan(call, where, line.in, line.out, kind, arithmetic_, after[0]);
    before_ = std::move(after);
  }

  arithmetic arithmetic_;
  // One carry: on the heap if moving it can throw, so that taking the next cannot fail halfway.
  std::conditional_t<std::is_nothrow_move_assignable_v<carry>, std::array<carry, 1>,
                     std::vector<carry>>
      before_;
};

/// A scanner with an operator of your own, or an init. A braced init has the accumulator's type.
template <class Accumulator, class Op, class Init = Accumulator>
[[nodiscard]] scanner<Accumulator, Op> make_scanner(Op op, const Init& init) {
  return detail::scanner_maker::make<scanner<Accumulator, Op>>(std::move(op), init);
}

template <class Accumulator, class Op>
[[nodiscard]] scanner<Accumulator, Op> make_scanner(Op op) {
  return upsweep::make_scanner<Accumulator>(std::move(op), detail::no_init{});
}

}  // namespace upsweep
