# A project of its own: copy this folder, and follow docs/device/tutorial.md.
cmake_minimum_required(VERSION 3.22)
project(thermostat LANGUAGES C)

set(SIGMOTE_SOURCE "" CACHE PATH "A clone of sigmote")
add_subdirectory(${SIGMOTE_SOURCE} sigmote EXCLUDE_FROM_ALL)

add_executable(thermostat thermostat.c)
add_executable(provision provision.c)
add_executable(deploy ${SIGMOTE_SOURCE}/examples/temperature/deploy.c)
foreach(program thermostat provision deploy)
  target_link_libraries(${program} PRIVATE sigmote::sigmote sigmote::posix)
endforeach()
