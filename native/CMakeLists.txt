find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes)
if(SAMEBITS_WERROR)
  add_compile_options(-Werror)
endif()

file(GLOB drivers CONFIGURE_DEPENDS cpu/*.c)
file(GLOB loops CONFIGURE_DEPENDS cpu/isa/*.c)

add_library(samebits ${drivers})
target_include_directories(samebits PUBLIC include)
target_link_libraries(samebits PRIVATE Threads::Threads m)
set_source_files_properties(cpu/dispatch.c PROPERTIES COMPILE_DEFINITIONS
  "SB_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"")

# Compiles the array loops for one instruction set. The other arguments are its compiler options.
function(add_isa isa)
  string(TOUPPER ${isa} ISA)
  add_library(loops_${isa} OBJECT ${loops})
  target_include_directories(loops_${isa} PRIVATE include)
  target_compile_definitions(loops_${isa} PRIVATE SB_TARGET_${ISA})
  target_compile_options(loops_${isa} PRIVATE ${ARGN})
  target_sources(samebits PRIVATE $<TARGET_OBJECTS:loops_${isa}>)
  target_compile_definitions(samebits PRIVATE SB_HAVE_${ISA})
endfunction()

add_isa(scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  add_isa(avx2 -mavx2 -mfma)
  add_isa(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_isa(neon)
endif()
