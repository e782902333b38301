if(TARGET sigmote_posix)
  add_subdirectory(temperature)
endif()
