target_sources(drawmeter PRIVATE command.c findings.c focus.c hot_spots.c overview.c page.c rankings.c shaders.c)

# The page's three files become one, which page.c writes in two halves, around the data.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.html page.js)
file(READ page.css style)
file(READ page.js script)
file(READ page.html page)
string(REPLACE "/* page.css */" "${style}" page "${page}")
string(REPLACE "/* page.js */" "${script}" page "${page}")
string(HEX "${page}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/report_page.inc CONTENT "${bytes}\n")
