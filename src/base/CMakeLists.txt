# spdlog stays inside this target, which does not link torch: the two bring different versions of fmt.
find_package(spdlog REQUIRED)

add_library(gan_base STATIC
  files.cpp log.cpp numpy_random.cpp process.cpp progress.cpp system.cpp temporary_folder.cpp text.cpp)
target_link_libraries(gan_base PUBLIC Threads::Threads PRIVATE spdlog::spdlog)
