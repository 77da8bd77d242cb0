cmake_minimum_required(VERSION 3.20)
project(sheet CXX)
set(CMAKE_BUILD_TYPE Distribution) # As the package was built.
set(CMAKE_CXX_FLAGS_DISTRIBUTION -O2)
set(CMAKE_CXX_STANDARD 17)

find_package(Jolt REQUIRED)
add_executable(sheet sheet.cpp)
target_compile_options(sheet PRIVATE -Wall -Werror)
target_link_libraries(sheet Jolt::Jolt)
