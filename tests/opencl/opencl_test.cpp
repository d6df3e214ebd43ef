// What only `opencl` has: buffers, queues, source text, and devices that lack things.

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <future>

#include "conformance/runners/opencl_rig.hpp"
#include "conformance/samples.hpp"

namespace {

using namespace upsweep;
using conformance::own_queue;
using std::int64_t;
namespace cl = detail::cl;

// One context for all, so that kernels are built once.
const own_queue& shared_queue() {
  static const auto& queue = *new own_queue(true);
  return queue;
}

class OpenCL : public testing::Test {
 protected:
  ~OpenCL() override { cl::force_limits({}); }

  const own_queue& queue = shared_queue();
  const opencl where = queue.where();
};

template <class Error>
std::string message_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_SAYS(Error, words, ...) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, message_of<Error>([&] { __VA_ARGS__; }))

std::vector<float> lively(std::size_t n) {
  std::vector<float> values(n);
  for (int64_t i = 0; float& value : values)
    value = static_cast<float>(conformance::unit_noise(i++) - 0.4);
  return values;
}

TEST_F(OpenCL, BuffersWithShapesStridesAndOffsets) {
  const auto memory = queue.upload(std::vector{1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0, 0});
  const buffer<const int> in(memory.get(), {2, 3});
  inclusive_scan(where, in, buffer<int>(memory.get(), {2, 3}, {1, 2}, 7), along{.reverse = true});
  EXPECT_EQ(queue.download<int>(memory), (std::vector{1, 2, 3, 4, 5, 6, 0, 6, 15, 5, 11, 3, 6}));
  EXPECT_EQ(
      argmax(where, buffer<int>(memory.get(), std::vector{3, 2}, std::vector{-1, 3}, 2)).index, 1);
  EXPECT_EQ(reduce<int>(where, buffer<int>(nullptr, {0}), plus{}, 7), 7);
}

TEST_F(OpenCL, BuffersAndHostRangesMix) {
  cl::force_limits({.buffer_bytes = 20'000});
  constexpr std::size_t n = 30'000;
  const std::vector<float> values = lively(n);
  std::vector<int> cuts{0, 5, 5, 9000, 9001, 26'000, n};
  const auto in = queue.upload(values);
  const auto out = queue.upload(values);
  const auto marks = queue.upload(cuts);
  std::vector<float> expected(n);
  std::deque<float> got(n);
  exclusive_scan(serial{}, values, expected, by_offsets(cuts));
  exclusive_scan(where, buffer<float>(in.get(), {n}), got,
                 by_offsets(buffer<int>(marks.get(), {7})));
  EXPECT_TRUE(std::ranges::equal(got, expected));
  exclusive_scan(where, values, buffer<float>(out.get(), {n}), by_offsets(cuts));
  EXPECT_EQ(queue.download<float>(out), expected);

  got.resize(6);
  expected.resize(6);
  reduce_into(serial{}, values, expected, by_offsets(cuts));
  reduce_into(where, values, got, by_offsets(buffer<int>(marks.get(), {7})));
  EXPECT_TRUE(std::ranges::equal(got, expected));
  reduce_into(serial{}, view(values.data(), {n / 6, 6}), expected, along{.axis = 0});
  reduce_into(where, buffer<float>(in.get(), {n / 6, 6}), got, along{.axis = 0});
  EXPECT_TRUE(std::ranges::equal(got, expected));
}

TEST_F(OpenCL, HostKeysMayBeOfAnyType) {
  std::vector data{1, 2, 3};
  inclusive_scan(where, data, data, by_keys(std::vector<std::string>{"a", "a", "b"}));
  EXPECT_EQ(data, (std::vector{1, 3, 3}));
}

TEST_F(OpenCL, BadArgumentsAreRefused) {
  std::vector<int> host(3, 1);
  const std::vector<int> zeros(2048);
  const auto memory = queue.upload(zeros);
  const auto fixed = queue.upload(zeros, CL_MEM_READ_ONLY);
  const cl_buffer_region upper{4096, 4096};
  const cl::owned<cl_mem> half(
      UPSWEEP_CL_MAKE(clCreateSubBuffer, memory.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &upper));
  const auto three = [](const cl::owned<cl_mem>& of, int offset) {
    return buffer<int>(of.get(), {3}, {1}, offset);
  };
  using refusal = std::invalid_argument;
  EXPECT_SAYS(refusal, "holds 2048", three(memory, 2046));
  EXPECT_SAYS(refusal, "offset 1", buffer<int>(memory.get(), {3}, {-1}, 1));
  EXPECT_SAYS(refusal, "null", buffer<int>(nullptr, {3}));
  EXPECT_SAYS(refusal, "overlaps", inclusive_scan(where, three(memory, 0), three(memory, 2)));
  EXPECT_SAYS(refusal, "overlaps", inclusive_scan(where, three(memory, 1025), three(half, 0)));
  EXPECT_SAYS(refusal, "CL_MEM_READ_ONLY", inclusive_scan(where, host, three(fixed, 0)));
  EXPECT_SAYS(refusal, "another context", inclusive_scan(opencl{}, host, three(memory, 0)));
  EXPECT_SAYS(refusal, "must not decrease",
              inclusive_scan(where, host, three(memory, 0), by_offsets(std::vector{0, 2, 1, 3})));
  EXPECT_EQ(queue.download<int>(memory), zeros);
}

TEST_F(OpenCL, CallsOnBuffersKeepTheirPlaceAndDoNotWait) {
  constexpr std::size_t n = 100'000;
  const auto memory = queue.upload(std::vector<int>(n));
  const auto total = queue.upload(std::vector<int>(1));
  const buffer<int> data(memory.get(), {n});
  cl_event gate = UPSWEEP_CL_MAKE(clCreateUserEvent, queue.context());
  const int one = 1;
  UPSWEEP_CL_CALL(clEnqueueFillBuffer, where.queue, memory.get(), &one, sizeof(one), 0,
                  n * sizeof(int), 1, &gate, nullptr);
  auto calls = std::async(std::launch::async, [&] {
    reduce_into(where, data, buffer<int>(total.get(), {1}));
    inclusive_scan(where, data, data);
  });
  EXPECT_EQ(calls.wait_for(std::chrono::seconds(120)), std::future_status::ready);
  UPSWEEP_CL_CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  UPSWEEP_CL_CALL(clReleaseEvent, gate);
  calls.get();
  EXPECT_EQ(queue.download<int>(memory).back(), n);
  EXPECT_EQ(queue.download<int>(total)[0], n);
}

TEST_F(OpenCL, ManyThreadsShareOneBuild) {
  const own_queue fresh;
  const auto sum = [&](int value) {
    return reduce<int>(fresh.where(), std::vector(50'000, value));
  };
  (void)cl::take_usage();
  std::array<std::future<int>, 6> sums;
  for (int value = 0; auto& each : sums) each = std::async(std::launch::async, sum, value++);
  for (int value = 0; auto& each : sums) EXPECT_EQ(each.get(), 50'000 * value++);
  EXPECT_EQ(cl::take_usage().programs_built, 1);
  fresh.where().release_kernels();
  EXPECT_EQ(sum(1), 50'000);
  EXPECT_EQ(cl::take_usage().programs_built, 1);
}

TEST_F(OpenCL, UsersTypesGoThroughMappedAndAnOperator) {
  struct sale {
    float price;
    int count;
  };
  struct range {
    float low;
    float high;
  };
  const std::string type = "typedef struct { float low, high; } T;";
  const source_op<range> worth{type +
                               "typedef struct { float price; int count; } X; T op(X x) { return "
                               "(T){x.price * x.count, x.price * x.count}; }"};
  const source_op<range> widen{
      type + "T op(T a, T b) { return (T){min(a.low, b.low), max(a.high, b.high)}; }"};
  const range all = reduce(where, mapped(std::vector<sale>{{2, 3}, {1, 1}, {4, 2}}, worth), widen);
  EXPECT_EQ(all.low, 1);
  EXPECT_EQ(all.high, 8);
}

TEST_F(OpenCL, UsersTextMayHoldBoolsAndPlainNames) {
  struct headed {
    bool head;
    float value;
  };
  const source_op<headed> restart{
      "typedef struct state { bool head; float value; } T;"
      "float combine(T a, T b) { return b.head ? b.value : a.value + b.value; }"
      "T op(T a, T b) { return (T){a.head || b.head, combine(a, b)}; }"};
  const std::vector<headed> in{{false, 1}, {true, 2}, {false, 4}};
  EXPECT_EQ(reduce(where, in, restart, {false, 8}).value, 6);
}

TEST_F(OpenCL, ABuildFailureCarriesTheLog) {
  std::vector data{1, 2};
  EXPECT_SAYS(
      backend_error, "no_such_name",
      inclusive_scan(where, data, data, source_op<int>{"T op(T a, T b) { return no_such_name; }"}));
  std::vector<std::array<int, 3>> triples(2);
  const source_op<std::array<int, 3>> too_wide{"typedef int3 T; T op(T a, T b) { return a + b; }"};
  EXPECT_SAYS(backend_error, "T_must_have_the_size_of_the_cpp_type",
              inclusive_scan(where, triples, triples, too_wide));
  EXPECT_EQ(data, (std::vector{1, 2}));
}

TEST_F(OpenCL, WithoutDoubleItIsAClearError) {
  cl::force_limits({.no_double = true});
  std::vector<float> data{1, 2};
  EXPECT_SAYS(backend_error, "cl_khr_fp64", (void)reduce(where, std::vector{1.0}));
  EXPECT_SAYS(backend_error, "cl_khr_fp64", inclusive_scan(where, data, data, plus{}, 0.0));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no double", where.description());
  EXPECT_EQ(reduce(where, data), 3);
}

TEST_F(OpenCL, AnOperatorNarrowerThanTheAccumulatorDoesNotBuild) {
  const source_op<int64_t> narrow{"T op(T a, int b) { return a + b; }"};
  EXPECT_SAYS(backend_error, "op", (void)reduce(where, std::vector<int64_t>{1}, narrow));
}

TEST_F(OpenCL, TheNextCallTellsOfOffsetsThatWrapped) {
  const auto memory = queue.upload(std::vector{INT32_MAX, 1, 0});
  const buffer<int> starts(memory.get(), {3});
  offsets(where, buffer<int>(memory.get(), {2}), starts);
  UPSWEEP_CL_CALL(clFinish, where.queue);
  EXPECT_SAYS(backend_error, "int32", inclusive_scan(where, starts, starts));
  where.wait();
}

TEST_F(OpenCL, AChildOfAForkIsRefused) {
  EXPECT_EQ(reduce(where, std::vector{1.0F}), 1);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const std::string said =
        message_of<backend_error>([&] { (void)reduce(where, std::vector{1.0F}); });
    _exit(said.find("fork") != std::string::npos ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(OpenCL, BuiltInsAreRightWhereSubnormalsAreFlushed) {
  cl::force_limits({.no_subnormals = true});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "flushes", where.description());
  std::vector<float> data(3000, 0.0F);
  data[1] = 0x1p-149F;
  data[2500] = 0x3p-149F;
  data[1500] = -0x1p-148F;
  EXPECT_EQ(reduce(where, data, source_op<float>{"T op(T a, T b) { return a + b; }"}), 0)
      << "this device ignores -cl-denorms-are-zero, so the rest shows nothing";
  std::vector<float> tiny = lively(3000);
  for (float& value : tiny) value = std::ldexp(value, static_cast<int>(value * 1e4F) % 30 - 125);
  std::vector<float> got(tiny.size());
  std::vector<float> expected(tiny.size());
  inclusive_scan(where, tiny, got, by_keys(data));
  inclusive_scan(serial{}, tiny, expected, by_keys(data));
  EXPECT_EQ(got, expected);
  EXPECT_EQ(reduce(where, data), 0x2p-149F);
  EXPECT_EQ(reduce(where, std::vector{0x5p-149F, 0.5F}, multiplies{}), 0x2p-149F);
  EXPECT_EQ(argmax(where, data).index, 2500);
  EXPECT_EQ(argmin(where, data).value, -0x1p-148F);
  EXPECT_EQ(reduce(where, data, minimum{}), -0x1p-148F);
  if (where.description().find("no double") == std::string::npos) {
    EXPECT_EQ(reduce(where, data, minimum{}, 0.0), -0x1p-148);
    EXPECT_EQ(reduce<float>(where, std::vector{0.0, 0x2.9p-149}, maximum{}), 0x3p-149F);
  }
  inclusive_scan(where, data, data, maximum{});
  EXPECT_EQ(data[2499], 0x1p-149F);
  EXPECT_EQ(data[2999], 0x3p-149F);
}

TEST_F(OpenCL, SmallWorkGroupsGiveTheSameBits) {
  const std::vector<float> in = lively(70'000);
  std::vector<float> expected(in.size());
  inclusive_scan(serial{}, in, expected);
  for (const int64_t size : {1, 31, 48}) {
    cl::force_limits({.group_size = size, .is_processor = false});
    std::vector<float> out(in.size());
    inclusive_scan(where, in, out);
    EXPECT_EQ(out, expected) << size;
  }
}

TEST_F(OpenCL, PiecesKeepToTheLimitAndScratchUnderOnePercent) {
  constexpr std::size_t n = 1 << 20;
  std::vector<float> data = lively(n);
  const auto memory = queue.upload(data);
  (void)cl::take_usage();
  inclusive_scan(where, buffer<float>(memory.get(), {n}), buffer<float>(memory.get(), {n}));
  EXPECT_LT(cl::take_usage().bytes_allocated, n * sizeof(float) / 100);
  cl::force_limits({.buffer_bytes = 50'000});
  inclusive_scan(where, data, data);
  EXPECT_LE(cl::take_usage().largest_buffer, 50'000);
  EXPECT_EQ(data, queue.download<float>(memory));
}

}  // namespace
