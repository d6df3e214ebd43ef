/* Upsweep from C99 and later. Link libupsweep_c; docs/c.md is the manual.
 *
 * Every function is safe from many threads at once, and none lets an exception out. */
#ifndef UPSWEEP_UPSWEEP_H
#define UPSWEEP_UPSWEEP_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C */

#include <stddef.h>
#include <stdint.h>

#include "upsweep/version.h"

#define UPSWEEP_API __attribute__((visibility("default")))
#define UPSWEEP_MAX_RANK 16

/* As in C, an enumeration can then hold values that it does not name. Calls refuse those. */
#ifdef __cplusplus
#define UPSWEEP_ANY_INT : int32_t
extern "C" {
#else
#define UPSWEEP_ANY_INT
#endif

/* In each enumeration, 0 is the default. */

typedef enum upsweep_status UPSWEEP_ANY_INT {
  UPSWEEP_OK = 0,
  UPSWEEP_INVALID_ARGUMENT = 1, /* nothing was written */
  UPSWEEP_UNAVAILABLE = 2,      /* the back end was not built, or has no driver or device */
  UPSWEEP_BACKEND_ERROR = 3,
  UPSWEEP_OUT_OF_MEMORY = 4
} upsweep_status;

typedef enum upsweep_type UPSWEEP_ANY_INT {
  UPSWEEP_NO_TYPE = 0,
  UPSWEEP_BOOL = 1, /* one byte, 0 or 1 */
  UPSWEEP_INT8 = 2,
  UPSWEEP_UINT8 = 3,
  UPSWEEP_INT16 = 4,
  UPSWEEP_UINT16 = 5,
  UPSWEEP_INT32 = 6,
  UPSWEEP_UINT32 = 7,
  UPSWEEP_INT64 = 8,
  UPSWEEP_UINT64 = 9,
  UPSWEEP_FLOAT32 = 10,
  UPSWEEP_FLOAT64 = 11,
  UPSWEEP_FLOAT16 = 12, /* these two are never accumulators */
  UPSWEEP_BFLOAT16 = 13,
  UPSWEEP_TIME64 = 14,      /* a count of any unit, in which INT64_MIN is missing, as NumPy's NaT */
  UPSWEEP_LONG_DOUBLE = 15, /* not on devices */
  UPSWEEP_COMPLEX64 = 16,
  UPSWEEP_COMPLEX128 = 17,
  UPSWEEP_COMPLEX_LONG_DOUBLE = 18
} upsweep_type;

typedef enum upsweep_op UPSWEEP_ANY_INT {
  UPSWEEP_PLUS = 0,
  UPSWEEP_MULTIPLIES = 1,
  UPSWEEP_MINIMUM = 2,
  UPSWEEP_MAXIMUM = 3,
  UPSWEEP_BIT_AND = 4,
  UPSWEEP_BIT_OR = 5,
  UPSWEEP_BIT_XOR = 6
} upsweep_op;

/* As the C++ calls. Reductions, searches and compaction are the `_into` forms. */
typedef enum upsweep_algorithm UPSWEEP_ANY_INT {
  UPSWEEP_INCLUSIVE_SCAN = 0,
  UPSWEEP_EXCLUSIVE_SCAN = 1,
  UPSWEEP_OFFSETS = 2,
  UPSWEEP_REDUCE = 3,
  UPSWEEP_ARGMIN = 4,
  UPSWEEP_ARGMAX = 5,
  UPSWEEP_SELECT = 6,         /* by the flags in `marks` */
  UPSWEEP_PARTITION = 7,      /* the same */
  UPSWEEP_SELECT_INDICES = 8, /* the positions of the elements of `in` that are not 0 */
  UPSWEEP_UNIQUE = 9,         /* of the keys in `in` */
  UPSWEEP_RUN_LENGTHS = 10,   /* the same; `out` takes the lengths */
  UPSWEEP_REDUCE_BY_KEY = 11, /* by the keys in `marks` */
  UPSWEEP_RECURRENCE = 12,    /* out[i] = gains[i] * out[i - 1] + in[i] */
  UPSWEEP_FILL_FORWARD = 13   /* each missing value becomes the last one that was not */
} upsweep_algorithm;

typedef enum upsweep_lines UPSWEEP_ANY_INT {
  UPSWEEP_ALONG_LAST = 0,
  UPSWEEP_ALONG_AXIS = 1,
  UPSWEEP_WHOLE = 2, /* one result from all elements, in row-major order; not for scans */
  UPSWEEP_BY_OFFSETS = 3,
  UPSWEEP_BY_FLAGS = 4,
  UPSWEEP_BY_KEYS = 5,
  UPSWEEP_ALONG_AXES = 6 /* only for UPSWEEP_REDUCE; bit k of `axis` stands for axis k */
} upsweep_lines;

typedef enum upsweep_backend UPSWEEP_ANY_INT {
  UPSWEEP_CPU = 0,
  UPSWEEP_SERIAL = 1,
  UPSWEEP_GPU = 2,
  UPSWEEP_OPENCL = 3,
  UPSWEEP_METAL = 4
} upsweep_backend;

/* Elements are aligned. Only a call's `out`, `extremes`, `keys_out` and `count` are written to. */
typedef struct upsweep_array {
  void* data; /* the first element; with `in_buffer`, a cl_mem or an MTLBuffer */
  upsweep_type type;
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides; /* in elements; null is row-major */
  int64_t offset;         /* in elements, from `data` to the first */
  int32_t in_buffer;
  int32_t byte_swapped; /* not in the machine's byte order; only for `in`, on UPSWEEP_CPU */
} upsweep_array;

/* One long line that arrives in pieces. */
typedef struct upsweep_scanner upsweep_scanner;

/* Start from UPSWEEP_CALL_INIT, and set `in`, `out` and whatever else differs from the default. */
typedef struct upsweep_call {
  upsweep_algorithm algorithm;
  upsweep_op op;
  upsweep_array in;
  upsweep_array out;
  upsweep_type accumulator; /* UPSWEEP_NO_TYPE: by the accumulator rule */
  upsweep_type init_type;
  const void* init; /* one value on the host, or null */
  upsweep_lines lines;
  int32_t axis; /* for UPSWEEP_ALONG_AXIS and segments; a negative one counts from the last */
  int32_t reverse;
  int32_t wait;        /* on a device, return only when `out` is complete */
  upsweep_array marks; /* the offsets, flags or keys */
  upsweep_backend backend;
  int32_t threads;               /* 0 is all */
  void* queue;                   /* a CUDA stream, cl_command_queue or MTLCommandQueue; or null */
  upsweep_scanner* scanner;      /* if not null, `in` continues the line that it has seen */
  const upsweep_array* extremes; /* if not null, takes the values that a search finds */
  const upsweep_array* keys_out; /* if not null, takes the first key of each run */
  const upsweep_array* count;    /* of compaction: takes the number of results */
  const upsweep_array* gains;    /* of the recurrence: they broadcast to `in`, as in NumPy */
  const upsweep_array* mask;     /* if not null, a reduction takes the elements where it is true */
  int32_t skip_missing;          /* a NaN or NaT counts as the identity */
} upsweep_call;

#ifdef __cplusplus
#define UPSWEEP_CALL_INIT (upsweep_call{})
#else
#define UPSWEEP_CALL_INIT {.algorithm = UPSWEEP_INCLUSIVE_SCAN}
#endif

UPSWEEP_API upsweep_status upsweep_run(const upsweep_call* call);

/* Why this thread's latest failing call failed. It lasts until the thread's next failure. */
UPSWEEP_API const char* upsweep_error_message(void);

/* Null if there is no memory. Its first call fixes its operator, accumulator, init and
 * skip_missing. Reductions
 * and searches with a scanner store the result of all that it has seen. */
UPSWEEP_API upsweep_scanner* upsweep_scanner_create(void);
UPSWEEP_API void upsweep_scanner_destroy(upsweep_scanner* scanner);

/* Points `text` at the back end's hardware and limits, until this thread's next such call.
 * If the status is UPSWEEP_UNAVAILABLE, the error message says why. */
UPSWEEP_API upsweep_status upsweep_describe(upsweep_backend backend, const char** text);

UPSWEEP_API const char* upsweep_version(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
