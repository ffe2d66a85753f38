add_library(drawmeter_scopes INTERFACE)
add_library(Drawmeter::scopes ALIAS drawmeter_scopes)
set_target_properties(drawmeter_scopes PROPERTIES EXPORT_NAME scopes)
target_include_directories(drawmeter_scopes INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
