// The minimum and maximum down columns, with each NaN skipped where it is read.

#include "cpu/schedules.hpp"

namespace upsweep::detail {
namespace {

template <class Key>
void take_columns(const plan& how, const group_plan& groups) {
  const operand& in = how.call.in;
  const auto kernel = entry(how.table.gaps->of(in.type).skipping_columns, how.call.op);
  const auto start = static_cast<const word_carry*>(how.call.before)->level(0);
  const std::int64_t width = std::min(groups.width + groups.least, groups.across().extent);
  // Each thread has a row of keys, with no cache line in common.
  const std::int64_t pitch = width + cache_line;
  std::vector<Key> rows(static_cast<std::size_t>(how.threads.count * pitch));
  const auto keys_of = [&](std::int64_t number) { return rows.data() + number * pitch; };
  const auto better = [&](Key a, Key b) {
    return how.call.op == operator_index<minimum> ? std::min(a, b) : std::max(a, b);
  };
  const auto take = [&](const line_group& group, std::int64_t begin, std::int64_t end, Key* keys) {
    kernel({in.address(group.first.in + begin * in.stride), in.stride, keys, 0, end - begin,
            group.lines});
  };
  const auto store = [&](const line_group& group, Key* keys) {
    for (std::int64_t k = 0; start && k < group.lines; ++k)
      keys[k] = better(from_word<Key>(*start), keys[k]);
    how.writer().write_rows({group.first.out, 0, groups.across().out_stride, 1, group.lines},
                            reinterpret_cast<const std::byte*>(keys), 0);
  };

  if (!groups.shares_each_group()) {
    return share_groups(groups, [&](int number, std::int64_t first, std::int64_t last) {
      for (std::int64_t index = first; index < last; ++index) {
        take(groups.group(index), 0, in.size, keys_of(number));
        store(groups.group(index), keys_of(number));
      }
    });
  }
  const std::int64_t share = divided_up(in.size, how.threads.count);
  const std::int64_t shares = divided_up(in.size, share);
  for (std::int64_t index = 0; index < groups.groups(); ++index) {
    const line_group group = groups.group(index);
    for_each_tile(how.threads, shares, [&](int /*number*/, std::int64_t k) {
      take(group, k * share, std::min(in.size, (k + 1) * share), keys_of(k));
    });
    for (std::int64_t k = 1; k < shares; ++k)
      std::transform(keys_of(0), keys_of(0) + group.lines, keys_of(k), keys_of(0), better);
    store(group, keys_of(0));
  }
}

}  // namespace

void skip_down_columns(const plan& how, const group_plan& groups) {
  how.width() == sizeof(float) ? take_columns<std::int32_t>(how, groups)
                               : take_columns<std::int64_t>(how, groups);
}

}  // namespace upsweep::detail
