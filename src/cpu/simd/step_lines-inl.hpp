// The recurrence along one line. Each lane takes a run.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_STEP_LINES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_STEP_LINES_INL_HPP
#undef UPSWEEP_SIMD_STEP_LINES_INL_HPP
#else
#define UPSWEEP_SIMD_STEP_LINES_INL_HPP
#endif

#include "cpu/simd/steps-inl.hpp"
#include "cpu/simd/transposes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
class step_lines {
  using carry_type = carry<affine<T>, true>;
  using math = step_lanes<tag<T>>;
  using vector = hn::Vec<tag<T>>;
  static constexpr std::int64_t n = lane_count<T>;
  static constexpr std::int64_t group_size = n * radix;

 public:
  static void take_line(step_pointers<T> at, std::int64_t count, const step_leads& ahead,
                        carry_type& before) {
    while (count > 0) {
      const bool fills_lanes =
          n > 1 && !before.level(0) && count >= std::min(group_size, tuning::least_steps_in_lanes);
      std::int64_t length = count;
      if (!fills_lanes) {
        take_run(at, length = std::min(count, radix - before.position() % radix), before);
      } else if (count >= group_size) {
        take_groups(at, length -= count % group_size, ahead, before);
      } else {
        take_padded_group(at, length, ahead, before);
      }
      at = at.after(length), count -= length;
    }
  }

  static affine<T> fold_block(step_pointers<T> at, std::uintptr_t ahead, folded_block<T>& block) {
    return fold(at, radix * radix, ahead, true, std::nullopt, block);
  }

  static void write_block(const folded_block<T>& block, const carry_type& before,
                          std::uintptr_t ahead, T* out) {
    write(block, radix * radix, before, ahead, out);
  }

  static void scan_segments(step_pointers<T> at, const std::int64_t* offsets, std::int64_t count,
                            const affine<T>* init) {
    for (std::int64_t k = 0; k < count; ++k) {
      std::int64_t i = offsets[k] - offsets[0];
      const std::int64_t end = offsets[k + 1] - offsets[0];
      if (i == end) continue;
      T value = at.terms[i];
      if (init != nullptr) value = times(at.gains[i], init->value) + value;
      at.out[i] = value;
      while (++i < end) at.out[i] = value = times(at.gains[i], value) + at.terms[i];
    }
  }

 private:
  // As `amplified` and `compose_steps`, with their tests off the chain from step to step.
  static HWY_INLINE T times(T gain, T x) {
    const T product = gain * x;
    if (HWY_LIKELY(!is_nan_quickly(product))) return product;
    return amplified_slowly(gain, x);
  }
  static HWY_INLINE affine<T> compose(affine<T> first, affine<T> then) {
    const affine<T> both{then.gain * first.gain, then.gain * first.value + then.value};
    if (HWY_LIKELY(!__builtin_isunordered(both.gain, both.value))) return both;
    return compose_slowly(first, then);
  }
  static HWY_INLINE bool is_nan_quickly(T x) { return __builtin_isunordered(x, x); }
  [[gnu::noinline, gnu::const]] static T amplified_slowly(T gain, T x) {
    return amplified(gain, x);
  }
  [[gnu::noinline, gnu::const]] static affine<T> compose_slowly(affine<T> first, affine<T> then) {
    return compose_steps{}(first, then);
  }

  // The levels of a carry from `lowest` up that hold anything.
  struct outer_levels {
    std::array<affine<T>, max_levels> held;
    std::size_t count = 0;

    outer_levels(const carry_type& before, int lowest) {
      for (int k = lowest, depth = before.depth(); k < depth; ++k) {
        if (const auto& level = before.level(k)) held[count++] = *level;
      }
    }

    // How many can change a value other than -0, when `is_faded` says that the gain inside them is
    // 0. Gains that decay soon reach 0, and finite levels beyond that add only zeros.
    [[nodiscard]] std::size_t felt(bool is_faded) const {
      std::size_t found = 0;
      for (; !is_faded && found < count; ++found) is_faded = held[found].gain == 0;
      for (std::size_t k = found; k < count; ++k) {
        if (!__builtin_isfinite(held[k].gain) || !__builtin_isfinite(held[k].value)) return count;
      }
      return found;
    }
  };

  static void take_run(step_pointers<T> at, std::int64_t count, carry_type& before) {
    const outer_levels outer(before, 1);
    affine<T> run = before.joined(0, {at.gains[0], at.terms[0]}, compose_steps{});
    for (std::int64_t i = 0;;) {
      if (at.out != nullptr) {
        affine<T> all = run;
        for (std::size_t k = 0; k < outer.count; ++k) all = compose(outer.held[k], all);
        at.out[i] = all.value;
      }
      if (++i == count) break;
      run = compose(run, {at.gains[i], at.terms[i]});
    }
    before.advance(0, run, count, compose_steps{});
  }

  [[gnu::noinline]] static void take_padded_group(step_pointers<T> at, std::int64_t count,
                                                  const step_leads& ahead, carry_type& before) {
    HWY_ALIGN std::array<T, std::size_t{group_size}> gains;
    HWY_ALIGN std::array<T, std::size_t{group_size}> terms;
    std::fill(std::copy_n(at.gains, count, gains.begin()), gains.end(), T{0});
    std::fill(std::copy_n(at.terms, count, terms.begin()), terms.end(), T{0});
    take_groups({gains.data(), terms.data(), at.out != nullptr ? terms.data() : nullptr}, count,
                ahead, before);
    if (at.out != nullptr) std::copy_n(terms.data(), count, at.out);
  }

  // Each turn of the loops below takes four vectors, and asks for as much that lies ahead.
  static HWY_INLINE void prefetch_turn(std::uintptr_t& ahead) {
    if (ahead == 0) return;
    for (std::int64_t byte = 0; byte < 4 * n * width_of<T>; byte += cache_line, ahead += cache_line)
      prefetch_address<1>(ahead);
  }

  // Groups take turns, so that their chains overlap. Returns whether it needs doing again.
  template <bool Exact>
  static HWY_INLINE bool fold_runs(step_pointers<T> at, std::int64_t runs, std::uintptr_t ahead,
                                   bool keeps_rows, folded_runs<T>& rows) {
    const tag<T> d;
    vector sum = hn::Zero(d);
    for (std::int64_t j = 0; j < radix; j += 4) {
      for (std::int64_t run = 0; run < runs; run += n) {
        prefetch_turn(ahead);
        vector g0 = sum, g1 = sum, g2 = sum, g3 = sum;  // NOLINT(readability-isolate-declaration)
        vector v0 = sum, v1 = sum, v2 = sum, v3 = sum;  // NOLINT(readability-isolate-declaration)
        transposes<T>::read_four(at.gains + run * radix + j, radix, g0, g1, g2, g3);
        transposes<T>::read_four(at.terms + run * radix + j, radix, v0, v1, v2, v3);
        run_steps<T>* const row = &entry(rows, j);
        if (j > 0) {
          math::template precede<Exact>(hn::Load(d, row[-1].gains.data() + run),
                                        hn::Load(d, row[-1].values.data() + run), g0, v0);
        }
        math::template precede<Exact>(g0, v0, g1, v1);
        math::template precede<Exact>(g1, v1, g2, v2);
        math::template precede<Exact>(g2, v2, g3, v3);
        const auto keep = [&](int k, vector gain, vector value) UPSWEEP_SIMD_LAMBDA {
          hn::Store(gain, d, row[k].gains.data() + run);
          hn::Store(value, d, row[k].values.data() + run);
        };
        if (keeps_rows) keep(0, g0, v0), keep(1, g1, v1), keep(2, g2, v2);
        keep(3, g3, v3);
        if (j + 4 == radix) sum = hn::Add(sum, hn::Add(g3, v3));
      }
    }
    return math::has_nan(sum);
  }

  [[gnu::noinline]] static void fold_runs_exactly(step_pointers<T> at, std::int64_t runs,
                                                  folded_runs<T>& rows) {
    fold_runs<true>(at, runs, 0, true, rows);
  }

  // Gives each of `runs` the earlier ones of its block, of which `whole` count, and returns all
  // those. `fold` has what came before, unless it `is_empty`.
  template <bool Exact>
  static HWY_INLINE affine<T> fold_totals(const run_steps<T>& totals, std::int64_t whole,
                                          std::int64_t runs, affine<T> fold, bool is_empty,
                                          run_steps<T>& earlier) {
    for (std::int64_t run = 0; run < runs; ++run) {
      entry(earlier.gains, run) = fold.gain, entry(earlier.values, run) = fold.value;
      const affine<T> total = totals.of(run);
      if (run >= whole) continue;
      if (run == 0 && is_empty) {
        fold = total;
      } else if constexpr (Exact) {
        fold = compose_steps{}(fold, total);
      } else {
        fold = {opaque(total.gain * fold.gain), total.gain * fold.value + total.value};
      }
    }
    return fold;
  }

  // Returns whether it needs doing again.
  template <bool Exact>
  static HWY_INLINE bool write_runs(const folded_block<T>& block, std::int64_t runs, bool is_first,
                                    const outer_levels& outer, std::uintptr_t ahead, T* out) {
    const tag<T> d;
    const hn::RebindToSigned<decltype(d)> as_integers;
    auto least = hn::Zero(as_integers);  // -0 is the least integer
    vector sum = hn::Zero(d);
    for (std::int64_t run = 0; run < runs; run += n) {
      const vector before_gain = hn::Load(d, block.earlier.gains.data() + run);
      const vector before_value = hn::Load(d, block.earlier.values.data() + run);
      const std::size_t levels =
          Exact ? outer.count : outer.felt(hn::AllTrue(d, hn::Eq(before_gain, hn::Zero(d))));
      const auto has_none = hn::FirstN(d, run == 0 && is_first ? 1 : 0);
      for (std::int64_t j = 0; j < radix; j += 4) {
        prefetch_turn(ahead);
        const auto start = [&](std::int64_t k, vector& gain, vector& value) UPSWEEP_SIMD_LAMBDA {
          const vector own = hn::Load(d, entry(block.rows, j + k).values.data() + run);
          gain = hn::Load(d, entry(block.rows, j + k).gains.data() + run), value = own;
          math::template precede<Exact>(before_gain, before_value, gain, value);
          value = hn::IfThenElse(has_none, own, value);
        };
        vector g0 = sum, g1 = sum, g2 = sum, g3 = sum;  // NOLINT(readability-isolate-declaration)
        vector v0 = sum, v1 = sum, v2 = sum, v3 = sum;  // NOLINT(readability-isolate-declaration)
        start(0, g0, v0), start(1, g1, v1), start(2, g2, v2), start(3, g3, v3);
        for (std::size_t k = 0; k < levels; ++k) {
          const vector gain = hn::Set(d, outer.held[k].gain);
          const vector value = hn::Set(d, outer.held[k].value);
          math::template precede<Exact>(gain, value, g0, v0);
          math::template precede<Exact>(gain, value, g1, v1);
          math::template precede<Exact>(gain, value, g2, v2);
          math::template precede<Exact>(gain, value, g3, v3);
        }
        sum = hn::Add(sum, hn::Add(hn::Add(v0, v1), hn::Add(v2, v3)));
        if (levels < outer.count) {
          const auto lesser = [&](vector a, vector b) UPSWEEP_SIMD_LAMBDA {
            return hn::Min(hn::BitCast(as_integers, a), hn::BitCast(as_integers, b));
          };
          least = hn::Min(least, hn::Min(lesser(v0, v1), lesser(v2, v3)));
        }
        transposes<T>::write_four(out + run * radix + j, radix, v0, v1, v2, v3);
      }
    }
    const auto minus_zero = hn::BitCast(as_integers, hn::SignBit(d));
    return math::has_nan(sum) || !hn::AllFalse(as_integers, hn::Eq(least, minus_zero));
  }

  [[gnu::noinline]] static void write_runs_exactly(const folded_block<T>& block, std::int64_t runs,
                                                   bool is_first, const outer_levels& outer,
                                                   T* out) {
    write_runs<true>(block, runs, is_first, outer, 0, out);
  }

  // Reads whole groups, of which `count` elements are the line's. Returns `start` and their whole
  // runs, composed.
  [[gnu::noinline]] static affine<T> fold(step_pointers<T> at, std::int64_t count,
                                          std::uintptr_t ahead, bool keeps_rows,
                                          const std::optional<affine<T>>& start,
                                          folded_block<T>& block) {
    const std::int64_t runs = divided_up(count, group_size) * n;
    if (fold_runs<false>(at, runs, ahead, keeps_rows, block.rows))
      fold_runs_exactly(at, runs, block.rows);
    const affine<T> first = start.value_or(affine<T>{1, 0});
    const affine<T> total =
        fold_totals<false>(block.rows.back(), count / radix, runs, first, !start, block.earlier);
    if (!__builtin_isunordered(total.gain, total.value)) return total;
    return fold_totals<true>(block.rows.back(), count / radix, runs, first, !start, block.earlier);
  }

  // Writes whole groups too.
  [[gnu::noinline]] static void write(const folded_block<T>& block, std::int64_t count,
                                      const carry_type& before, std::uintptr_t ahead, T* out) {
    const std::int64_t runs = divided_up(count, group_size) * n;
    const outer_levels outer(before, 2);
    if (write_runs<false>(block, runs, !before.level(1), outer, ahead, out))
      write_runs_exactly(block, runs, !before.level(1), outer, out);
  }

  [[gnu::noinline]] static void take_groups(step_pointers<T> at, std::int64_t count,
                                            const step_leads& ahead, carry_type& before) {
    const std::int64_t rest = count % radix;
    folded_block<T> block;
    const affine<T> total =
        fold(at, count, ahead.gains, at.out != nullptr || rest > 0, before.level(1), block);
    if (at.out != nullptr) write(block, count, before, ahead.terms, at.out);
    if (count > rest) before.advance(1, total, count - rest, compose_steps{});
    if (rest > 0)
      before.advance(0, entry(block.rows, rest - 1).of(count / radix), rest, compose_steps{});
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
