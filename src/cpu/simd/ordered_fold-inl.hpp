// Floating-point sums, and plain products, in the order. A run of 32 is a chain, so each lane takes
// a run of its own and transposes carry the values between memory and lanes.

#include "cpu/simd/drain-inl.hpp"
#include "cpu/simd/transposes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// `In` may be a 16-bit float, which widens as it is loaded. With `Skips`, a NaN is read as +0.
template <class T, class Op, class In = T, bool Skips = false>
class ordered_fold {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  using carry_type = carry<T, true>;
  static constexpr std::int64_t n = ops::count;
  static constexpr std::int64_t block = radix * radix;
  static constexpr std::int64_t tile_size = radix * block;
  static constexpr bool may_narrow = std::same_as<In, float16>;
  using drain_type = tile_drain<ops, carry_type, radix, block, may_narrow>;

  using turn = transposes<T>;
  static constexpr std::int64_t columns = turn::columns;

  static HWY_INLINE vector present(vector x) {
    if constexpr (Skips) x = hn::IfThenElseZero(hn::Eq(x, x), x);
    return x;
  }

  static HWY_INLINE T element(const In* at) {
    const T x = ops::element(at);
    if constexpr (Skips) return hn::GetLane(present(ops::broadcast(x)));  // with no branch
    return x;
  }

  // Folds the next `columns` elements of each lane's run into `run`. With `Write`, it stores each.
  template <bool Write>
  static HWY_INLINE vector fold_columns(vector run, const In* in, T* out) {
    std::array<T, static_cast<std::size_t>(columns * n)> results;  // it stays in registers
    T* next = results.data();
    turn::read(in, radix, [&](vector x) UPSWEEP_SIMD_LAMBDA {
      ops::store(run = ops::apply(run, present(x)), std::exchange(next, next + n));
    });
    if constexpr (Write) {
      next = results.data();
      turn::write(out, radix,
                  [&]() UPSWEEP_SIMD_LAMBDA { return ops::load(std::exchange(next, next + n)); });
    }
    return run;
  }

  // One whole run in each lane. Returns the totals.
  template <bool Write>
  static HWY_INLINE vector fold_runs(const In* in, T* out) {
    vector run = ops::broadcast(ops::neutral());
#pragma GCC unroll 8
    for (std::int64_t j = 0; j < radix; j += columns) {
      // Scans of data past the cache are asked for by their schedules.
      for (std::int64_t line = 0; !Write && line < columns * n * width_of<In>; line += cache_line)
        prefetch_from(in + j * n, tuning::tile_lead + line);
      run = fold_columns<Write>(run, in + j, Write ? out + j : out);
    }
    return run;
  }

  // For runs too few to fill the lanes. Taking some together overlaps their chains.
  template <bool Write, std::size_t Runs>
  static HWY_INLINE void fold_runs_singly(const In* in, T* out, std::int64_t first,
                                          std::array<T, radix>& totals) {
    std::array<T, Runs> runs;
    runs.fill(ops::neutral());
#pragma GCC unroll 32
    for (std::int64_t j = first; j < first + radix; ++j) {
      for (std::int64_t at = j; T & run : runs) {
        run = combine(run, element(in + at));
        if constexpr (Write) out[at] = run;
        at += radix;
      }
    }
    std::copy(runs.begin(), runs.end(), totals.begin() + first / radix);
  }

  static T combine(T a, T b) { return ops::combine(a, b); }

  static void write_prefix(const carry_type& before, void* out) {
    *static_cast<T*>(out) = before.empty() ? identity<Op, T>() : before.prefix(combine);
  }

  // The levels of a carry from 2 up, which hold still while a block is scanned.
  struct outer_levels {
    std::array<T, max_levels> values;
    std::size_t count = 0;

    HWY_INLINE explicit outer_levels(const carry_type& before) {
      for (int k = 2; k < before.depth(); ++k) {
        if (const auto& level = before.level(k)) values[count++] = *level;
      }
    }

    HWY_INLINE void apply_to_run(T inner, T* run) const {
      for (T* at = run; at < run + radix; at += 4 * n) {
        const vector carry = ops::broadcast(inner);
        write_carried<ops, false>(at, values.data(), count, ops::apply(carry, ops::load(at)),
                                  ops::apply(carry, ops::load(at + n)),
                                  ops::apply(carry, ops::load(at + 2 * n)),
                                  ops::apply(carry, ops::load(at + 3 * n)));
      }
    }
  };

  // Up to the end of the current run. Returns how many elements that is.
  template <bool Write>
  static HWY_INLINE std::int64_t take_part_of_run(const In* in, T* out, std::int64_t count,
                                                  carry_type& before) {
    count = std::min(count, radix - before.position() % radix);
    T run = before.level(0).value_or(ops::neutral());
    for (std::int64_t i = 0; i < count; ++i) {
      run = combine(run, element(in + i));
      if constexpr (Write) out[i] = run;
    }
    for (int k = 1; Write && k < before.depth(); ++k) {
      if (const std::optional<T> level = before.level(k)) {
        for (std::int64_t i = 0; i < count; ++i) out[i] = combine(*level, out[i]);
      }
    }
    before.advance(0, run, count, combine);
    return count;
  }

  // Whole runs, up to the end of the current block.
  template <bool Write>
  static HWY_INLINE std::int64_t take_runs(const In* in, T* out, std::int64_t count,
                                           carry_type& before) {
    count = std::min(count & -radix, block - before.position() % block);
    std::array<T, radix> totals;
    std::int64_t i = 0;
    for (; i + n * radix <= count; i += n * radix) {
      ops::store(fold_runs<Write>(in + i, Write ? out + i : out), totals.data() + i / radix);
    }
    // The last lanes overlap those before.
    if (!Write && 0 < i && i + radix < count) {
      ops::store(fold_runs<false>(in + count - n * radix, out), totals.data() + count / radix - n);
      i = count;
    }
    for (; Write && n > 4 && i + 4 * radix <= count; i += 4 * radix)
      fold_runs_singly<Write, 4>(in, out, i, totals);
    for (; i + 2 * radix <= count; i += 2 * radix) fold_runs_singly<Write, 2>(in, out, i, totals);
    if (i < count) fold_runs_singly<Write, 1>(in, out, i, totals);
    const outer_levels outer(before);
    T inner = before.level(1).value_or(ops::neutral());
    for (std::int64_t r = 0; r < count / radix; ++r) {
      if constexpr (Write) outer.apply_to_run(inner, out + r * radix);
      inner = combine(inner, totals[static_cast<std::size_t>(r)]);
    }
    before.advance(1, inner, count, combine);
    return count;
  }

  template <bool Write>
  static HWY_INLINE void take(const In* in, T* out, std::int64_t count, carry_type& before) {
    while (count > 0) {
      const std::int64_t taken = count < radix || before.level(0)
                                     ? take_part_of_run<Write>(in, out, count, before)
                                     : take_runs<Write>(in, out, count, before);
      in += taken;
      if constexpr (Write) out += taken;
      count -= taken;
    }
  }

  static void inclusive_scan(const void* in, void* out, std::int64_t count, carry_type& before) {
    take<true>(static_cast<const In*>(in), static_cast<T*>(out), count, before);
  }

  static constexpr std::int64_t group = n * radix;  // a run for each lane
  static constexpr std::int64_t group_bytes = group * width_of<T>;

  // Scans a group behind `before`, the total of its block so far, and returns the new one.
  // `pause` comes four times, so that the caller's reads and writes are spread out.
  template <bool Backwards, class Pause>
  static HWY_INLINE T scan_group(const In* in, T* out, T before, const Pause& pause) {
    const auto place = [](std::int64_t i, std::int64_t size, std::int64_t whole) {
      return Backwards ? whole - size - i : i;
    };
    alignas(vector_bytes) std::array<T, static_cast<std::size_t>(group)> turned;
    vector run = ops::broadcast(ops::neutral());
#pragma GCC unroll 16
    for (std::int64_t j = 0; j < radix; j += columns) {
      if (j % (radix / 2) == 0) pause();
      std::int64_t taken = j;
      turn::template read<Backwards>(in + place(j, columns, radix), radix,
                                     [&](vector x) UPSWEEP_SIMD_LAMBDA {
                                       ops::store(run = ops::apply(run, present(x)),
                                                  turned.data() + place(taken++, 1, radix) * n);
                                     });
    }
    alignas(vector_bytes) std::array<T, static_cast<std::size_t>(n)> bases;
#pragma GCC unroll 8
    for (std::int64_t lane = 0; lane < n; ++lane) {
      bases.data()[place(lane, 1, n)] = before;
      before = combine(before, turned.data()[place(radix - 1, 1, radix) * n + place(lane, 1, n)]);
    }
    const vector base = ops::load(bases.data());
    const T* column = turned.data();
#pragma GCC unroll 16
    for (std::int64_t j = 0; j < radix; j += columns) {
      if (j % (radix / 2) == 0) pause();
      turn::write(out + j, radix, [&]() UPSWEEP_SIMD_LAMBDA {
        return ops::apply(base, ops::load(std::exchange(column, column + n)));
      });
    }
    return before;
  }

  template <bool Backwards>
  static T fill(const tile_input& in, scanned_tile<carry_type>& into,
                const tile_output<carry_type>* held) {
    constexpr std::int64_t lead = tuning::ordered_tile_lead;
    constexpr std::int64_t onward = Backwards ? -1 : 1;
    constexpr std::int64_t tile_bytes = tile_size * width_of<In>;
    T* out = reinterpret_cast<T*>(into.first_part);
    drain_type drain(held);
    // The drain keeps ahead, since this may write over what it reads.
    for (std::int64_t i = 0; i < group_bytes / drain_step_bytes + 3; ++i) drain.step();
    T inner = ops::neutral();
    for (std::int64_t done = 0; done < tile_size; done += group) {
      const std::int64_t at = Backwards ? tile_size - group - done : done;
      const In* from = static_cast<const In*>(in.first) +
                       at / block * (in.part_stride / width_of<In>)+at % block;
      std::int64_t ahead = onward * lead;
      if (done * width_of<In> + lead >= tile_bytes) ahead += in.next_tile - onward * tile_bytes;
      std::int64_t asked_for =
          group_bytes < drain_step_bytes ? done * width_of<T> % drain_step_bytes : 0;
      inner = scan_group<Backwards>(
          from, out + at / block * drain_type::part_stride + at % block,
          done % block == 0 ? ops::neutral() : inner, [&]() UPSWEEP_SIMD_LAMBDA {
            if (asked_for % drain_step_bytes == 0) {
              prefetch_step(from, ahead + asked_for / (width_of<T> / width_of<In>));
              drain.step();
            }
            asked_for += group_bytes / 4;
          });
    }
    drain.finish();
    T total = ops::neutral();
    for (std::int64_t done = 0; done < radix; ++done) {
      const std::int64_t p = Backwards ? radix - 1 - done : done;
      T* part = out + p * drain_type::part_stride;
      into.before_part[static_cast<std::size_t>(p)] = total;
      part[Backwards ? block : -1] = ops::neutral();
      // The drain multiplies some padding too, which must not seem to leave the range.
      constexpr std::int64_t padding = part_padding / width_of<T>;
      if constexpr (std::same_as<Op, multiplies>) std::fill_n(part - padding, padding, T{1});
      total = combine(total, part[Backwards ? 0 : block - 1]);
    }
    return total;
  }

 public:
  static void reduce(const void* in, std::int64_t count, carry_type& before) {
    take<false>(static_cast<const In*>(in), nullptr, count, before);
  }

  static constexpr kernel_set<carry_type> kernels = [] {
    kernel_set<carry_type> all{tile_size, inclusive_scan, reduce,     write_prefix,
                               combine,   radix,          fill<false>};
    if constexpr (std::same_as<In, T> && std::same_as<Op, plus> && !Skips)
      all.fill_backwards = fill<true>;
    all.drain = drain_type::drain_all;
    all.refills = true;
    all.drains_to_float16 = may_narrow;
    return all;
  }();
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
