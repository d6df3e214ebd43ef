// The kernels for a piece of a longer line (core/piece.hpp).
#pragma once

#include "upsweep/backend/gpu/reduce.hpp"
#include "upsweep/backend/gpu/scan.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep::detail::simt {

// Scratch that stands for an array on the host.
template <class T>
class mirror {
 public:
  mirror(platform::stream on, std::int64_t count) : on_(on), count_(count), memory_(on, bytes()) {}

  [[nodiscard]] strided<T> line() const { return {memory_.as<T>(), count_, 1}; }

  [[nodiscard]] strided<const T> uploaded(const T* from) const {
    platform::copy_to_device_and_wait(on_, memory_.as<T>(), from, bytes());
    return {memory_.as<T>(), count_, 1};
  }

  // One of these two ends its use.
  void download(T* to) {
    platform::copy_to_host_and_wait(on_, to, memory_.as<T>(), bytes());
    memory_.release();
  }
  void finish() {
    memory_.release();
    platform::wait(on_);
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(count_) * sizeof(T); }

  platform::stream on_;
  std::int64_t count_;
  scratch memory_;
};

template <class Pass>
struct copy_kernel {
  struct shared_memory {};
  static constexpr int threads = 128;

  Pass pass;

  UPSWEEP_DEVICE void operator()(shared_memory& /*shared*/) const {
    pass.require_device_code();
    const std::int64_t i = platform::block_index() * threads + platform::thread_index();
    if (i < pass.in.size) pass.out[i] = pass.finished(pass.lifted(simt::root_of(pass.in)[i], i));
  }
};

template <class Pass>
void launch_copy(platform::stream on, const Pass& pass) {
  platform::launch(on, divided_up(pass.in.size, copy_kernel<Pass>::threads),
                   copy_kernel<Pass>{pass});
}

template <class Pass>
void launch_block_totals(platform::stream on, const Pass& pass, typename Pass::state* totals) {
  const chain<Pass, writes::totals> line(pass);
  platform::launch(on, line.tiles, reduce_kernel<Pass>{pass, line, totals});
}

// The scan, with carries that are given in place of its look-back.
template <class Pass>
struct block_scan_kernel {
  using chain_type = chain<Pass, writes::scans>;
  using shared_memory = typename chain_type::shared_memory;
  static constexpr int threads = chain_type::threads;

  Pass pass;
  chain_type line;
  block_carries<typename Pass::state> carries;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    const auto mine = line.start(pass, shared);
    simt::scan_tile(mine, [&](int in_tile) {
      const std::int64_t block = (mine.begin >> block_bits) + in_tile;
      return run_carry<typename Pass::arithmetic>(pass.op, carries.rows + block * carries.depth,
                                                  carries.first_block + block);
    });
  }
};

template <class Pass>
void launch_block_scans(platform::stream on, const Pass& pass,
                        const block_carries<typename Pass::state>& carries) {
  const chain<Pass, writes::scans> line(pass);
  platform::launch(on, line.tiles, block_scan_kernel<Pass>{pass, line, carries});
}

}  // namespace upsweep::detail::simt
