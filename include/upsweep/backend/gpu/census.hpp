// How a tile learns which of its elements are marked, and how many are before each, in one pass.
#pragma once

#include "upsweep/backend/gpu/any_integers.hpp"
#include "upsweep/backend/gpu/look_back.hpp"
#include "upsweep/backend/gpu/mark_bits.hpp"

namespace upsweep::detail::simt {

struct tally {
  std::int64_t count;
  std::int64_t last;  // the position of the last mark, or 0
};

// What a look-back asks of a pass.
template <class Tuning>
struct tally_pass {
  using tuning = Tuning;
  using state = tally;

  struct arithmetic {
    UPSWEEP_DEVICE tally operator()(const tally& a, const tally& b) const {
      return {a.count + b.count, a.last < b.last ? b.last : a.last};
    }
  };
};

// One integer of any width.
struct count_output {
  void* address;
  int width;

  UPSWEEP_DEVICE void store(std::int64_t count) const {
    simt::store_bits(address, width, static_cast<std::uint64_t>(count));
  }
};

// A tile marks `Words` words of bits, and answers for the first `OwnWords` of them.
template <class Tuning, int Threads, int Words, int OwnWords = Words>
struct census {
  using pass = tally_pass<Tuning>;
  using board_type = total_board<pass>;
  static constexpr int group = 16;
  static_assert(Words <= Threads);

  struct shared_memory {
    slots<std::uint32_t, Words> words;
    slots<int, Words + 1> ranks;  // how many marks the tile has before each word
    slots<int, (Words + group - 1) / group> in_groups;
    slots<tally, smaller(Threads, board_levels* run_size)> fetched;
    slots<tally, board_levels> folds;
    tally own;

    [[nodiscard]] UPSWEEP_DEVICE bool is_marked(int i) const {
      return has_bit(words[i >> radix_bits], i & (run_size - 1));
    }
    [[nodiscard]] UPSWEEP_DEVICE int rank_of(int i) const {
      return ranks[i >> radix_bits] +
             platform::count_bits(words[i >> radix_bits] & ((1U << (i & (run_size - 1))) - 1));
    }
  };

  // Fills the words and the ranks.
  template <class Segments>
  UPSWEEP_DEVICE static void mark(shared_memory& shared, const Segments& cut, std::int64_t begin,
                                  int count) {
    const int thread = platform::thread_index();
    if (thread < Words) shared.words[thread] = 0;
    platform::barrier();
    mark_stretch<Threads>(cut, &shared.words[0], begin, count);
    platform::barrier();
    int through = 0;
    if (thread < Words) {
      for (int w = thread - thread % group; w <= thread; ++w)
        through += platform::count_bits(shared.words[w]);
      if (thread % group == group - 1) shared.in_groups[thread / group] = through;
    }
    platform::barrier();
    if (thread < Words) {
      for (int g = 0; g < thread / group; ++g) through += shared.in_groups[g];
      shared.ranks[thread + 1] = through;
    }
    if (thread == 0) shared.ranks[0] = 0;
    platform::barrier();
  }

  // Publishes the tile's own tally, and returns that of all before it.
  UPSWEEP_DEVICE static tally before(shared_memory& shared, const board_type& board,
                                     std::int64_t number) {
    const int thread = platform::thread_index();
    const int own = shared.ranks[OwnWords];
    const bool followed = number < board.units;
    const bool has_last =
        thread < OwnWords && shared.words[thread] != 0 && shared.ranks[thread + 1] == own;
    if (followed && (has_last || (own == 0 && thread == 0))) {
      shared.own = {own, has_last ? (number * OwnWords + thread) * run_size +
                                        platform::highest_bit(shared.words[thread])
                                  : 0};
      board.publish(0, number, shared.own);
    }
    const typename pass::arithmetic op{};
    const look_back<pass> search{.op = op,
                                 .board = board,
                                 .fetched = &shared.fetched[0],
                                 .folds = &shared.folds[0],
                                 .team = Threads,
                                 .has_line = true,
                                 .origin = 0,
                                 .unit = number};
    search.run(followed && digit_of(number, 0) == run_size - 1, true,
               [&](int /*unit*/) { return shared.own; });
    tally all{0, 0};
    UPSWEEP_UNROLL(1)
    for (int k = digits_in_use(number); k-- > 0;) all = op(all, shared.folds[k]);
    return all;
  }
};

}  // namespace upsweep::detail::simt
