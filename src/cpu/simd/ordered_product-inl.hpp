// Floating-point products in the order: core/scaled.hpp, a run in each lane. Scaling by two is
// exact, so significands need normalising only at the end of a run, and a run that stays well
// inside the normal range need not be split at all.

#include "cpu/simd/transposes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
class ordered_product {
  using format = real_layout<T>;
  using integer_lane = std::make_signed_t<bits_of<T>>;
  using carry_type = carry<scaled<T>, true>;
  static constexpr std::int64_t n = lane_count<T>;

  static constexpr std::int64_t block = radix * radix;
  static constexpr std::int64_t group = n * radix;
  using vector = hn::Vec<tag<T>>;
  using exponent_vector = hn::Vec<tag<integer_lane>>;

  template <std::int64_t Count>
  struct split_values {
    alignas(vector_bytes) std::array<T, static_cast<std::size_t>(Count)> significands;
    alignas(vector_bytes) std::array<integer_lane, static_cast<std::size_t>(Count)> exponents;

    HWY_INLINE void store(vector significand, exponent_vector exponent, std::int64_t at) {
      hn::Store(significand, tag<T>(), significands.data() + at);
      hn::Store(exponent, tag<integer_lane>(), exponents.data() + at);
    }
  };

  // Returns the significands.
  static HWY_INLINE vector split_lanes(vector x, exponent_vector& exponents) {
    const tag<T> d;
    const tag<integer_lane> di;
    const auto mask = hn::Set(di, static_cast<integer_lane>(format::exponent));
    const auto tiny = hn::Eq(hn::And(hn::BitCast(di, x), mask), hn::Zero(di));
    x = hn::Mul(x, hn::IfThenElse(hn::RebindMask(d, tiny), hn::Set(d, power_of_two<T>(64)),
                                  hn::Set(d, T{1})));
    const auto field = hn::And(hn::BitCast(di, x), mask);
    const auto special = hn::Or(hn::Eq(field, hn::Zero(di)), hn::Eq(field, mask));
    const auto normal = hn::Or(hn::Xor(x, hn::BitCast(d, field)), hn::Set(d, T{0.5}));
    const auto offset =
        hn::IfThenElse(tiny, hn::Set(di, format::bias + 63), hn::Set(di, format::bias - 1));
    exponents = hn::Sub(hn::ShiftRight<format::fraction_width>(field), offset);
    return hn::IfThenElse(hn::RebindMask(d, special), x, normal);
  }

  static HWY_INLINE vector powers_of_two(exponent_vector exponents) {
    const auto biased = hn::Add(exponents, hn::Set(tag<integer_lane>(), format::bias));
    return hn::BitCast(tag<T>(), hn::ShiftLeft<format::fraction_width>(biased));
  }

  // The levels of a carry from 2 up, which hold still while a block is scanned.
  struct outer_levels {
    std::array<T, max_levels> significands;
    std::size_t count = 0;
    std::int64_t exponent = 0;

    HWY_INLINE explicit outer_levels(const carry_type& before) {
      for (int k = 2; k < before.depth(); ++k) {
        if (const auto& level = before.level(k)) {
          significands[count++] = level->significand;
          exponent += level->exponent;
        }
      }
    }

    [[nodiscard]] integer_lane exponent_with(std::int64_t inner) const {
      constexpr std::int64_t beyond_any_run = 1 << 20;
      return static_cast<integer_lane>(
          std::clamp(exponent + inner, -beyond_any_run, beyond_any_run));
    }

    // The outputs for one vector of `runs`, behind level 1's significand and all levels' exponent.
    template <class Runs>
    HWY_INLINE vector unsplit_lanes(const Runs& runs, std::int64_t at, vector inner,
                                    exponent_vector carried) const {
      const tag<T> d;
      const tag<integer_lane> di;
      vector product = hn::Mul(inner, hn::Load(d, runs.significands.data() + at));
#pragma GCC unroll 1
      for (std::size_t k = 0; k < count; ++k)
        product = hn::Mul(hn::Set(d, significands[k]), product);
      auto scale = hn::Add(carried, hn::Load(di, runs.exponents.data() + at));
      scale = hn::Min(hn::Max(scale, hn::Set(di, least_scale<T>)), hn::Set(di, greatest_scale<T>));
      const auto half = hn::ShiftRight<1>(scale);
      return hn::Mul(hn::Mul(product, powers_of_two(half)), powers_of_two(hn::Sub(scale, half)));
    }
  };

  static constexpr scaled<T> one{1, 0};

  static scaled<T> combine(scaled<T> a, scaled<T> b) { return scaled_product(a, b); }

  static void write_prefix(const carry_type& before, void* out) {
    *static_cast<T*>(out) = before.empty() ? T{1} : unsplit(before.prefix(combine));
  }

  // While a line's first run stays among normal numbers, scaling changes nothing.
  static bool take_plainly(const T* in, T* out, std::int64_t count, carry_type& before) {
    std::array<T, radix> products;
    T product = before.empty() ? T{1} : unsplit(*before.level(0));
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      products[i] = product *= in[i];
      if (!(std::abs(product) > std::numeric_limits<T>::min() && std::abs(product) < highest<T>))
        return false;
    }
    for (std::int64_t i = 0; out != nullptr && i < count; ++i)
      out[i] = opaque(products[static_cast<std::size_t>(i)]);
    before.advance(0, split(product), count, combine);
    return true;
  }

  // A run times one significand from each lane and level is then normal, and any exponent that two
  // powers of two cannot make gives zero or infinity.
  static constexpr int plain_range = format::bias - format::fraction_width - 4;

  // A run for each lane, all within one block. Only the first `count` elements move the carry.
  // Returns false, with nothing written, if a run leaves the plain range.
  static bool take_plain_group(const T* in, T* out, std::int64_t count, carry_type& before) {
    using turn = transposes<T>;
    const tag<T> d;
    const tag<integer_lane> di;
    alignas(vector_bytes) std::array<T, static_cast<std::size_t>(group)> runs;
    T* column = runs.data();
    vector product = hn::Set(d, T{1});
    vector least = product;
    vector greatest = product;
#pragma GCC unroll 4
    for (std::int64_t j = 0; j < radix; j += turn::columns) {
      prefetch_from(in + j * n, tuning::tile_lead);
      prefetch_from(in + j * n, tuning::tile_lead + cache_line);
      turn::read(in + j, radix, [&](vector x) UPSWEEP_SIMD_LAMBDA {
        hn::Store(product = hn::Mul(product, x), d, std::exchange(column, column + n));
        least = hn::Min(least, hn::Abs(product));
        greatest = hn::Max(greatest, hn::Abs(product));
      });
    }
    if (!hn::AllTrue(d, hn::And(hn::Gt(least, hn::Set(d, power_of_two<T>(-plain_range))),
                                hn::Lt(greatest, hn::Set(d, power_of_two<T>(plain_range))))))
      return false;

    split_values<n> totals;
    exponent_vector exponents;
    const vector significands = split_lanes(product, exponents);
    totals.store(significands, exponents, 0);
    const outer_levels outer(before);
    scaled<T> inner = before.level(1).value_or(one);
    split_values<n> bases;
    const auto whole_runs = static_cast<std::size_t>(count / radix);
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < n; ++lane) {
      bases.significands[lane] = inner.significand;
      bases.exponents[lane] = outer.exponent_with(inner.exponent);
      if (lane >= whole_runs) continue;
      inner.significand *= totals.significands[lane];
      inner.exponent += totals.exponents[lane];
    }
    if (whole_runs > 0) before.advance(1, scaled_product(inner, one), count & -radix, combine);
    if (count % radix != 0) {
      before.advance(0, {totals.significands[whole_runs], totals.exponents[whole_runs]},
                     count % radix, combine);
    }
    if (out == nullptr) return true;

    const auto bounded = [&](exponent_vector exponent) UPSWEEP_SIMD_LAMBDA {
      return hn::Min(hn::Max(exponent, hn::Set(di, 1 - format::bias)),
                     hn::Set(di, format::bias - 1));
    };
    const vector base = hn::Load(d, bases.significands.data());
    const exponent_vector carried = hn::Load(di, bases.exponents.data());
    // The first scaling is exact, unless the second then gives zero.
    const vector first_scale = powers_of_two(bounded(hn::Sub(carried, bounded(carried))));
    const vector second_scale = powers_of_two(bounded(carried));
    column = runs.data();
#pragma GCC unroll 1
    for (std::int64_t j = 0; j < radix; j += 4, column += 4 * n) {
      const auto scale = [&](auto... v) UPSWEEP_SIMD_LAMBDA {
#pragma GCC unroll 1
        for (std::size_t k = 0; k < outer.count; ++k)
          ((v = hn::Mul(hn::Set(d, outer.significands[k]), v)), ...);
        turn::write_four(out + j, radix, hn::Mul(hn::Mul(v, first_scale), second_scale)...);
      };
      const auto at = [&](std::int64_t k) UPSWEEP_SIMD_LAMBDA {
        return hn::Mul(base, hn::Load(d, column + k * n));
      };
      scale(at(0), at(1), at(2), at(3));
    }
    return true;
  }

  // The same for fewer elements, which are padded with ones.
  static bool take_part_of_group(const T* in, T* out, std::int64_t count, carry_type& before) {
    std::array<T, static_cast<std::size_t>(group)> padded;
    std::fill(std::copy_n(in, count, padded.begin()), padded.end(), T{1});
    if (!take_plain_group(padded.data(), out != nullptr ? padded.data() : out, count, before))
      return false;
    if (out != nullptr) std::copy_n(padded.begin(), count, out);
    return true;
  }

  // A whole run for each lane, all within one block.
  static void take_group(const T* in, T* out, carry_type& before) {
    using turn = transposes<T>;
    split_values<group> runs;
    vector product = hn::Set(tag<T>(), T{1});
    exponent_vector exponent = hn::Zero(tag<integer_lane>());
    std::int64_t at = 0;
#pragma GCC unroll 1
    for (std::int64_t j = 0; j < radix; j += turn::columns) {
      turn::read(in + j, radix, [&](vector x) UPSWEEP_SIMD_LAMBDA {
        exponent_vector own;
        product = hn::Mul(product, split_lanes(x, own));
        exponent = hn::Add(exponent, own);
        runs.store(product, exponent, std::exchange(at, at + n));
      });
    }

    const outer_levels outer(before);
    scaled<T> inner = before.level(1).value_or(one);
    split_values<n> bases;
    for (std::size_t lane = 0; lane < n; ++lane) {
      bases.significands[lane] = inner.significand;
      bases.exponents[lane] = outer.exponent_with(inner.exponent);
      constexpr std::size_t last = group - n;
      inner = scaled_product(inner, {runs.significands[last + lane], runs.exponents[last + lane]});
    }
    before.advance(1, inner, group, combine);
    if (out == nullptr) return;

    const vector base = hn::Load(tag<T>(), bases.significands.data());
    const exponent_vector carried = hn::Load(tag<integer_lane>(), bases.exponents.data());
    at = 0;
#pragma GCC unroll 1
    for (std::int64_t j = 0; j < radix; j += turn::columns) {
      turn::write(out + j, radix, [&]() UPSWEEP_SIMD_LAMBDA {
        return outer.unsplit_lanes(runs, std::exchange(at, at + n), base, carried);
      });
    }
  }

  static void take_part_of_run(const T* in, T* out, std::int64_t count, carry_type& before) {
    std::array<T, radix> padded;
    if (count < radix) {
      padded.fill(T{1});
      std::copy_n(in, count, padded.begin());
      in = padded.data();
    }
    split_values<radix> run;
    for (std::int64_t i = 0; i < radix; i += n) {
      exponent_vector exponents;
      const vector significands = split_lanes(hn::LoadU(tag<T>(), in + i), exponents);
      run.store(significands, exponents, i);
    }
    scaled<T> start = before.level(0).value_or(one);
    integer_lane exponent = 0;
    for (std::size_t i = 0; i < radix; ++i) {
      run.significands[i] = start.significand *= run.significands[i];
      run.exponents[i] = exponent += run.exponents[i];
    }
    if (out != nullptr) {
      const outer_levels outer(before);
      const scaled<T> inner = before.level(1).value_or(one);
      const vector base = hn::Set(tag<T>(), inner.significand);
      const exponent_vector carried =
          hn::Set(tag<integer_lane>(), outer.exponent_with(inner.exponent + start.exponent));
      T* to = count < radix ? padded.data() : out;
      for (std::int64_t i = 0; i < radix; i += n)
        hn::StoreU(outer.unsplit_lanes(run, i, base, carried), tag<T>(), to + i);
      if (count < radix) std::copy_n(padded.begin(), count, out);
    }
    scaled<T> total = split(start.significand);
    total.exponent += start.exponent + exponent;
    before.advance(0, total, count, combine);
  }

  // With a null `to`, only the carry moves.
  static void inclusive_scan(const void* from, void* to, std::int64_t count, carry_type& before) {
    if (before.position() == 0 && count > 0 && count <= radix &&
        take_plainly(static_cast<const T*>(from), static_cast<T*>(to), count, before))
      return;
    for (std::int64_t done = 0, length = 0; done < count; done += length) {
      const T* in = static_cast<const T*>(from) + done;
      T* out = to != nullptr ? static_cast<T*>(to) + done : nullptr;
      length = std::min({count - done, group, block - before.position() % block});
      if (!before.level(0)) {
        if (length == group) {
          if (!take_plain_group(in, out, group, before)) take_group(in, out, before);
          continue;
        }
        if (take_part_of_group(in, out, length, before)) continue;
      }
      length = std::min(length, radix - before.position() % radix);
      take_part_of_run(in, out, length, before);
    }
  }

  static void reduce(const void* in, std::int64_t count, carry_type& before) {
    inclusive_scan(in, nullptr, count, before);
  }

 public:
  static constexpr kernel_set<carry_type> kernels{.tile_size = radix * radix * radix,
                                                  .inclusive_scan = inclusive_scan,
                                                  .reduce = reduce,
                                                  .write_prefix = write_prefix,
                                                  .combine = combine};
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
