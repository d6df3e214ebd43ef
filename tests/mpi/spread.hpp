// A back end for the conformance suite, which every rank runs on the same whole arrays. Each call
// cuts them at seeded places, gives this rank's slice to `distributed`, and gathers the outputs.
#pragma once

#include "conformance/cases/pieces.hpp"
#include "upsweep/mpi.hpp"

namespace upsweep::conformance {

struct world {
  int rank = 0;
  int size = 0;

  world() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
};

// Rank r has elements `edges[r]` to `edges[r + 1]`. Many slices are empty or tiny.
inline std::vector<std::int64_t> uneven_edges(std::int64_t n, int ranks, std::int64_t seed) {
  std::vector<std::int64_t> edges{0};
  const bool from_the_end = noise_below(2, -1, seed) == 0;
  for (int rank = 1; rank < ranks; ++rank)
    edges.push_back(edges.back() + piece_length(n - edges.back(), rank, seed));
  edges.push_back(n);
  if (from_the_end) {
    std::ranges::reverse(edges);
    for (std::int64_t& edge : edges) edge = n - edge;
  }
  return edges;
}

template <class Local>
struct spread {
  Local local;
};

// The same on every rank, and different for each call.
inline std::vector<std::int64_t> next_edges(std::int64_t n) {
  static std::int64_t calls = 0;
  return uneven_edges(n, world().size, ++calls);
}

template <class Sequence>
Sequence part_of(Sequence whole, std::int64_t begin, std::int64_t end) {
  detail::rebase(whole, begin < end ? begin * whole.stride : 0, {end - begin, whole.stride});
  return whole;
}

inline void gather(const detail::strided<std::byte>& out, std::int64_t width,
                   const std::vector<std::int64_t>& edges) {
  const world me;
  std::vector<std::byte> packed;
  for (int owner = 0; owner < me.size; ++owner) {
    const std::int64_t begin = edges[static_cast<std::size_t>(owner)];
    const std::int64_t count = edges[static_cast<std::size_t>(owner) + 1] - begin;
    if (out.stride == width) {
      MPI_Bcast(out.data + begin * width, static_cast<int>(count * width), MPI_BYTE, owner,
                MPI_COMM_WORLD);
      continue;
    }
    for (std::int64_t i = begin; i < begin + count; ++i)
      packed.insert(packed.end(), &out[i], &out[i] + width);
    MPI_Bcast(packed.data(), static_cast<int>(packed.size()), MPI_BYTE, owner, MPI_COMM_WORLD);
    for (std::int64_t i = 0; i < count; ++i)
      std::copy_n(packed.begin() + i * width, width, &out[begin + i]);
    packed.clear();
  }
}

}  // namespace upsweep::conformance

template <class Local>
struct upsweep::detail::backend<upsweep::conformance::spread<Local>> {
  using spread = conformance::spread<Local>;
  using real = backend<distributed<Local>>;
  [[maybe_unused]] static constexpr bool on_device = true;  // so the suite keeps to plain arrays

  static void check(const char* call, spread where, const char* name, const auto& sequence) {
    backend<Local>::check(call, where.local, name, sequence);
  }

  template <class In, class Out, class Arithmetic>
  static void scan(spread where, const In& in, const Out& out, scan_kind kind, const Arithmetic& op,
                   const carry_for<Arithmetic>& start) {
    std::vector<std::int64_t> edges = conformance::next_edges(in.size);
    const auto rank = static_cast<std::size_t>(conformance::world().rank);
    const std::int64_t extra = out.size - in.size;
    real::scan("scan", {MPI_COMM_WORLD, where.local}, kind, false, op, [&] {
      return slice<In, Out, carry_for<Arithmetic>>{
          conformance::part_of(in, edges[rank], edges[rank + 1]),
          conformance::part_of(out, edges[rank], edges[rank + 1] + extra), start};
    });
    edges.back() += extra;
    constexpr std::int64_t width = sizeof(*out.data);
    conformance::gather({reinterpret_cast<std::byte*>(out.data), out.size, out.stride * width},
                        width, edges);
  }

  template <class In, class Arithmetic>
  static auto reduce(spread where, const In& in, const Arithmetic& op,
                     const carry_for<Arithmetic>& start) {
    const std::vector<std::int64_t> edges = conformance::next_edges(in.size);
    const auto rank = static_cast<std::size_t>(conformance::world().rank);
    const In mine = conformance::part_of(in, edges[rank], edges[rank + 1]);
    return *real::reduce("reduce", {MPI_COMM_WORLD, where.local}, op,
                         [&] { return slice<In, In, carry_for<Arithmetic>>{mine, mine, start}; });
  }

  template <class Out>
  static void reduce_into(spread where, const auto& in, const Out& out, const auto& op,
                          const auto& start) {
    out[0] = reduction_output_as<typename Out::value_type>(reduce(where, in, op, start));
  }
};
