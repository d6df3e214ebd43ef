// Reduces or searches contiguous lines, a vector of each at a time. Where there are many, they go
// through one loop, since a call for each would cost more than they do.

#include "cpu/simd/extremes-inl.hpp"
#include "cpu/simd/line_kernels.hpp"
#include "cpu/simd/line_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T, class Op, class In = T>
class line_totals {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  using tag_type = typename ops::tag_type;
  static constexpr std::int64_t n = ops::count;
  using full = lanes<T, Op, true>;
  static constexpr bool has_fuller_vectors =
      std::same_as<In, typename ops::lane> && (full::count > n);
  static constexpr bool folds_fully = has_fuller_vectors && extremum_operator<Op>;
  // If so, the first element that is not neutral decides a line.
  static constexpr bool is_any_or_all = std::same_as<T, bool> && !std::same_as<Op, bit_xor>;

  // A line's last vector ends where the line does. These of its lanes come too early.
  static HWY_INLINE auto early_lanes(std::int64_t count) {
    return hn::FirstN(tag_type(), static_cast<std::size_t>(-count & (n - 1)));
  }

  static HWY_INLINE bool suits_full_vectors(std::int64_t count) {
    return count * width_of<In> >= tuning::least_read_in_full_vectors;
  }

  // This and `skip_fully` are out of line, which keeps the loops over short lines tight.
  static HWY_NOINLINE T fold_fully(const In* in, std::int64_t count, way_of_reading way) {
    return ops::first_of(ops::spread_total(fold_extremes<T, Op>(
        in, count, way, [](const In* at) UPSWEEP_SIMD_LAMBDA { return full::load(at); })));
  }

  // This and `find` may read a whole vector that ends with the line, which is not empty.
  static HWY_INLINE vector fold(const In* in, std::int64_t count, bool prefetches) {
    if constexpr (folds_fully) {
      const auto way = prefetches ? way_of_reading::prefetching : way_of_reading::plainly;
      if (suits_full_vectors(count)) [[unlikely]]
        return ops::broadcast(fold_fully(in, count, way));
    }
    vector all = hn::IfThenElse(early_lanes(count), ops::broadcast(ops::neutral()),
                                ops::load(in + count - n));
    const In* const end = in + ((count - 1) & -n);
    for (; end - in >= 4 * n; in += 4 * n) {
      for (std::int64_t byte = 0; prefetches && byte < 4 * n * width_of<In>; byte += cache_line)
        prefetch_from(in, tuning::tile_lead + byte);
      all = ops::apply(all, ops::apply(ops::apply(ops::load(in), ops::load(in + n)),
                                       ops::apply(ops::load(in + 2 * n), ops::load(in + 3 * n))));
    }
#pragma GCC unroll 1
    for (; in < end; in += n) all = ops::apply(all, ops::load(in));
    return all;
  }

  static HWY_INLINE T fold_singly(T total, const In* in, std::int64_t count) {
    const auto take = [&]()
                          UPSWEEP_SIMD_LAMBDA { total = ops::combine(total, ops::element(in++)); };
#pragma GCC unroll 1
    for (; count >= 4; count -= 4) {
      take(), take(), take(), take();
      asm("" : "+r"(in));  // too few for the compiler to vectorise
    }
    if ((count & 2) != 0) take(), take();
    if ((count & 1) != 0) take();
    return total;
  }

  // From `total`, which is that of the first run. Only levels 0 and 1 of the carry are in play.
  static HWY_INLINE T fold_later_runs(T total, const In* in, std::int64_t count) {
    for (std::int64_t i = radix; i < count; i += radix)
      total = ops::combine(total, fold_singly(ops::neutral(), in + i, std::min(count - i, radix)));
    return total;
  }

  static HWY_INLINE T fold_in_order(T start, const In* in, std::int64_t count) {
    return fold_later_runs(fold_singly(start, in, std::min(count, radix)), in, count);
  }

  // result(first, length, may_read_back) is that of a line.
  template <class Result, class Make>
  static HWY_INLINE std::int64_t for_each_line(const line_list& given, Result of_nothing,
                                               Result* results, std::int64_t first,
                                               const Make& result) {
    const line_list lines = given;
    for (std::int64_t k = first; k < lines.count; ++k) {
      const std::int64_t begin = lines.begins[k] - lines.origin;
      const std::int64_t length = lines.ends[k] - lines.begins[k];
      if (static_cast<std::uint64_t>(length - 1) >= static_cast<std::uint64_t>(lines.longest))
          [[unlikely]] {
        if (length > 0) return k;
        results[k] = of_nothing;
        continue;
      }
      results[k] = result(static_cast<const In*>(lines.in) + begin, length, begin + length >= n);
    }
    return lines.count;
  }

  template <class Lanes>
  static HWY_INLINE auto ties(const In* at, typename Lanes::vector wanted) {
    const auto x = Lanes::load(at);
    if constexpr (real<T>) {
      return hn::Or(hn::Eq(x, wanted), hn::IsNaN(x));
    } else {
      return hn::Eq(x, wanted);
    }
  }

  // Moves on from `i` by four vectors at a time, until they hold a tie or would pass `end`.
  template <class Lanes>
  static HWY_INLINE std::int64_t skip_to_tie(const In* in, std::int64_t i, std::int64_t end,
                                             typename Lanes::vector wanted) {
    const auto ties_in = [&](std::int64_t k) UPSWEEP_SIMD_LAMBDA {
      return ties<Lanes>(in + i + k * Lanes::count, wanted);
    };
    while (i + 4 * Lanes::count <= end &&
           hn::AllFalse(typename Lanes::tag_type(),
                        hn::Or(hn::Or(ties_in(0), ties_in(1)), hn::Or(ties_in(2), ties_in(3)))))
      i += 4 * Lanes::count;
    return i;
  }

  static HWY_NOINLINE std::int64_t skip_fully(const In* in, std::int64_t end, T wanted) {
    return skip_to_tie<full>(in, 0, end, full::broadcast(wanted));
  }

 public:
  // The first element that argmax would tie with `wanted`, or else `count`.
  static HWY_INLINE std::int64_t find(const In* in, std::int64_t count, vector wanted) {
    const tag_type d;
    const std::int64_t end = (count - 1) & -n;
    std::int64_t i = 0;
    if constexpr (has_fuller_vectors) {
      if (suits_full_vectors(count)) [[unlikely]]
        i = skip_fully(in, end, ops::first_of(wanted));
    }
    for (i = skip_to_tie<ops>(in, i, end, wanted); i < end; i += n) {
      const auto found = ties<ops>(in + i, wanted);
      if (!hn::AllFalse(d, found)) return i + hn::FindFirstTrue(d, found);
    }
    const std::int64_t lane =
        hn::FindFirstTrue(d, hn::AndNot(early_lanes(count), ties<ops>(in + count - n, wanted)));
    return lane < 0 ? count : count - n + lane;
  }

  static HWY_INLINE T of_any_line(const In* in, std::int64_t count) {
    if (count < n) return fold_singly(ops::neutral(), in, count);
    vector all = ops::broadcast(ops::neutral());
    std::int64_t done = 0;
    if (way_to_read<In>(count) == way_of_reading::as_streams) {
      if constexpr (folds_fully) return fold_fully(in, count, way_of_reading::as_streams);
      done = read_as_streams<n>(in, count, [&](auto a, auto b, auto c, auto d) UPSWEEP_SIMD_LAMBDA {
        all = ops::apply(all, ops::apply(ops::apply(ops::load(a), ops::load(b)),
                                         ops::apply(ops::load(c), ops::load(d))));
      });
    }
    if (done < count) all = ops::apply(all, fold(in + done, count - done, false));
    return ops::first_of(ops::spread_total(all));
  }

  static std::int64_t reduce(const line_list& lines, const line_start& from, void* results) {
    const T start = from_word<T>(from.start);
    const bool prefetches = lines.prefetches;
    std::int64_t done = 0;
    if constexpr (suits_lanes<T, Op, In>) {
      T* const totals = static_cast<T*>(results);
      const auto finish = [&](std::int64_t k) UPSWEEP_SIMD_LAMBDA {
        totals[k] = fold_later_runs(
            totals[k], static_cast<const In*>(lines.in) + (lines.begins[k] - lines.origin),
            lines.ends[k] - lines.begins[k]);
      };
      // In the order, a line has no quicker way at any length.
      if (ops::ordered || line_lanes<T, Op, In>::are_short(lines))
        done = line_lanes<T, Op, In>::reduce(lines, from, totals, finish);
    }
    return for_each_line(
        lines, from_word<T>(from.first_output), static_cast<T*>(results), done,
        [&](const In* in, std::int64_t length, bool may_read_back) UPSWEEP_SIMD_LAMBDA {
          if constexpr (ops::ordered) return fold_in_order(start, in, length);
          if (!may_read_back) return fold_singly(start, in, length);
          if constexpr (is_any_or_all) {
            const bool decider = !ops::neutral();
            return find(in, length, ops::broadcast(decider)) < length ? decider : start;
          }
          return ops::combine(start,
                              ops::first_of(ops::spread_total(fold(in, length, prefetches))));
        });
  }

  static std::int64_t search(const line_list& lines, const line_start& /*from*/, void* results) {
    const bool prefetches = lines.prefetches;
    return for_each_line(
        lines, std::int64_t{-1}, static_cast<std::int64_t*>(results), 0,
        [&](const In* in, std::int64_t length, bool may_read_back) UPSWEEP_SIMD_LAMBDA {
          std::array<In, static_cast<std::size_t>(2 * n)> padded;
          if (!may_read_back) [[unlikely]] {
            padded.fill({});
            in = static_cast<In*>(
                std::memcpy(&padded[n], in, static_cast<std::size_t>(length) * sizeof(In)));
          }
          if constexpr (is_any_or_all) {
            const std::int64_t found = find(in, length, ops::broadcast(!ops::neutral()));
            return found < length ? found : 0;
          }
          return find(in, length, ops::spread_total(fold(in, length, prefetches)));
        });
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
