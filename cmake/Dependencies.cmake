# Defines the target `dependencies`.
find_package(PkgConfig REQUIRED)
add_library(dependencies INTERFACE)

pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libgit2 jansson yaml-0.1 libcrypto)
target_link_libraries(dependencies INTERFACE PkgConfig::LIBRARIES)

# Headers only: linking libcurl would add milliseconds to every start, so http.c loads it on use.
pkg_check_modules(CURL REQUIRED libcurl)
target_include_directories(dependencies SYSTEM INTERFACE ${CURL_INCLUDE_DIRS})

# Static, so that a library loaded with --sqlite never binds to this one's symbols.
pkg_check_modules(SQLITE REQUIRED sqlite3)
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 HINTS ${SQLITE_LIBDIR} REQUIRED)
target_include_directories(dependencies SYSTEM INTERFACE ${SQLITE_INCLUDE_DIRS})
target_link_libraries(dependencies INTERFACE ${SQLITE_LIBRARY} m ${CMAKE_DL_LIBS})
