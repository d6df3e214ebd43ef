// The stand-in must do each thing that we fear of Metal; and what only it can show of `metal`.

#include <dlfcn.h>

#include <thread>

#include "tests/metal/fixture.hpp"
#include "tests/metal/stand_in/controls.hpp"

namespace {

using namespace upsweep;
using conformance::metal_rig, stand_in::state;
namespace mtl = detail::mtl;
using mtl::number, mtl::object, mtl::send;
using ints = std::vector<int>;

constexpr number four_gibi = number{1} << 32;

const std::string safe_start = R"(
#pragma METAL fp math_mode(safe)
#pragma METAL fp contract(off)
#include <metal_stdlib>
using namespace metal;
)";

// Speaks to the stand-in as careless host code would.
class StandIn : public Metal {
 protected:
  [[nodiscard]] static handle options(bool is_fast, number version = mtl::language_version_2_4) {
    handle made =
        mtl::owned(send<object>(mtl::run_time::get().class_named("MTLCompileOptions"), "alloc"));
    send(made.get(), "setLanguageVersion:", version);
    send(made.get(), "setFastMathEnabled:", is_fast);
    send(made.get(), "setMathMode:", mtl::math_mode_safe);
    return made;
  }

  [[nodiscard]] handle library(const std::string& source, const handle& how) const {
    object error = nullptr;
    return mtl::owned(send<object>(rig.device(), "newLibraryWithSource:options:error:",
                                   mtl::string_of(source.c_str()), how.get(), &error));
  }

  // Commits a kernel whose body sees `data`, `memory` and `i`, and returns its command buffer.
  object dispatch(const std::string& body, const handle& data, number groups, number threads,
                  number offset = 0) const {
    const handle built = library(safe_start + R"(kernel void run(device int* data [[buffer(0)]],
        threadgroup int* memory [[threadgroup(0)]], uint i [[thread_position_in_grid]]) {)" +
                                     body + "}",
                                 options(false));
    auto* const function = send<object>(built.get(), "newFunctionWithName:", mtl::string_of("run"));
    auto* const commands = send<object>(where.queue, "commandBuffer");
    auto* const encoder = send<object>(commands, "computeCommandEncoder");
    send(encoder, "setComputePipelineState:",
         send<object>(rig.device(), "newComputePipelineStateWithFunction:error:", function,
                      nullptr));
    send(encoder, "setBuffer:offset:atIndex:", data.get(), offset, number{0});
    send(encoder, "setThreadgroupMemoryLength:atIndex:", number{32}, number{0});
    send(encoder, "dispatchThreadgroups:threadsPerThreadgroup:", mtl::size{groups},
         mtl::size{threads});
    send(encoder, "endEncoding");
    send(commands, "commit");
    return commands;
  }

  // Of an int that was 0.
  [[nodiscard]] int result_of(const std::string& body, number groups, number threads) const {
    const handle data = upload(ints{0});
    dispatch(body, data, groups, threads);
    return download<int>(data, 1)[0];
  }

  mtl::autorelease_pool pool;
};

TEST_F(StandIn, RunsNothingUntilItIsWaitedFor) {
  const handle data = upload(ints{0}, mtl::resource_storage_mode_shared);
  object commands = dispatch("*data = 1;", data, 1, 1);
  EXPECT_EQ(*send<int*>(data.get(), "contents"), 0);
  send(commands, "waitUntilCompleted");
  EXPECT_EQ(*send<int*>(data.get(), "contents"), 1);
}

TEST_F(StandIn, RunsGroupsAndThreadsBackwards) {
  EXPECT_EQ(result_of("*data = *data * 10 + i;", 3, 2), 543'210);
}

TEST_F(StandIn, FlushesSubnormalsAndHasNoDouble) {
  EXPECT_EQ(
      result_of("*data = as_type<int>(as_type<float>(*data + 3) + as_type<float>(*data + 4));", 1,
                1),
      0);
  EXPECT_NE(library(safe_start + "static float x;", options(false)), nullptr);
  EXPECT_EQ(library(safe_start + "static double x;", options(false)), nullptr);
}

TEST_F(StandIn, PoisonsThreadgroupMemoryAndShowsAMissingBarrier) {
  const std::string write = "if (i == 0) *memory = 7;";
  const std::string read = "if (i == 1) *data = *memory;";
  EXPECT_EQ(result_of(write + "threadgroup_barrier(mem_flags::mem_threadgroup);" + read, 1, 2), 7);
  EXPECT_GT(std::abs(result_of(write + read, 1, 2)), 1000);
  EXPECT_DEATH(
      (void)result_of("if (i == 0) threadgroup_barrier(mem_flags::mem_threadgroup);", 1, 2),
      "only some threads");
}

TEST_F(StandIn, DropsHugeGridsAndPairsOfGroups) {
  EXPECT_EQ(result_of("*data = 1;", 3, 1), 1);
  EXPECT_EQ(result_of("*data = 1;", 2, 1), 0);
  EXPECT_EQ(result_of("*data = 1;", four_gibi / 64, 64), 0);
}

TEST_F(StandIn, AbortsALongCommandBuffer) {
  object commands = dispatch("*data = 1;", upload(ints{0}), 1 << 21, 64);
  send(commands, "waitUntilCompleted");
  EXPECT_EQ(send<number>(commands, "status"), mtl::command_buffer_status_error);
}

TEST_F(StandIn, WrapsOffsetsAndDropsBlitsOf4GiB) {
  const handle huge = rig.allocate(four_gibi + 16, metal_rig::private_storage);
  dispatch("*data = 1;", huge, 1, 1, four_gibi);
  EXPECT_EQ(download<int>(huge, 1)[0], 1);

  const handle other = rig.allocate(four_gibi, metal_rig::private_storage);
  struct range {
    number first, length;
  };
  for (const number bytes : {four_gibi, number{4}}) {
    auto* const commands = send<object>(where.queue, "commandBuffer");
    auto* const blit = send<object>(commands, "blitCommandEncoder");
    send(blit, "copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", huge.get(),
         number{0}, other.get(), number{0}, bytes);
    send(blit, "fillBuffer:range:value:", huge.get(), range{0, bytes}, number{0});
    send(blit, "endEncoding");
    send(commands, "commit");
    EXPECT_EQ(download<int>(other, 1)[0] == 1, bytes == 4);
    EXPECT_EQ(download<int>(huge, 1)[0] == 0, bytes == 4);
  }
}

TEST_F(StandIn, LetsCommandBuffersOvertakeWhereHazardsAreNotTracked) {
  const handle data = upload(ints{0}, metal_rig::untracked);
  dispatch("*data = 1;", data, 1, 1);
  send(dispatch("*data = 2;", data, 1, 1), "waitUntilCompleted");
  EXPECT_EQ(*send<int*>(data.get(), "contents"), 1);
}

TEST_F(StandIn, HasNoDefaultDeviceAndBorrowsOnlyWholePages) {
  EXPECT_EQ(reinterpret_cast<object (*)()>(dlsym(RTLD_DEFAULT, "MTLCreateSystemDefaultDevice"))(),
            nullptr);
  alignas(16384) static std::array<char, 16384> page;
  for (const number length : {number{100}, number{page.size()}}) {
    const handle made = mtl::owned(send<object>(
        rig.device(), "newBufferWithBytesNoCopy:length:options:deallocator:", page.data(), length,
        number{0}, nullptr));
    EXPECT_EQ(made != nullptr, length == page.size());
  }
}

TEST_F(StandIn, EndsTheProcessOnMisuse) {
  EXPECT_DEATH(send(rig.device(), "newComandQueue"), "does not know the selector newComandQueue");
  EXPECT_DEATH(send(upload(ints{0}).get(), "contents"), "private buffer");
  object released = upload(ints{0}).get();
  EXPECT_DEATH(send(released, "length"), "after its release");
  EXPECT_DEATH(std::thread([&] { send(where.queue, "commandBuffer"); }).join(), "no pool");
  EXPECT_DEATH((void)library(safe_start, options(true)), "fast math");
  EXPECT_DEATH((void)library(safe_start, options(false, 3 << 16)), "not pinned");
  EXPECT_DEATH((void)library("#include <metal_stdlib>", options(false)), "no pragma");
}

// The rest are of `metal` itself.

TEST_F(Metal, RefusesADeviceThatFailsTheProbe) {
  std::vector<std::pair<number, const char*>> faults{
      {stand_in::rounds_to_zero, "does not round to nearest"}, {stand_in::regroups, "regroups"}};
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma"))
#endif
    faults.emplace_back(stand_in::fuses, "fuses");
  for (const auto& [kind, words] : faults) {
    const metal_rig other(kind);
    expect_error<backend_error>(words, [&] { (void)reduce(other.where(), ints{1}); });
    expect_error<backend_error>(words, [&] { (void)other.where().description(); });
  }
}

TEST_F(Metal, RefusesABufferOfAnotherDevice) {
  const handle foreign = metal_rig(stand_in::sound).allocate(4, metal_rig::private_storage);
  expect_error<std::invalid_argument>(
      "one device", [&] { (void)reduce(where, metal_buffer<int>(foreign.get(), {1})); });
}

TEST_F(Metal, BuildsBeforeMacOS15) {
  state.has_math_mode = false;
  EXPECT_EQ(reduce(where, ints{1, 2}, source_op<int>{"T op(T a, T b) { return a + b + 0; }"}), 3);
  state.has_math_mode = true;
}

TEST_F(Metal, ReportsAFailedCommandBufferOnce) {
  const handle data = upload(ints{1, 2});
  const metal_buffer<int> line(data.get(), {2});
  EXPECT_EQ(reduce(where, line), 3);
  state.fails_next_command_buffer = true;
  expect_error<backend_error>("it was aborted", [&] { (void)reduce(where, line); });
  inclusive_scan(where, line, line);
  state.fails_next_command_buffer = true;
  expect_error<backend_error>("an earlier call on this queue failed: it was aborted",
                              [&] { where.wait(); });
  EXPECT_EQ(reduce(where, line), 3);
}

TEST_F(Metal, ACallOnBuffersReturnsAtOnceAndLeaksNothing) {
  const handle data = upload(ints(5000, 1), mtl::resource_storage_mode_shared);
  const metal_buffer<int> line(data.get(), {5000});
  inclusive_scan(where, line, line, maximum{});
  inclusive_scan(where, line, line, maximum{});
  where.wait();
  const std::int64_t objects = state.live_objects;
  inclusive_scan(where, line, line, maximum{}, 2);
  EXPECT_EQ(*send<int*>(data.get(), "contents"), 1);
  where.wait();
  EXPECT_EQ(*send<int*>(data.get(), "contents"), 2);
  EXPECT_EQ(state.live_objects, objects);
}

TEST_F(Metal, ReadsTwiceToScanAndOnceToReduceAndCopiesNoArray) {
  constexpr std::int64_t n = 300'000;
  const handle data = upload(std::vector<float>(n, 1));
  const handle results = upload(std::vector<float>(n));
  const source_op<float> counting{"T op(X x) { stand_in_tally(); return x; }"};
  const auto reads_of = [&](const std::function<void()>& call) {
    state.tally = state.blits = state.shared_bytes = 0;
    call();
    where.wait();
    EXPECT_EQ(state.blits, 0);
    EXPECT_LT(state.shared_bytes, n * 4 / 100);
    return state.tally;
  };
  for (const auto& [rows, axis] : {std::pair{1, 1}, {100, 1}, {3000, 0}}) {
    const auto in = mapped(metal_buffer<float>(data.get(), {rows, n / rows}), counting);
    const metal_buffer<float> out(results.get(), {rows, n / rows});
    const metal_buffer<float> totals(results.get(), {axis == 0 ? n / rows : rows});
    (void)where.description();  // the probe's arrays are the host's
    const std::int64_t scan =
        reads_of([&, lines = along{axis}] { inclusive_scan(where, in, out, lines); });
    EXPECT_GT(scan, n);
    EXPECT_LE(scan, 2 * n);
    EXPECT_EQ(reads_of([&, lines = along{axis}] { reduce_into(where, in, totals, lines); }), n);
  }
}

// More work-items than one command buffer may have.
TEST_F(Metal, SplitsALongLaunch) {
  constexpr std::int64_t lines = (1 << 21) + 5;
  const handle data = upload(std::vector<std::uint8_t>(2 * lines, 1));
  const metal_buffer<std::uint8_t> table(data.get(), {lines, 2});
  inclusive_scan(where, table, table);
  const auto sums = download<std::uint8_t>(data, 2 * lines);
  EXPECT_EQ(std::ranges::count(sums, 2), lines);
  EXPECT_EQ(std::ranges::count(sums, 1), lines);
}

}  // namespace
