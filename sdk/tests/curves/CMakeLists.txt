# The crypto as it ships: optimised and without sanitizers, which Valgrind cannot run beside.
# Each variant has a driver and a constant-time program, which tests/curves/ runs.
set(src ${PROJECT_SOURCE_DIR}/sdk/src)
file(GLOB_RECURSE curves CONFIGURE_DEPENDS ${src}/crypto/ec/*.[cS] ${src}/crypto/aes/*.c
     ${src}/crypto/random/*.c ${src}/crypto/hpke.c)
file(GLOB rest CONFIGURE_DEPENDS ${src}/base/*.c ${src}/codec/hex.c ${src}/crypto/key.c
     ${src}/crypto/hash/*.c ${src}/crypto/hash/x86_64/*.[cS])

add_library(unsanitized STATIC ${rest})
target_include_directories(unsanitized PUBLIC .. ${src} ${PROJECT_SOURCE_DIR}/sdk/include)
target_compile_options(unsanitized PUBLIC -fno-sanitize=all -ffunction-sections -fdata-sections
                       PRIVATE -O3)
target_link_options(unsanitized PUBLIC -fno-sanitize=all -Wl,--gc-sections)

function(add_variant name)
  add_library(curves_${name} STATIC ${curves})
  target_compile_options(curves_${name} PUBLIC -DSIGMOTE_VALGRIND ${ARGN})
  target_link_libraries(curves_${name} PUBLIC unsanitized)
  add_executable(driver_${name} driver.c open_software.c)
  add_executable(secrets_${name} secrets.c)
  target_link_libraries(driver_${name} PRIVATE curves_${name})
  target_link_libraries(secrets_${name} PRIVATE curves_${name})
endfunction()
add_variant(release -O3)
add_variant(limb32 -O2 -DSIGMOTE_LIMB_BITS=32 -DSIGMOTE_PROFILE=balanced)
add_variant(tiny -Os -DSIGMOTE_MULTIPLY=short -DSIGMOTE_PROFILE=tiny)

# Static, so that one disassembly covers all that it runs.
add_executable(secrets_traced secrets.c)
target_link_libraries(secrets_traced PRIVATE curves_release -static)

# A microcontroller's limbs under the sanitizers too.
add_executable(test_ecdsa_limb32 ../test_ecdsa.c ${curves})
target_compile_definitions(test_ecdsa_limb32 PRIVATE SIGMOTE_LIMB_BITS=32)
target_link_libraries(test_ecdsa_limb32 PRIVATE sigmote_check)
add_test(NAME test_ecdsa_limb32 COMMAND test_ecdsa_limb32)

foreach(provider IN ITEMS callback libsecp256k1 pkcs11 psa)
  if(TARGET sigmote_${provider})
    add_executable(driver_${provider} driver.c open_${provider}.c)
    target_link_libraries(driver_${provider} PRIVATE sigmote_check sigmote_${provider} ${CMAKE_DL_LIBS})
  else()
    message(WARNING "The ${provider} provider cannot be built, so its tests fail in CI; "
                    "see scripts/packages/dev.txt")
  endif()
endforeach()
if(TARGET driver_pkcs11)
  find_library(SOFTHSM_MODULE softhsm2 PATH_SUFFIXES softhsm)
  target_compile_definitions(driver_pkcs11 PRIVATE SOFTHSM_MODULE="${SOFTHSM_MODULE}")
endif()

add_executable(test_callback_key test_callback_key.c)
target_link_libraries(test_callback_key PRIVATE sigmote_check sigmote_callback)
add_test(NAME test_callback_key COMMAND test_callback_key)
