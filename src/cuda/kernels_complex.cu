// Complex numbers, which are too wide for `any_array`.

#include "cuda/device_job.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/backend/gpu/backend.hpp"

namespace upsweep::detail {
namespace {

using narrow = std::complex<float>;
using wide = std::complex<double>;

template <class T>
struct complex_reader {
  const void* data;
  const std::uint8_t* mask;
  T stand_in;
  bool is_narrow;
  bool skips_missing;

  UPSWEEP_HOST_DEVICE T operator()(std::int64_t offset) const {
    const T z = is_narrow ? convert<T>(static_cast<const narrow*>(data)[offset])
                          : convert<T>(static_cast<const wide*>(data)[offset]);
    const bool is_gap = (mask != nullptr && mask[offset] == 0) || (skips_missing && is_missing(z));
    return is_gap ? stand_in : z;
  }
};

// A whole array's dimensions need not merge.
template <class T>
struct whole_reader {
  complex_reader<T> read;
  layout array;

  UPSWEEP_HOST_DEVICE T operator()(std::int64_t index) const {
    return read(place_of(array, index));
  }
};

struct result_writer {
  std::byte* data;
  int width;

  UPSWEEP_DEVICE void operator()(std::int64_t offset, std::int64_t index) const {
    simt::store_bits(data + offset * width, width, static_cast<std::uint64_t>(index));
  }

  template <complex_number T>
  UPSWEEP_DEVICE void operator()(std::int64_t offset, const T& z) const {
    if (width == sizeof(narrow)) return store(data + offset * width, convert<narrow>(z));
    store(data + offset * width, convert<wide>(z));
  }

  // The assignment of std::complex is for hosts.
  template <complex_number T>
  UPSWEEP_DEVICE static void store(std::byte* address, const T& z) {
    *reinterpret_cast<complex_parts<T>*>(address) = detail::bit_cast<complex_parts<T>>(z);
  }
};

template <class Arithmetic>
void launch_as(const job& call, const std::uint8_t* mask, const Arithmetic& op) {
  using on_gpu = backend<gpu>;
  using number = typename combined<Arithmetic>::type;
  const auto is_narrow = [](element_type type) { return type == type_of<narrow>; };
  const complex_reader<number> read{call.in.address(), mask,
                                    static_cast<number>(wide_identity(call)),
                                    is_narrow(call.in.type), call.in.coding.skips_missing};
  const computed<complex_reader<number>> in{read, 0, call.in.size, call.in.stride};
  const consumed<std::conditional_t<is_search<Arithmetic>, std::int64_t, number>, result_writer>
      out{{call.out.address(), call.out.type.width}, 0, call.out.size, call.out.stride};
  const gpu where{static_cast<platform::stream>(call.where.queue)};
  carry_for<Arithmetic> start;
  if constexpr (!is_search<Arithmetic>) {
    if (call.has_init) {
      start = carry_for<Arithmetic>(is_narrow(call.accumulator)
                                        ? convert<number>(*static_cast<const narrow*>(call.before))
                                        : convert<number>(*static_cast<const wide*>(call.before)));
    }
    if (call.is_scan()) {
      if (call.batch != nullptr)
        return on_gpu::scan_lines(where, in, out, *call.batch, call.scan(), op, start);
      if (call.segments != nullptr)
        return on_gpu::scan_segments(where, in, out, *call.segments, call.scan(), op, start);
      return on_gpu::scan(where, in, out, call.scan(), op, start);
    }
  }
  if (call.batch != nullptr) return on_gpu::reduce_lines(where, in, out, *call.batch, op, start);
  if (call.segments != nullptr)
    return on_gpu::reduce_segments(where, in, out, offsets_in(*call.segments), op, start);
  const layout array = call.in.shape != nullptr ? *call.in.shape : line_layout(in.size, in.stride);
  on_gpu::reduce_into(where, computed<whole_reader<number>>{{read, array}, 0, in.size, 1}, out, op,
                      start);
}

}  // namespace

void launch_complex_kernels(const job& call, const std::uint8_t* mask) {
  const auto launch = [&](const auto& op) { launch_as(call, mask, op); };
  call.accumulator == type_of<narrow> ? with_complex_arithmetic<float>(call, launch)
                                      : with_complex_arithmetic<double>(call, launch);
}

}  // namespace upsweep::detail
