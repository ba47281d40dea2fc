# spdlog stays inside this target, which does not link torch: the two bring different versions of fmt.
find_package(spdlog REQUIRED)

add_library(gan_base STATIC
  files.cpp huge_pages.cpp interrupt.cpp line_reader.cpp log.cpp mapped_file.cpp numpy_random.cpp partial_file.cpp
  process.cpp progress.cpp system.cpp system_calls.cpp temporary_folder.cpp text.cpp worker_pool.cpp)
target_link_libraries(gan_base PUBLIC Threads::Threads PRIVATE spdlog::spdlog)
gan_compile_together(gan_base)
