# The top CMakeLists.txt includes this under ESP-IDF, so the repository is the component.
get_filename_component(sdk ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
file(GLOB_RECURSE sources ${sdk}/src/*.c ${sdk}/src/*.S)
set(parts ports/esp_idf ports/flash ports/lwip providers/callback providers/mbedtls providers/psa)
list(TRANSFORM parts PREPEND ${sdk}/)
list(TRANSFORM parts APPEND /include OUTPUT_VARIABLE headers)
list(TRANSFORM parts APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB more ${patterns})
# Every release from 5.3 on has Mbed TLS 3.6 or 4.
set(with_tls ON)
if(NOT CONFIG_MBEDTLS_TLS_CLIENT OR "${IDF_VERSION_MAJOR}.${IDF_VERSION_MINOR}" VERSION_LESS 5.3)
  set(with_tls OFF)
  list(FILTER more EXCLUDE REGEX "/providers/mbedtls/[^/]+$")
endif()
idf_component_register(
  SRCS ${sources} ${more}
  INCLUDE_DIRS ${sdk}/include ${headers}
  PRIV_INCLUDE_DIRS ${sdk}/src
  REQUIRES lwip mbedtls
  PRIV_REQUIRES esp_partition esp_timer nvs_flash)
if(NOT with_tls)
  target_compile_definitions(${COMPONENT_LIB} PRIVATE SIGMOTE_WITHOUT_TLS)
endif()
if(SIGMOTE_PROFILE)
  target_compile_definitions(${COMPONENT_LIB} PRIVATE SIGMOTE_PROFILE=${SIGMOTE_PROFILE})
endif()
