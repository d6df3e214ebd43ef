// The reduction of one line: a scan that writes only its last output.
#pragma once

#include "upsweep/backend/gpu/chain.hpp"

namespace upsweep::detail::simt {

template <class Pass>
struct reduce_kernel {
  using chain_type = chain<Pass, writes::totals>;
  using shared_memory = typename chain_type::shared_memory;
  static constexpr int threads = chain_type::threads;
  static constexpr int resident_blocks = Pass::resident_blocks(threads);

  Pass pass;
  chain_type line;
  typename Pass::state* unit_totals = nullptr;  // if not null, they are all that it makes

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    const auto mine = line.start(pass, shared);
    if (unit_totals != nullptr) {
      return mine.for_each_unit(
          [&](std::int64_t at, const auto& total) { unit_totals[at] = total; });
    }
    auto carry = line.carry_into(mine, shared);
    if (mine.thread > 0 || mine.begin + mine.count < pass.in.size) return;
    // A last, partial block counts as one more total, which is just what the order does.
    carry.blocks_before = mine.through_blocks(carry.blocks_before, mine.blocks());
    pass.out[0] = pass.finished(*carry.prefix());
  }
};

}  // namespace upsweep::detail::simt
