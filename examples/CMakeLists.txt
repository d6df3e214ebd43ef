foreach(name cell_list discounted_returns index_lines radix_pass row_offsets running_total
    sample_cdf sparse_product summed_area)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE upsweep::upsweep)
  upsweep_warnings(${name})
endforeach()

if(TARGET upsweep_mpi)
  add_executable(particle_offsets particle_offsets.cpp)
  target_link_libraries(particle_offsets PRIVATE upsweep::mpi)
  upsweep_warnings(particle_offsets)
endif()
