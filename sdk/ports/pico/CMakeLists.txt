if(NOT TARGET pico_flash)
  return()
endif()
# As the Pico SDK's own libraries are, it is compiled into each program, with that one's settings.
add_library(sigmote_pico INTERFACE)
add_library(sigmote::pico ALIAS sigmote_pico)
target_sources(sigmote_pico INTERFACE pico.c)
target_include_directories(sigmote_pico INTERFACE include)
target_link_libraries(sigmote_pico INTERFACE sigmote_flash hardware_flash pico_flash pico_rand
                                             pico_sync pico_time)
