gan_test(networks SOURCES network_test.cpp presets_test.cpp seeds_test.cpp LIBRARIES gan_hub gan_networks gan_test_recipes)
