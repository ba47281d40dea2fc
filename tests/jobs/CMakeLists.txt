gan_test(jobs SOURCES output_files_test.cpp writer_test.cpp LIBRARIES gan_jobs gan_media)
