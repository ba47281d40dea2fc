add_test(NAME explore COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-explore.sh $<TARGET_FILE:gan-generate>)
