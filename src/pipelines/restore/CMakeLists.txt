add_library(gan_restore STATIC
  aligned_face.cpp alignment.cpp benchmark.cpp detection.cpp gray.cpp inputs.cpp job.cpp networks.cpp outputs.cpp
  paste.cpp restorer.cpp source.cpp upsample.cpp video.cpp weights_folder.cpp whole_photo.cpp)
target_link_libraries(gan_restore PUBLIC gan_imaging gan_media gan_runtime PRIVATE gan_hub gan_models gan_jobs)
