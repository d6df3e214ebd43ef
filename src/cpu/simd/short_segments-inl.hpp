// Scans segments too short to repay a call each, with no branch on where they start.
//
// Each lane takes 32 elements. A first pass finds what every lane hands on to the next, and a
// second runs from there, so a segment of up to 32 elements is the plain loop wherever it falls.

#include "cpu/simd/line_kernels.hpp"
#include "cpu/simd/transposes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T, class Op>
class short_segments {
  using ops = lanes<T, Op>;
  using lane = typename ops::lane;
  using vector = typename ops::vector;
  static constexpr std::int64_t n = ops::count;
  static constexpr std::int64_t group = n * radix;

#if HWY_TARGET != HWY_SCALAR
  using bits_tag = tag<bits_of<T>>;

  static HWY_INLINE hn::Vec<bits_tag> starts_by_lane(const std::uint32_t* words,
                                                     std::int64_t first_bit) {
    const hn::Rebind<std::uint32_t, bits_tag> narrow;
    const auto shift = static_cast<int>(first_bit % radix);
    words += first_bit / radix;
    const auto starts =
        hn::Or(hn::ShiftRightSame(hn::LoadU(narrow, words), shift),
               hn::ShiftLeftSame(hn::ShiftLeft<1>(hn::LoadU(narrow, words + 1)), 31 - shift));
    if constexpr (sizeof(T) == 4) {
      return starts;
    } else {
      return hn::PromoteTo(bits_tag(), starts);
    }
  }

  // Each lane takes the one before, and the first takes `first`.
  static HWY_INLINE vector handed_on(vector first, vector v) {
    const typename ops::tag_type d;
    const hn::RebindToSigned<decltype(d)> indices;
    const auto before = hn::Max(hn::Iota(indices, -1), hn::Zero(indices));
    return hn::IfThenElse(hn::FirstN(d, 1), first,
                          hn::TableLookupLanes(v, hn::IndicesFromVec(d, before)));
  }

  template <bool Exclusive>
  static HWY_NOINLINE void scan_group(const T* in, T* out, segment_cursor& at) {
    using turn = transposes<lane>;
    const typename ops::tag_type d;
    const auto starts = starts_by_lane(at.starts, at.bit);
    const vector start = ops::broadcast(from_word<T>(at.from.start));
    auto bit = hn::Set(bits_tag(), 1);
    const auto next_starts = [&]() UPSWEEP_SIMD_LAMBDA {
      const auto set = hn::RebindMask(d, hn::TestBit(starts, bit));
      bit = hn::Add(bit, bit);
      return set;
    };

    alignas(vector_bytes) std::array<lane, static_cast<std::size_t>(group)> turned;
    lane* column = turned.data();
    vector tails = ops::broadcast(ops::neutral());
#pragma GCC unroll 1
    for (std::int64_t j = 0; j < radix; j += turn::columns) {
      turn::read(reinterpret_cast<const lane*>(in) + j, radix, [&](vector raw) UPSWEEP_SIMD_LAMBDA {
        const vector x = ops::encode(raw);
        hn::Store(x, d, std::exchange(column, column + n));
        tails = ops::apply(hn::IfThenElse(next_starts(), start, tails), x);
      });
    }

    const vector carried = ops::broadcast(from_word<T>(at.run));
    vector run = handed_on(carried, tails);
    const auto unbroken = hn::RebindMask(d, hn::Eq(starts, hn::Zero(bits_tag())));
#pragma GCC unroll 1
    for (std::int64_t i = hn::AllFalse(d, unbroken) ? n : 1; i < n; ++i) {
      run = handed_on(carried, hn::IfThenElse(unbroken, ops::apply(run, tails), tails));
    }

    const vector first_output = ops::broadcast(from_word<T>(at.from.first_output));
    bit = hn::Set(bits_tag(), 1);
    column = turned.data();
#pragma GCC unroll 1
    for (std::int64_t j = 0; j < radix; j += turn::columns) {
      turn::write(reinterpret_cast<lane*>(out) + j, radix, [&]() UPSWEEP_SIMD_LAMBDA {
        const auto restarts = next_starts();
        const vector earlier = hn::IfThenElse(restarts, first_output, run);
        run = ops::apply(hn::IfThenElse(restarts, start, run),
                         hn::Load(d, std::exchange(column, column + n)));
        return ops::decode(Exclusive ? earlier : run);
      });
    }
    ops::store(run, reinterpret_cast<T*>(turned.data()));
    at.run = to_word(turned[n - 1]);
  }
#endif

 public:
  static void scan(const void* from, void* to, std::int64_t count, segment_cursor& at) {
    const T* in = static_cast<const T*>(from);
    T* out = static_cast<T*>(to);
#if HWY_TARGET != HWY_SCALAR
    if constexpr (sizeof(T) >= 4) {
      const auto take = at.from.exclusive ? scan_group<true> : scan_group<false>;
      for (; count >= group; count -= group, in += group, out += group, at.bit += group) {
        take(in, out, at);
      }
      if (count > group / 8) {
        if (at.may_read_on) return take(in, out, at);
        std::array<T, static_cast<std::size_t>(group)> padded{};
        std::copy_n(in, count, padded.begin());
        return take(padded.data(), out, at);
      }
    }
#endif
    const segment_cursor fixed = at;
    T run = from_word<T>(at.run);
#pragma GCC unroll 1
    for (std::int64_t i = 0; i < count; ++i) {
      const auto bit = static_cast<std::uint64_t>(fixed.bit + i);
      const bool restarts = (fixed.starts[bit / radix] >> bit % radix & 1U) != 0;
      const T earlier = restarts ? from_word<T>(fixed.from.first_output) : run;
      run = ops::combine(restarts ? from_word<T>(fixed.from.start) : run, element_at(in + i));
      out[i] = fixed.from.exclusive ? earlier : run;
    }
    at.run = to_word(run);
    at.bit += count;
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
