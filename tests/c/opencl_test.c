/* The caller's own queue and buffers. */

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include "pinned.h"

static cl_context context;
static cl_command_queue queue;

static upsweep_array upload(void* values, size_t bytes, upsweep_type type, const int64_t* length) {
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, NULL);
  CHECK(memory != NULL);
  return (upsweep_array){memory, type, 1, length, NULL, 0, 1, 0};
}

static void download(upsweep_array array, void* values, size_t bytes) {
  CHECK(clEnqueueReadBuffer(queue, array.data, CL_TRUE, 0, bytes, values, 0, NULL, NULL) == 0);
  CHECK(clReleaseMemObject(array.data) == CL_SUCCESS);
}

static void test_pinned_bits_in_pieces(upsweep_call call) {
  static float values[pinned_length];
  static float sums[pinned_length];
  for (int i = 0; i < pinned_length; ++i) values[i] = (float)pinned_input(i, 24);
  int64_t length = pinned_length;
  call.in = upload(values, sizeof values, UPSWEEP_FLOAT32, &length);
  call.out = LINE(sums, UPSWEEP_FLOAT32, pinned_length);
  CHECK(upsweep_run(&call) == UPSWEEP_OK && are_pinned_floats(sums));

  call.out = call.in;
  call.scanner = upsweep_scanner_create();
  length = 5001;
  CHECK(upsweep_run(&call) == UPSWEEP_OK);
  call.in.offset = call.out.offset = length;
  length = pinned_length - length;
  CHECK(upsweep_run(&call) == UPSWEEP_OK);
  upsweep_scanner_destroy(call.scanner);
  download(call.out, values, sizeof values);
  CHECK(are_pinned_floats(values));
}

static void test_segments_and_refusals(upsweep_call call) {
  uint8_t bytes[] = {200, 200, 1, 2, 3, 9};
  int32_t offsets[] = {0, 2, 2, 5};
  int64_t sums[] = {7, 7, 7};
  call.algorithm = UPSWEEP_REDUCE;
  call.lines = UPSWEEP_BY_OFFSETS;
  call.in = upload(bytes, sizeof bytes, UPSWEEP_UINT8, (int64_t[]){5});
  call.marks = upload(offsets, sizeof offsets, UPSWEEP_INT32, (int64_t[]){4});
  call.out = upload(sums, sizeof sums, UPSWEEP_INT64, (int64_t[]){3});

  upsweep_call bad = call;
  bad.in.offset = 2;
  CHECK(upsweep_run(&bad) == UPSWEEP_INVALID_ARGUMENT &&
        strstr(upsweep_error_message(), "holds 6"));
  bad = call;
  bad.queue = NULL;
  CHECK(upsweep_run(&bad) == UPSWEEP_INVALID_ARGUMENT &&
        strstr(upsweep_error_message(), "context"));
  bad = call;
  bad.in.data = call.out.data;
  CHECK(upsweep_run(&bad) == UPSWEEP_INVALID_ARGUMENT &&
        strstr(upsweep_error_message(), "overlaps"));

  CHECK(upsweep_run(&call) == UPSWEEP_OK);
  download(call.out, sums, sizeof sums);
  CHECK(sums[0] == 400 && sums[1] == 0 && sums[2] == 6);
  clReleaseMemObject(call.in.data);
  clReleaseMemObject(call.marks.data);
}

static void test_a_transposed_search(upsweep_call call) {
  float values[] = {1, 2, 9, 9, 5, 6};
  int64_t index = -1;
  call.algorithm = UPSWEEP_ARGMAX;
  call.lines = UPSWEEP_WHOLE;
  call.in = upload(values, sizeof values, UPSWEEP_FLOAT32, (int64_t[]){3, 2});
  call.in.rank = 2;
  call.in.strides = (int64_t[]){1, 3};
  call.out = LINE(&index, UPSWEEP_INT64, 1);
  CHECK(upsweep_run(&call) == UPSWEEP_OK && index == 1);
  clReleaseMemObject(call.in.data);
}

/* Nothing but the wait puts the other queue's read after the scan. */
static void test_waiting(upsweep_call call, cl_device_id device) {
  enum { length = 1 << 22 };
  static float values[length];
  values[0] = 1;
  float last = 0;
  cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
  call.in = call.out = upload(values, sizeof values, UPSWEEP_FLOAT32, (int64_t[]){length});
  call.wait = 1;
  CHECK(upsweep_run(&call) == UPSWEEP_OK);
  CHECK(clEnqueueReadBuffer(other, call.out.data, CL_TRUE, sizeof values - sizeof last, sizeof last,
                            &last, 0, NULL, NULL) == CL_SUCCESS);
  CHECK(last == 1);
  clReleaseMemObject(call.out.data);
  clReleaseCommandQueue(other);
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (!is_available(UPSWEEP_OPENCL) || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    puts("skipped c.opencl: the first platform has no device");
    return skipped;
  }
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  CHECK(queue != NULL);
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.backend = UPSWEEP_OPENCL;
  call.queue = queue;
  test_pinned_bits_in_pieces(call);
  test_segments_and_refusals(call);
  test_a_transposed_search(call);
  for (int tries = 0; tries < 8; ++tries) test_waiting(call, device); /* a race can go well */
  return 0;
}
