// Gives each short line of a list a lane. One loop then serves a vector of lines, where each would
// have had a branch on its own length.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_LINE_LANES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_LINE_LANES_INL_HPP
#undef UPSWEEP_SIMD_LINE_LANES_INL_HPP
#else
#define UPSWEEP_SIMD_LINE_LANES_INL_HPP
#endif

#include "cpu/simd/line_kernels.hpp"
#include "cpu/simd/transposes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T, class Op, class In>
concept suits_lanes = sizeof(T) >= 4 && lane_count<T> >= 4 && (std::same_as<In, T> || real<T>) &&
                      (!integer<T> || sizeof(T) != 8 || !std::same_as<Op, multiplies>);

// Lanes take each line's first run. Both calls return how many lines they have taken, and call
// `finish(k)` for each of those that has more.
template <class T, class Op, class In>
class line_lanes {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  using turn = transposes<T>;
  using length = std::make_signed_t<bits_of<T>>;
  static constexpr std::int64_t n = ops::count;
  static constexpr std::int64_t step = 8;

  // Of a vector's worth of positions.
  static HWY_INLINE auto low_bits(const std::int64_t* positions) {
    const tag<length> d;
    const auto* const halves = reinterpret_cast<const length*>(positions);
    if constexpr (sizeof(length) == sizeof(std::int64_t)) {
      return hn::LoadU(d, halves);
#if HWY_TARGET != HWY_SCALAR
    } else {
      return hn::ConcatEven(d, hn::LoadU(d, halves + n), hn::LoadU(d, halves));
#endif
    }
  }

  // Calls take(k, lengths, columns) for a vector of lines at a time, while a run from each stays
  // inside the list.
  template <class Take, class Finish>
  static HWY_INLINE std::int64_t for_each_vector(const line_list& lines, const Take& take,
                                                 const Finish& finish) {
    const tag<length> d;
    const std::int64_t end = lines.ends[lines.count - 1];
    std::int64_t k = 0;
    for (; k + n <= lines.count && lines.begins[k + n - 1] + radix <= end &&
           lines.ends[k + n - 1] - lines.begins[k] <= highest<length>;
         k += n) {
      const auto lengths = hn::Sub(low_bits(lines.ends + k), low_bits(lines.begins + k));
      const std::int64_t most = hn::GetLane(lanes<length, maximum>::spread_total(lengths));
      if (most > lines.longest) break;
      for (std::int64_t byte = 0; lines.prefetches && byte < 12 * n * width_of<In>;
           byte += cache_line)
        prefetch_from(lines.in,
                      (lines.begins[k] - lines.origin) * width_of<In> + tuning::tile_lead + byte);
      take(k, lengths, (std::min(most, radix) + step - 1) & -step);
      if (most <= radix) continue;
      std::uint64_t longer = 0;
      hn::StoreMaskBits(d, hn::Gt(lengths, hn::Set(d, radix)),
                        reinterpret_cast<std::uint8_t*>(&longer));
      for (; longer != 0; longer &= longer - 1) finish(k + std::countr_zero(longer));
    }
    return k;
  }

  // Calls take(column) with neutral elements in the lanes whose lines have ended.
  template <class Lengths, class Take>
  static HWY_INLINE void read(const line_list& lines, std::int64_t k, Lengths left,
                              std::int64_t columns, const Take& take) {
    const tag<length> d;
    const vector neutral = ops::broadcast(ops::neutral());
#pragma GCC unroll 1
    for (std::int64_t i = 0; i < columns; i += step, left = hn::Sub(left, hn::Set(d, step))) {
      length column = 0;
#pragma GCC unroll 4
      for (std::int64_t j = 0; j < step; j += turn::columns) {
        turn::read_at(
            static_cast<const In*>(lines.in), i + j - lines.origin, lines.begins + k,
            [&](vector next) UPSWEEP_SIMD_LAMBDA {
              take(hn::IfThenElse(hn::RebindMask(tag<T>(), hn::Gt(left, hn::Set(d, column++))),
                                  ops::encode(next), neutral));
            });
      }
    }
  }

 public:
  static HWY_INLINE bool are_short(const line_list& lines) {
    return lines.ends[lines.count - 1] - lines.begins[0] <=
           tuning::longest_mean_in_lanes * lines.count;
  }

  template <class Finish>
  static HWY_INLINE std::int64_t reduce(const line_list& given, const line_start& from, T* results,
                                        const Finish& finish) {
    const line_list lines = given;
    const vector start = ops::broadcast(from_word<T>(from.start));
    const vector of_nothing = ops::broadcast(from_word<T>(from.first_output));
    const auto take = [&](std::int64_t k, auto lengths, std::int64_t columns) UPSWEEP_SIMD_LAMBDA {
      vector total = start;
      read(lines, k, lengths, columns,
           [&](vector next) UPSWEEP_SIMD_LAMBDA { total = ops::apply(total, next); });
      const auto is_empty = hn::RebindMask(tag<T>(), hn::Eq(lengths, hn::Zero(tag<length>())));
      ops::store(hn::IfThenElse(is_empty, of_nothing, total), results + k);
    };
    return for_each_vector(lines, take, finish);
  }

  // `out` is the first line's. Columns are stored last first, so whatever runs past the end of a
  // line is written over by the line that belongs there.
  template <class Finish>
  static HWY_INLINE std::int64_t scan(const line_list& given, const line_start& from, T* out,
                                      const Finish& finish) {
    const line_list lines = given;
    const std::int64_t first = lines.begins[0];
    const vector start = ops::broadcast(from_word<T>(from.start));
    alignas(vector_bytes) std::array<T, static_cast<std::size_t>((radix + 1) * n)> turned;
    ops::store(ops::broadcast(from_word<T>(from.first_output)), turned.data());
    const T* const outputs = turned.data() + (from.exclusive ? 0 : n);
    const auto take = [&](std::int64_t k, auto lengths, std::int64_t columns) UPSWEEP_SIMD_LAMBDA {
      vector run = start;
      T* column = turned.data();
      read(lines, k, lengths, columns, [&](vector next) UPSWEEP_SIMD_LAMBDA {
        ops::store(run = ops::apply(run, next), column += n);
      });
      std::array<std::int64_t, static_cast<std::size_t>(n)> places;
      std::copy_n(lines.begins + k, n, places.begin());
#pragma GCC unroll 1
      for (std::int64_t i = columns; i > 0; i -= step) {
#pragma GCC unroll 4
        for (std::int64_t j = turn::columns; j <= step; j += turn::columns)
          turn::write_at(out, i - j - first, places.data(), outputs + (i - j) * n);
      }
    };
    return for_each_vector(lines, take, finish);
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
