# Mbed TLS's own release archive, as Debian 13 carries it: 3.6.6, or a later 3.6 once Debian takes
# one. apt checks it against Debian's signature, and needs no root, since its state is kept apart.

# Leaves the archive in `folder`, or sets `problem`.
function(sigmote_download_mbedtls problem folder)
  set(keyring /usr/share/keyrings/debian-archive-keyring.gpg)
  set(mirror $ENV{SIGMOTE_DEBIAN_MIRROR})
  if(NOT mirror)
    execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI) $(RELEASE)"
                    OUTPUT_VARIABLE listed ERROR_QUIET)
    string(REGEX MATCH "([^ \n]+) (bookworm|trixie|forky|sid|stable)\n" line "${listed}")
    set(mirror ${CMAKE_MATCH_1})
  endif()
  if(NOT mirror OR NOT EXISTS ${keyring})
    set(${problem} "It needs apt, the package debian-archive-keyring, and a Debian mirror in apt's \
sources or in the variable SIGMOTE_DEBIAN_MIRROR." PARENT_SCOPE)
    return()
  endif()
  file(MAKE_DIRECTORY ${folder}/lists/partial ${folder}/parts)
  file(WRITE ${folder}/sources.list "deb-src [signed-by=${keyring}] ${mirror} trixie main\n")
  file(WRITE ${folder}/apt.conf "#clear APT::Update;\nAPT::Default-Release \"\";
    Dir::Etc { SourceList \"${folder}/sources.list\"; SourceParts \"${folder}/parts\"; };
    Dir::State::Lists \"${folder}/lists\"; Dir::Cache \"${folder}\"; Acquire::Retries \"3\";\n")
  foreach(step "update;--error-on=any" "source;--tar-only;--download-only;mbedtls")
    execute_process(COMMAND apt-get -qq -c apt.conf ${step} WORKING_DIRECTORY ${folder}
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE said)
    if(failed)
      set(${problem} "apt-get ended with ${failed}: ${said}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Sets `result` to a folder with the source, which every build on this machine shares.
function(sigmote_fetch_mbedtls result)
  if(DEFINED ENV{SIGMOTE_CACHE})
    set(cache $ENV{SIGMOTE_CACHE})
  elseif(DEFINED ENV{XDG_CACHE_HOME})
    set(cache $ENV{XDG_CACHE_HOME}/sigmote)
  else()
    set(cache $ENV{HOME}/.cache/sigmote)
  endif()
  get_filename_component(source ${cache}/mbedtls-from-3.6.6 ABSOLUTE)
  file(LOCK ${source}.lock GUARD FUNCTION)
  if(NOT EXISTS ${source})
    set(scratch ${source}.partial)
    set(problem "")
    file(REMOVE_RECURSE ${scratch})
    sigmote_download_mbedtls(problem ${scratch})
    if(problem)
      message(WARNING "Building without TLS and PSA Crypto: Mbed TLS could not be downloaded. "
                      "${problem}\nMend that, or set SIGMOTE_MBEDTLS_SOURCE to a 3.6 release.")
      return()
    endif()
    file(GLOB archive ${scratch}/mbedtls_*.orig.tar.*)
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch}/unpacked)
    file(GLOB unpacked ${scratch}/unpacked/*)
    file(RENAME ${unpacked} ${source})
    file(REMOVE_RECURSE ${scratch})
  endif()
  set(${result} ${source} PARENT_SCOPE)
endfunction()
