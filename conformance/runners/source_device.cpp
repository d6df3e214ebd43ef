// A back end that translates the suite's operators and lends its arrays.

#include "conformance/runners/source_device.hpp"

#include <map>

#include "conformance/runners/source_texts.hpp"
#include "upsweep/backend/compiled/adapter.hpp"

template <>
struct upsweep::detail::backend<upsweep::detail::placement> : job_adapter<placement, true> {
  static placement place(const placement& where) { return where; }
};

namespace upsweep::conformance {
namespace {

// The device, but taking the suite's C++ operators and its arrays in host memory.
struct adapted {
  const source_device* device;
  bool in_buffers;
};

std::map<const std::byte*, std::size_t, std::greater<>> allocations;

// Wraps the allocations that one call uses in buffers, and brings them back when it ends.
class lent_memory {
 public:
  explicit lent_memory(const source_device& device) : device_(device) {}

  template <class T>
  detail::resident<T> lend(T* data, std::int64_t size, std::int64_t stride) {
    const auto* address = reinterpret_cast<const std::byte*>(data);
    const auto found = allocations.lower_bound(address);
    // Such as a count that the call returns.
    if (found == allocations.end() || address > found->first + found->second) {
      return {{detail::type_of<std::remove_cv_t<T>>,
               detail::memory_kind::pointer,
               {},
               {},
               const_cast<std::byte*>(address),
               0,
               size,
               stride}};
    }
    const auto [begin, bytes] = *found;
    // So that the first element is a whole number of elements in.
    const std::byte* first = begin + static_cast<std::size_t>(address - begin) % sizeof(T);
    const std::size_t length = bytes - static_cast<std::size_t>(first - begin);
    auto& [memory, buffer] = lent_[first];
    memory = {const_cast<std::byte*>(first), length};
    if (buffer == nullptr) buffer = device_.lend(memory);
    return {{detail::type_of<std::remove_cv_t<T>>,
             detail::memory_kind::handle,
             {},
             {},
             buffer.get(),
             (address - first) / std::int64_t{sizeof(T)},
             size,
             stride}};
  }

  void bring_back() const {
    for (const auto& [first, each] : lent_) device_.bring_back(each.buffer.get(), each.memory);
  }

 private:
  struct loan {
    std::span<std::byte> memory;
    std::shared_ptr<void> buffer;
  };

  const source_device& device_;
  std::map<const std::byte*, loan> lent_;
};

template <bool InBuffers, class Argument>
auto adapt(const Argument& given, lent_memory& memory) {  // NOLINT(misc-no-recursion)
  using namespace detail;
  if constexpr (is_segments<Argument>) {
    auto marks = adapt<InBuffers>(given.marks, memory);
    return segments<Argument::kind, decltype(marks)>{marks, given.lines, given.length};
  } else if constexpr (is_steps<Argument>) {
    auto gains = adapt<InBuffers>(given.function.gains, memory);
    auto terms = adapt<InBuffers>(given.function.terms, memory);
    return steps<decltype(Argument::value_type::gain), decltype(gains), decltype(terms)>{
        {gains, terms, given.function.joint}, given.origin, given.size, given.stride};
  } else if constexpr (is_a<Argument, transformed>) {
    auto base = adapt<InBuffers>(given.base, memory);
    using function = source_op<typename Argument::value_type>;
    return transformed<decltype(base), function>{
        base, {text_of(given.function)}, given.size, given.stride};
  } else if constexpr (InBuffers && is_a<Argument, strided>) {
    return memory.lend(given.data, given.size, given.stride);
  } else if constexpr (InBuffers && is_a<Argument, flattened>) {
    return detail::flatten(memory.lend(given.data, given.size, 1), given.array);
  } else {
    return given;
  }
}

template <class Call>
void with_arguments(adapted where, const Call& call, const auto&... arguments) {
  lent_memory memory(*where.device);
  try {
    where.in_buffers ? call(adapt<true>(arguments, memory)...)
                     : call(adapt<false>(arguments, memory)...);
  } catch (const backend_error& error) {
    if (std::string_view(error.what()).find("has no double") != std::string_view::npos)
      throw cannot_run("the device has no double");
    throw;
  }
  memory.bring_back();
}

// The front door takes `adapted` for a GPU and lets bad offsets by, which only buffers may hold.
template <class Segments>
adapted for_offsets(adapted where, const Segments& cut, bool must_cover) {
  numbers all;
  for (std::int64_t k = 0; k < cut.marks.size; ++k) all.push_back(cut.marks[k]);
  if (cut.lines.reverse) std::ranges::reverse(all);
  where.in_buffers = where.in_buffers || all.front() < 0 || all.back() > cut.length ||
                     !std::ranges::is_sorted(all) ||
                     (must_cover && (all.front() != 0 || all.back() != cut.length));
  return where;
}

}  // namespace
}  // namespace upsweep::conformance

template <>
struct upsweep::detail::backend<upsweep::conformance::adapted> {
  using adapted = conformance::adapted;
  using real = backend<placement>;
  [[maybe_unused]] static constexpr bool on_device = true;
  [[maybe_unused]] static constexpr bool takes_only_arrays = true;

  static void check(const auto&... /*arguments*/) {}

  static void scan(adapted where, const auto& in, const auto& out, scan_kind kind, const auto& op,
                   const auto& before) {
    const auto call = [&](const auto&... arrays) {
      real::scan(where.device->place, arrays..., kind, conformance::translated(op), before);
    };
    conformance::with_arguments(where, call, in, out);
  }

  static void reduce_into(adapted where, const auto& in, const auto& out, const auto& op,
                          const auto& before) {
    const auto call = [&](const auto&... arrays) {
      real::reduce_into(where.device->place, arrays..., conformance::translated(op), before);
    };
    conformance::with_arguments(where, call, in, out);
  }

  template <class Arithmetic>
  static typename Arithmetic::result reduce(adapted where, const auto& in, const Arithmetic& op,
                                            const auto& before) {
    if constexpr (std::same_as<typename Arithmetic::result, indexed<conformance::keyed_value>>) {
      throw conformance::cannot_run("argmin and argmax compare only numbers here");
    } else {
      std::optional<typename Arithmetic::result> result;
      const auto call = [&](const auto& array) {
        result = real::reduce(where.device->place, array, conformance::translated(op), before);
      };
      conformance::with_arguments(where, call, in);
      return *result;
    }
  }

  static void scan_lines(adapted where, const auto& in, const auto& out, const line_batch& batch,
                         scan_kind kind, const auto& op, const auto& start) {
    const auto call = [&](const auto&... arrays) {
      real::scan_lines(where.device->place, arrays..., batch, kind, conformance::translated(op),
                       start);
    };
    conformance::with_arguments(where, call, in, out);
  }

  static void reduce_lines(adapted where, const auto& in, const auto& out, const line_batch& batch,
                           const auto& op, const auto& start) {
    const auto call = [&](const auto&... arrays) {
      real::reduce_lines(where.device->place, arrays..., batch, conformance::translated(op), start);
    };
    conformance::with_arguments(where, call, in, out);
  }

  template <class Segments>
  static void scan_segments(adapted where, const auto& in, const auto& out, const Segments& cut,
                            scan_kind kind, const auto& op, const auto& start) {
    if constexpr (Segments::kind == marked_by::offsets)
      where = conformance::for_offsets(where, cut, true);
    const auto call = [&](const auto&... arrays) {
      real::scan_segments(where.device->place, arrays..., kind, conformance::translated(op), start);
    };
    conformance::with_arguments(where, call, in, out, cut);
  }

  static void reduce_segments(adapted where, const auto& in, const auto& out, const auto& cut,
                              const auto& op, const auto& start) {
    const auto call = [&](const auto&... arrays) {
      real::reduce_segments(where.device->place, arrays..., conformance::translated(op), start);
    };
    conformance::with_arguments(conformance::for_offsets(where, cut, false), call, in, out, cut);
  }

  static void select(adapted where, const auto& in, const auto& out, const auto& count,
                     const auto& marks, selection how) {
    const auto call = [&](const auto&... arrays) {
      real::select(where.device->place, arrays..., how);
    };
    conformance::with_arguments(where, call, in, out, count, marks);
  }

  static void reduce_runs(adapted where, const auto& in, const auto& out, const auto& keys_out,
                          const auto& count, const auto& runs, const auto& op, const auto& start) {
    const auto call = [&](const auto&... arrays) {
      real::reduce_runs(where.device->place, arrays..., conformance::translated(op), start);
    };
    conformance::with_arguments(where, call, in, out, keys_out, count, runs);
  }

  static void wait(const char* call, adapted where) { real::wait(call, where.device->place); }

  static void copy_to_host(adapted where, const auto& in, auto* results, const auto& op) {
    const auto call = [&](const auto& array) {
      real::copy_to_host(where.device->place, array, results, conformance::translated(op));
    };
    conformance::with_arguments(where, call, in);
  }

  static void copy_from_host(adapted where, const auto* results, const auto& out, const auto& op) {
    const auto call = [&](const auto& array) {
      real::copy_from_host(where.device->place, results, array, conformance::translated(op));
    };
    conformance::with_arguments(where, call, out);
  }

  static void total_blocks(adapted where, const auto& in, auto* totals, const auto& op) {
    const auto call = [&](const auto& array) {
      real::total_blocks(where.device->place, array, totals, conformance::translated(op));
    };
    conformance::with_arguments(where, call, in);
  }

  static void scan_blocks(adapted where, const auto& in, const auto& out, scan_kind kind,
                          const auto& op, const auto& carries) {
    const auto call = [&](const auto&... arrays) {
      real::scan_blocks(where.device->place, arrays..., kind, conformance::translated(op), carries);
    };
    conformance::with_arguments(where, call, in, out);
  }
};

void upsweep::conformance::run_on_source_device(const source_device& device, bool in_buffers,
                                                const environment& limits, report& results) {
  environment around = limits;
  around.allocate = [](std::size_t bytes) {
    void* memory = environment().allocate(bytes);
    if (memory != nullptr) allocations[static_cast<std::byte*>(memory)] = bytes;
    return memory;
  };
  around.release = [](void* memory) {
    allocations.erase(static_cast<std::byte*>(memory));
    environment().release(memory);
  };
  run_suite(subject(adapted{&device, in_buffers}, around), results);
}
