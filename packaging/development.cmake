# The header, the files through which builds find it from any prefix, and the samples.
include(CMakePackageConfigHelpers)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/drawmeter TYPE INCLUDE)

set(cmake_folder ${CMAKE_INSTALL_DATADIR}/cmake/Drawmeter)
install(TARGETS drawmeter_scopes EXPORT Drawmeter)
install(EXPORT Drawmeter NAMESPACE Drawmeter:: FILE DrawmeterConfig.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(DrawmeterConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/DrawmeterConfigVersion.cmake DESTINATION ${cmake_folder})

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(drawmeter.pc.in drawmeter.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/drawmeter.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/samples DESTINATION ${CMAKE_INSTALL_DATADIR}/drawmeter)
if(DRAWMETER_SAMPLES)
    install(FILES ${PROJECT_BINARY_DIR}/samples/scene.vert.h ${PROJECT_BINARY_DIR}/samples/scene.frag.h
            DESTINATION ${CMAKE_INSTALL_DATADIR}/drawmeter/samples)
endif()
