# A project of a user's, which takes sigmote installed or from its source.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(SIGMOTE_SOURCE)
  add_subdirectory(${SIGMOTE_SOURCE} sigmote EXCLUDE_FROM_ALL)
else()
  find_package(sigmote 0.1 REQUIRED)
endif()
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE sigmote::sigmote sigmote::posix)
