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

template <int TileBytes, class Pass>
void launch_block_totals(platform::stream on, const Pass& pass, typename Pass::state* totals) {
  using kernel = reduce_kernel<Pass, TileBytes>;
  platform::launch(on, divided_up(pass.in.size, kernel::tile_type::size), kernel{pass, totals});
}

// The scan kernel, with carries that are given in place of its look-back.
template <class Pass, int TileBytes>
struct block_scan_kernel : scan_kernel<Pass, TileBytes> {
  using tile_type = typename scan_kernel<Pass, TileBytes>::tile_type;
  using shared_memory = typename tile_type::shared_memory;

  block_carries<typename Pass::state> carries;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    this->pass.require_device_code();
    const tile_type mine(this->pass.in, this->pass.op, shared, platform::block_index());
    mine.load();
    mine.total_runs(this->pass.init);
    mine.fold_blocks();
    if (mine.length > 0) {
      const std::int64_t block = (mine.begin + mine.first()) >> block_bits;
      run_carry<typename Pass::arithmetic> carry(
          this->pass.op, carries.rows + block * carries.depth, carries.first_block + block);
      if (!mine.leads_block()) carry.runs_before.set(shared.totals[mine.thread - 1]);
      this->write(mine, carry);
    }
    if constexpr (tile_type::staged) this->store(mine);
  }
};

template <int TileBytes, class Pass>
void launch_block_scans(platform::stream on, const Pass& pass,
                        const block_carries<typename Pass::state>& carries) {
  using kernel = block_scan_kernel<Pass, TileBytes>;
  platform::launch(on, divided_up(pass.in.size, kernel::tile_type::size),
                   kernel{{pass, nullptr, {}}, carries});
}

}  // namespace upsweep::detail::simt
