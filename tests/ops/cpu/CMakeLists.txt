gan_test(ops_cpu
  SOURCES bias_act_test.cpp conv3x3_test.cpp filtered_lrelu_test.cpp filtering.cpp fixtures.cpp group_norm_test.cpp
          runtime_test.cpp to_pixels_test.cpp upfirdn2d_test.cpp
  LIBRARIES gan_ops_cpu)
# The plain evaluations that the kernels are compared with are too slow unoptimised.
set_source_files_properties(filtering.cpp fixtures.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_test(NAME ops_cpu_symbols
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<FILTER:$<TARGET_OBJECTS:gan_ops_cpu>,INCLUDE,simd/avx>"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
