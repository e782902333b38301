# A library, so that a test can link it against a source file with a bug planted in it.
file(GLOB sources CONFIGURE_DEPENDS *.c ledgers/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(sim_world STATIC ${sources})
target_link_libraries(sim_world PUBLIC sigmote_check)

add_executable(sim main.c)
target_link_libraries(sim PRIVATE sim_world)
add_test(NAME sim_random COMMAND sim --runs 400)
add_test(NAME sim_every_cut COMMAND sim --runs 0 --sweeps 1)
