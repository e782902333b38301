# sigmote_mbedtls: Mbed TLS in our configuration, with PSA Crypto, and the TLS stream over it.
option(SIGMOTE_MBEDTLS "Build TLS and PSA Crypto, taking Mbed TLS through apt" ${SIGMOTE_TESTS})
set(SIGMOTE_MBEDTLS_SOURCE "" CACHE PATH "Mbed TLS 3.6.6, or a later 3.6, to build instead")
set(SIGMOTE_MBEDTLS_TARGET "" CACHE STRING "The CMake target of your own Mbed TLS, 3.6 or 4")
set(ours client_key.c hosted.c platform.c session.c tls.c verify.c)

if(SIGMOTE_MBEDTLS_TARGET)
  add_library(sigmote_mbedtls STATIC ${ours})
  add_library(sigmote::mbedtls ALIAS sigmote_mbedtls)
  target_include_directories(sigmote_mbedtls PUBLIC include PRIVATE ../../src)
  target_link_libraries(sigmote_mbedtls PUBLIC sigmote ${SIGMOTE_MBEDTLS_TARGET})
  return()
endif()

set(source ${SIGMOTE_MBEDTLS_SOURCE})
if(SIGMOTE_MBEDTLS AND NOT source)
  include(fetch.cmake)
  sigmote_fetch_mbedtls(source)
endif()
if(NOT source)
  return()
endif()

set(header ${source}/include/mbedtls/build_info.h)
set(version "")
if(EXISTS ${header})
  file(STRINGS ${header} version REGEX "define MBEDTLS_VERSION_STRING ")
  string(REGEX MATCH "[0-9.]+" version "${version}")
endif()
if(version VERSION_LESS 3.6.6 OR NOT version VERSION_LESS 3.7)
  message(FATAL_ERROR "${source} is not Mbed TLS 3.6.6 or a later 3.6, and earlier ones have known "
                      "faults; set SIGMOTE_MBEDTLS_SOURCE to such a release, or leave it empty")
endif()

file(GLOB upstream ${source}/library/*.c)
add_library(sigmote_mbedtls STATIC ${upstream} ${ours})
add_library(sigmote::mbedtls ALIAS sigmote_mbedtls)
target_include_directories(sigmote_mbedtls PUBLIC include PRIVATE ../../src)
target_include_directories(sigmote_mbedtls SYSTEM PUBLIC config ${source}/include
                           PRIVATE ${source}/library)
target_compile_definitions(sigmote_mbedtls PUBLIC "MBEDTLS_CONFIG_FILE=<sigmote_mbedtls_config.h>")
target_compile_options(sigmote_mbedtls PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(sigmote_mbedtls PUBLIC sigmote)
# Its warnings are not ours, and a sanitizer cannot see inside the arena anyway.
set_source_files_properties(${upstream} PROPERTIES COMPILE_OPTIONS "-w;-fno-sanitize=all;-g0")
if(version VERSION_EQUAL 3.6.6)
  set_property(SOURCE ${source}/library/ssl_tls12_client.c APPEND
               PROPERTY COMPILE_OPTIONS -include pss_in_tls12.h)
endif()
