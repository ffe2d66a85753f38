set(python_environment DM_TEST_BUILD=${PROJECT_BINARY_DIR} DM_TEST_SANITIZED=${DRAWMETER_SANITIZE}
    VK_ICD_FILENAMES=${DRAWMETER_LAVAPIPE} PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(program ${programs})
    string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${program})
    drawmeter_add_test(cli.${name} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${program}
        ENVIRONMENT ${python_environment} DM_TEST_SHARED=${DRAWMETER_TEST_SHARED})
endforeach()
