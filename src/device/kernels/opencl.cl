// What the kernels need of OpenCL C. metal.msl has the same for Metal.

#pragma OPENCL FP_CONTRACT OFF

#define GIVEN private const

// A kernel's body sees ITEM, its work-item's number. A tiled one also sees MEMBER, the number
// within its group, and `tiles`.
#define PARAMETERS                                                                              \
  const kernel_arguments given, const state_bytes start, global const in_type* in,              \
      global out_type* out, global state* totals, global int* numbers, global const uchar* marks, \
      global long* starts, global const gain_type* gains
#define KERNEL(name) kernel void name(PARAMETERS)
#define TILED_KERNEL(name) kernel void name(PARAMETERS, local state* tiles)
#define ITEM ((long)get_global_id(0))
#define MEMBER ((int)get_local_id(0))
