cmake_minimum_required(VERSION 3.21)
project(sqlwitness VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET libgit2 libcurl jansson yaml-0.1 libcrypto)

# Static, so that a library loaded with --sqlite never binds to this one's symbols.
pkg_check_modules(SQLITE REQUIRED sqlite3)
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 HINTS ${SQLITE_LIBDIR} REQUIRED)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS bot/*.c)
list(FILTER SOURCES EXCLUDE REGEX "bot/main\\.c$")
add_library(witness STATIC ${SOURCES})
target_include_directories(witness PUBLIC include ${SQLITE_INCLUDE_DIRS})
target_compile_definitions(witness PUBLIC _XOPEN_SOURCE=700 _DEFAULT_SOURCE _DARWIN_C_SOURCE
                                          SQLWITNESS_VERSION="${PROJECT_VERSION}")
target_compile_options(witness PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                       -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wformat=2)
target_link_libraries(witness PUBLIC PkgConfig::DEPS ${SQLITE_LIBRARY} m ${CMAKE_DL_LIBS})
