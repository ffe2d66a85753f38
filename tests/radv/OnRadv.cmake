# Runs a test on real RADV, as a Steam Deck, over Mesa's shim and the fake of this folder. Any folder may include it.
include_guard(GLOBAL)

set(cache $ENV{XDG_CACHE_HOME})
if(NOT cache)
    set(cache $ENV{HOME}/.cache)
endif()
set(DRAWMETER_BACKPORTED_RADV ${cache}/drawmeter/radv CACHE PATH "Mesa 25.0's RADV and shim, from scripts/fetch_radv")
set(DRAWMETER_RADV /usr/share/vulkan/icd.d/radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json CACHE FILEPATH "Mesa 22.3's RADV")

# drawmeter_test_on_radv(name 22|25 COMMAND ... [ENVIRONMENT ...]) adds the test radv_<release>.<name>.
function(drawmeter_test_on_radv name release)
    cmake_parse_arguments(PARSE_ARGV 2 test "" "" "COMMAND;ENVIRONMENT")
    set(shim ${DRAWMETER_BACKPORTED_RADV}/libamdgpu_noop_drm_shim.so)
    set(manifest ${DRAWMETER_RADV})
    if(release EQUAL 25)
        set(manifest ${DRAWMETER_BACKPORTED_RADV}/icd.json)
        list(APPEND test_ENVIRONMENT LD_LIBRARY_PATH=${DRAWMETER_BACKPORTED_RADV})
    endif()
    if(NOT EXISTS ${shim} OR NOT EXISTS ${manifest})
        drawmeter_skip_test(radv_${release}.${name} "RADV is not installed, or scripts/fetch_radv has not run")
        return()
    endif()
    set(preload ${PROJECT_BINARY_DIR}/tests/radv/libfake_amd.so:${shim})
    if(DRAWMETER_SANITIZE)
        string(APPEND preload :${PROJECT_BINARY_DIR}/tests/fakes/libkeep_loaded.so)
    endif()
    drawmeter_add_test(radv_${release}.${name} COMMAND ${test_COMMAND}
        ENVIRONMENT LD_PRELOAD=${preload} VK_ICD_FILENAMES=${manifest} MESA_VK_WSI_DEBUG=sw,linear
            MESA_SHADER_CACHE_DISABLE=true ${test_ENVIRONMENT})
endfunction()
