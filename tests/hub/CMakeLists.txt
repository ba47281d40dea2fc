gan_test(hub SOURCES cache_test.cpp catalogue_test.cpp download_test.cpp LIBRARIES gan_hub)
