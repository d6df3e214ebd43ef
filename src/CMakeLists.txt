find_package(Threads REQUIRED)

# The slowest to compile come first.
upsweep_library(upsweep upsweep cpu/simd/tables.cpp cpu/simd/line_tables.cpp cpu/simd/sum_tables.cpp
  cpu/simd/compaction_tables.cpp cpu/simd/dispatch.cpp cpu/batches.cpp cpu/compaction.cpp
  cpu/marks.cpp cpu/segment_shares.cpp cpu/panel.cpp cpu/plan.cpp cpu/reduce.cpp cpu/relay.cpp
  cpu/plain_products.cpp cpu/scan.cpp cpu/segments.cpp cpu/shares.cpp cpu/short_lines.cpp
  cpu/simd/step_tables.cpp cpu/step_lines.cpp cpu/step_panels.cpp
  cpu/simd/gap_tables.cpp cpu/gaps.cpp cpu/block_search.cpp cpu/skipping_columns.cpp
  cpu/byte_order.cpp cpu/fresh_pages.cpp cpu/threads.cpp cpu/own_pool.cpp engine/conversions.cpp)
target_link_libraries(upsweep PRIVATE ${upsweep_highway} ${upsweep_tbb} Threads::Threads ${CMAKE_DL_LIBS})
target_sources(upsweep PRIVATE ${upsweep_embedded})

# These come after a parent project's flags, which must not change a result's bits. Kernels read
# `long long` as `long` and floats as integers, hence no strict aliasing and no link-time inlining.
target_compile_options(upsweep PRIVATE
  -fno-fast-math -ffp-contract=off -fno-strict-aliasing -fno-lto $<$<NOT:$<CONFIG:Debug>>:-O3>)
# These have no loop for the compiler to vectorise, and compile a third faster without the attempt.
set_source_files_properties(cpu/simd/tables.cpp cpu/batches.cpp cpu/reduce.cpp cpu/scan.cpp
  cpu/segments.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)

if(UPSWEEP_THIS_MACHINE_ONLY)
  set_property(SOURCE cpu/simd/tables.cpp cpu/simd/line_tables.cpp cpu/simd/sum_tables.cpp
    cpu/simd/compaction_tables.cpp cpu/simd/step_tables.cpp cpu/simd/gap_tables.cpp
    APPEND PROPERTY COMPILE_OPTIONS -march=native -mtune=generic -DHWY_COMPILE_ONLY_STATIC)
endif()
