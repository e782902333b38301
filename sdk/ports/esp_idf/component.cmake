# The top CMakeLists.txt includes this under ESP-IDF, so the repository is the component.
get_filename_component(sdk ${CMAKE_CURRENT_LIST_DIR}/../.. ABSOLUTE)
file(GLOB_RECURSE sources ${sdk}/src/*.c ${sdk}/src/*.S)
idf_component_register(
  SRCS ${sources} ${sdk}/ports/lwip/tcp.c ${sdk}/ports/lwip/udp.c ${sdk}/ports/esp_idf/esp.c
  INCLUDE_DIRS ${sdk}/include ${sdk}/ports/lwip/include ${sdk}/ports/esp_idf/include
  PRIV_INCLUDE_DIRS ${sdk}/src
  REQUIRES lwip
  PRIV_REQUIRES esp_partition esp_timer nvs_flash)
if(SIGMOTE_PROFILE)
  target_compile_definitions(${COMPONENT_LIB} PRIVATE SIGMOTE_PROFILE=${SIGMOTE_PROFILE})
endif()
