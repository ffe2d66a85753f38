set(CPACK_COMPONENTS_ALL layer)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/drawmeter-layer
        RENAME copyright COMPONENT layer)

# With these, one entry of LD_PRELOAD serves both architectures. They are glibc's values of $PLATFORM.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(platforms_4 i686)
    set(platforms_8 x86_64 haswell xeon_phi)
    foreach(platform ${platforms_${CMAKE_SIZEOF_VOID_P}})
        set(folder drawmeter/preload/${platform})
        file(RELATIVE_PATH library ${CMAKE_INSTALL_FULL_DATADIR}/${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/libdrawmeter_gl.so)
        file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
        file(CREATE_LINK ${library} ${CMAKE_CURRENT_BINARY_DIR}/${folder}/libdrawmeter_gl.so SYMBOLIC)
    endforeach()
    install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/drawmeter TYPE DATA COMPONENT layer)
endif()

if(NOT DRAWMETER_LAYER_ONLY)
    add_custom_command(OUTPUT drawmeter.1
        COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:drawmeter> -Dversion=${PROJECT_VERSION}
                -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
        DEPENDS drawmeter manual.cmake drawmeter.1.in
        VERBATIM)
    add_custom_target(drawmeter_manual ALL DEPENDS drawmeter.1)

    list(APPEND CPACK_COMPONENTS_ALL command)
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME command)
    set(data ${CMAKE_INSTALL_DATADIR})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/drawmeter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES completion/drawmeter.bash DESTINATION ${data}/bash-completion/completions RENAME drawmeter)
    install(FILES completion/drawmeter.zsh DESTINATION ${data}/zsh/vendor-completions RENAME _drawmeter)
    install(FILES completion/drawmeter.fish DESTINATION ${data}/fish/vendor_completions.d)
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${data}/doc/drawmeter RENAME copyright)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${data}/doc/drawmeter)
    include(development.cmake)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Drawmeter authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Per-draw GPU counters on every Linux driver")
set(CPACK_PACKAGE_FILE_NAME drawmeter-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(DRAWMETER_LAYER_ONLY)
    # dpkg-shlibdeps knows only installed libraries, and the other architecture's glibc need not be one.
    execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
    string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
    set(CPACK_DEBIAN_LAYER_PACKAGE_DEPENDS "libc6 (>= ${glibc})")
else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_LAYER_PACKAGE_NAME drawmeter-layer)
set(CPACK_DEBIAN_LAYER_DESCRIPTION "The Vulkan layer and the OpenGL library, which load into applications.")
# CPack has no variable for Multi-Arch, and writes this value into the control file as it stands.
set(CPACK_DEBIAN_LAYER_PACKAGE_SECTION "libs\nMulti-Arch: same")
set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME drawmeter)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "The command that captures, reports and compares counters.")
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS "drawmeter-layer (= ${PROJECT_VERSION})")
include(CPack)
