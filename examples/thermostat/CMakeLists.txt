# A project of its own: copy this folder, and follow docs/device/tutorial.md.
cmake_minimum_required(VERSION 3.22)
project(thermostat LANGUAGES C)

set(SIGMOTE_SOURCE "" CACHE PATH "A clone of sigmote")
add_subdirectory(${SIGMOTE_SOURCE} sigmote EXCLUDE_FROM_ALL)

add_executable(thermostat thermostat.c)
add_executable(provision provision.c)
add_executable(deploy ${SIGMOTE_SOURCE}/examples/temperature/deploy.c)
add_executable(first_reading ${SIGMOTE_SOURCE}/examples/first_reading/first_reading.c)
foreach(program thermostat provision deploy first_reading)
  target_link_libraries(${program} PRIVATE sigmote::sigmote sigmote::posix)
endforeach()
