// argmin and argmax down long columns. Keeping an index in each lane costs several times what the
// extreme does, so blocks of rows are only reduced, and each column's best block is read again.

#include "cpu/schedules.hpp"

namespace upsweep::detail {
namespace {

template <class T, class Op>
class block_search {
  // Each column's extreme, and the first row of its block.
  using findings = std::vector<indexed<T>>;

 public:
  block_search(const plan& how, const group_plan& groups)
      : how_(how),
        groups_(groups),
        in_(how.call.in),
        reduce_(how.batch_kernels()->reduce_columns),
        nothing_(how.start()),
        // The two costs are least near the root of the length.
        block_(std::min(
            std::int64_t{1} << (std::bit_width(static_cast<std::uint64_t>(in_.size)) + 1) / 2,
            tuning::most_rows_in_a_block)) {}

  void run() const {
    const auto width =
        static_cast<std::size_t>(std::min(groups_.width + groups_.least, groups_.across().extent));
    const team threads = how_.threads;
    std::vector<findings> found(static_cast<std::size_t>(threads.count), findings(width));
    if (!groups_.shares_each_group()) {
      return share_groups(groups_, [&](int number, std::int64_t first, std::int64_t last) {
        for (std::int64_t index = first; index < last; ++index) {
          take_rows(groups_.group(index), 0, in_.size, entry(found, number));
          store(groups_.group(index), entry(found, number));
        }
      });
    }
    const std::int64_t share = divided_up(in_.size, threads.count);
    const std::int64_t shares = divided_up(in_.size, share);
    for (std::int64_t index = 0; index < groups_.groups(); ++index) {
      const line_group group = groups_.group(index);
      for_each_tile(threads, shares, [&](int /*number*/, std::int64_t k) {
        take_rows(group, k * share, std::min(in_.size, (k + 1) * share), entry(found, k));
      });
      for (std::int64_t k = 1; k < shares; ++k)
        std::ranges::transform(found[0], entry(found, k), found[0].begin(),
                               search_arithmetic<T, Op>{});
      store(group, found[0]);
    }
  }

 private:
  void take_rows(const line_group& group, std::int64_t begin, std::int64_t end,
                 findings& best) const {
    chunk_buffer levels;
    chunk_buffer totals;
    const T* const extremes = reinterpret_cast<const T*>(totals.bytes.data());
    for (std::int64_t row = begin; row < end; row += block_) {
      reduce_({in_.address(group.first.in + row * in_.stride), in_.stride, totals.bytes.data(), 0,
               std::min(block_, end - row), group.lines, how_.exceeds_cache},
              nothing_, {levels.bytes.data(), chunk_size, 0});
      for (std::int64_t k = 0; k < group.lines; ++k) {
        indexed<T>& own = entry(best, k);
        const bool wins = row == begin || beats(extremes[k], own.value);
        // With no branch.
        own.index ^= (own.index ^ row) & -std::int64_t{wins};
        const std::array<T, 2> both{own.value, extremes[k]};
        own.value = both[wins ? 1 : 0];
      }
    }
  }

  // The library is built to honour NaN, so this is quicker than `outranks`.
  static bool beats(T later, T earlier) {
    const bool stands = std::same_as<Op, maximum> ? later <= earlier : later >= earlier;
    return !stands & (earlier == earlier);  // NOLINT(misc-redundant-expression)
  }

  void store(const line_group& group, const findings& best) const {
    std::array<std::int64_t, chunk_size> indices;
    for (std::int64_t k = 0; k < group.lines; ++k) {
      auto [row, value] = entry(best, k);
      const T* const column = reinterpret_cast<const T*>(in_.address(group.first.in + k));
      while (row + 1 < in_.size && beats(value, element_at(column + row * in_.stride))) ++row;
      entry(indices, k) = row;
    }
    how_.writer().write_rows({group.first.out, 0, groups_.across().out_stride, 1, group.lines},
                             reinterpret_cast<const std::byte*>(indices.data()), 0);
  }

  const plan& how_;
  const group_plan& groups_;
  const operand& in_;
  batch_kernels::column_kernel reduce_;
  line_start nothing_;
  std::int64_t block_;
};

}  // namespace

void search_by_blocks(const plan& how, const group_plan& groups) {
  with_type(how.accumulator, [&]<class T>() {
    if constexpr (listed_number<T>) {
      how.call.op == operator_index<maximum> ? block_search<T, maximum>(how, groups).run()
                                             : block_search<T, minimum>(how, groups).run();
    }
  });
}

}  // namespace upsweep::detail
