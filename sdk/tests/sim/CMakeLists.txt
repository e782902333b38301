# A library, so that a test can link it against a source file with a bug planted in it.
file(GLOB sources CONFIGURE_DEPENDS *.c ledgers/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(sim_world STATIC ${sources})
target_link_libraries(sim_world PUBLIC sigmote_check)

add_executable(sim main.c)
target_link_libraries(sim PRIVATE sim_world)
add_test(NAME sim_random COMMAND sim --runs 400)
add_test(NAME sim_every_cut COMMAND sim --runs 0 --sweeps 1)
add_test(NAME sim_ten_downlinks_a_day COMMAND sim --radio 10 --runs 10)
add_test(NAME sim_one_downlink_a_day COMMAND sim --radio 1 --runs 4)

# Seeds whose coincidences a short run does not meet.
add_test(NAME sim_names_damaged_behind_a_cursor COMMAND sim --ledger ethereum --seed 21626)
add_test(NAME sim_first_set_aside_write_fails COMMAND sim --ledger sawtooth --seed 20449)
add_test(NAME sim_sector_wears_out_under_its_header COMMAND sim --ledger relay --seed 5956)
add_test(NAME sim_repairs_pass_a_gap_twice COMMAND sim --ledger frames --seed 2155)
add_test(NAME sim_dated_after_they_were_sent COMMAND sim --ledger relay --seed 20667)
add_test(NAME sim_lost_checkpoint_beside_a_worn_sector COMMAND sim --ledger fabric --seed 19589)
