add_test(NAME install COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DLIBTORCH=${LIBTORCH}
  -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)

add_test(NAME install_program COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DLIBTORCH=${LIBTORCH}
  -DWORK=${CMAKE_CURRENT_BINARY_DIR}/program -P ${CMAKE_CURRENT_SOURCE_DIR}/program_test.cmake)
add_test(NAME configure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure_test.sh ${CMAKE_COMMAND})
add_test(NAME completion COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion_test.sh $<TARGET_FILE:gan-generate>)

# Never built: it gives clang-tidy the file's flags.
add_library(install_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(install_consumer PRIVATE gan_ops)
