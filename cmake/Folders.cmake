# Adds each folder here that has a CMakeLists.txt, so that a new source or command needs no line elsewhere.
function(drawmeter_add_folders)
    file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
    foreach(list ${lists})
        get_filename_component(folder ${list} DIRECTORY)
        add_subdirectory(${folder})
    endforeach()
endfunction()

# Sets `variable` to the C files of the given folders, which may be patterns.
function(drawmeter_list_sources variable)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()
