#pragma once

#include <optional>

#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/backend/mpi/exchange.hpp"
#include "upsweep/backend/mpi/ranks.hpp"
#include "upsweep/backend/serial/backend.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep {

/// Each rank of `comm` passes its slice of one long line, in rank order, and works on it with
/// `local`. Bad arguments or an operator that throws on any rank make the call throw on all. Calls
/// are collective, so as with MPI's own, threads that call at once need a communicator each.
template <detail::execution_place Local = cpu>
struct distributed {
  MPI_Comm comm = MPI_COMM_WORLD;
  Local local{};
};

// Newer compilers deduce from the members, which a guide would stop: `{.local = gpu{}}` needs that.
#if defined(__clang__) && __clang_major__ < 17
distributed(MPI_Comm) -> distributed<cpu>;
template <class Local>
distributed(MPI_Comm, Local) -> distributed<Local>;
#endif

namespace detail::mpi {

// What the ranks' calls must have in common, as far as it can be seen.
template <class Arithmetic>
std::uint64_t signature_of(std::string_view call, bool reverse,
                           const carry_for<Arithmetic>& start) {
  using op = typename Arithmetic::operator_type;
  using result = typename Arithmetic::result;
  std::uint64_t mixed = 0;
  const auto mix = [&](auto part) {
    mixed = (mixed ^ mixed >> 32 ^ static_cast<std::uint64_t>(part)) * 0x9E3779B97F4A7C15U + 1;
  };
  for (const char letter : call) mix(letter);
  mix(reverse), mix(sizeof(result)), mix(Arithmetic::ordered), mix(start.empty());
  if constexpr (built_in_operator<op>) mix(operator_index<op>);
  if constexpr (compiled_operator<Arithmetic>)
    mix(number_index<typename combined<Arithmetic>::type>);
  if constexpr (compiled_operator<Arithmetic> && !is_search<Arithmetic>) {
    const result init = result_so_far(start, Arithmetic{});
    if (!is_nan(init)) mix(to_word(init));
  }
  if constexpr (compiled_arithmetic<Arithmetic> && composes_steps<Arithmetic>) {
    if (const auto& init = start.level(0); init && !is_nan(init->value)) mix(to_word(init->value));
  }
  return mixed;
}

// One rank's way through a call, as far as knowing the summaries.
template <class Local, class Arithmetic, class Slice>
struct share {
  using state = typename Arithmetic::state;
  static_assert(std::is_trivially_copyable_v<state> && sizeof(state) <= (1 << 20),
                "upsweep: distributed sends accumulators as bytes; use a trivially copyable struct "
                "of at most 1 MiB, not a pair, tuple or container");
  using piece_type = decltype(detail::make_piece(std::declval<Local>(), std::declval<Slice>().in,
                                                 std::declval<Arithmetic>(), 0));

  ranks all;
  std::optional<Slice> mine;
  std::optional<summary_exchange<Arithmetic>> summaries;
  std::optional<piece_type> piece;

  // Nobody needs the last slice's summary, unless the call `wants_total`.
  template <class Prepare>
  share(const char* call, const distributed<Local>& where, bool reverse, bool wants_total,
        const Arithmetic& op, const Prepare& prepare)
      : all(call, where.comm, reverse) {
    std::uint64_t signature = 0;
    all.attempt([&] {
      mine.emplace(prepare());
      summaries.emplace();
      signature = mpi::signature_of<Arithmetic>(call, reverse, mine->start);
      detail::wait_for(call, where.local);
    });
    all.agree(signature);

    const std::int64_t position = mpi::position_among(call, all, mine->in.size);
    all.attempt([&] {
      piece.emplace(detail::make_piece(where.local, mine->in, op, position));
      summaries->known = wants_total || all.place() + 1 < all.count()
                             ? piece->summarise(position, mine->start)
                             : summary_for<Arithmetic>{position};
    });
    summaries->run(all, op);
  }

  // Init is in a summary's first total, once there is one.
  [[nodiscard]] carry_for<Arithmetic> carry_after(const summary_for<Arithmetic>& from_the_start,
                                                  const Arithmetic& op) const {
    carry_for<Arithmetic> made = from_the_start.end == 0 ? mine->start : carry_for<Arithmetic>();
    from_the_start.append_to(made, op);
    return made;
  }
};

}  // namespace detail::mpi

template <class Local>
struct detail::backend<distributed<Local>> {
  static_assert(!detail::spans_ranks<Local>,
                "upsweep: distributed's local back end runs on one machine, as cpu and gpu do");
  static constexpr bool spans_ranks = true;

  template <class Arithmetic, class Prepare>
  static void scan(const char* call, const distributed<Local>& where, scan_kind kind, bool reverse,
                   const Arithmetic& op, const Prepare& prepare) {
    mpi::share<Local, Arithmetic, decltype(prepare())> me(call, where, reverse, false, op, prepare);
    const auto& mine = *me.mine;  // every rank has one, since they have agreed
    const bool makes_offsets = mine.out.size > mine.in.size;
    if (makes_offsets) {
      me.all.attempt([&] {
        detail::check_before_offsets(call, where.local, mine.in, mine.out, op,
                                     me.carry_after(me.summaries->earlier, op));
      });
      me.all.agree();
    }
    me.all.attempt([&] {
      auto before = me.carry_after(me.summaries->earlier, op);
      me.piece->scan(mine.out, kind, before);
      if (makes_offsets) {
        detail::check_after_offsets(where.local, mine.in, mine.out, op,
                                    me.carry_after(me.summaries->earlier, op));
      }
      detail::wait_for(call, where.local);
    });
    me.all.agree();
  }

  template <class Arithmetic, class Prepare>
  static auto reduce(const char* call, const distributed<Local>& where, const Arithmetic& op,
                     const Prepare& prepare) {
    using result = typename Arithmetic::result;
    mpi::share<Local, Arithmetic, decltype(prepare())> me(call, where, false, true, op, prepare);
    struct {
      bool present = false;
      unset<result> total;
    } found;
    me.all.attempt([&] {
      if (me.all.place() != 0 || me.summaries->known.end == 0) return;
      found = {true, unset<result>(op.lower(me.carry_after(me.summaries->known, op).prefix(op)))};
    });
    me.all.agree();
    me.all.broadcast(0, found);
    return found.present ? std::optional<result>(found.total.value) : std::nullopt;
  }
};

}  // namespace upsweep
