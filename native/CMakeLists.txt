add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes)
if(SAMEBITS_WERROR)
  add_compile_options(-Werror)
endif()
if(SKBUILD AND SAMEBITS_WERROR)
  # A call must fit a small stack, so a larger buffer belongs in a workspace. Only the package's
  # build is held to this, since one without optimisation has larger frames.
  add_compile_options(-Wframe-larger-than=11264)
endif()

file(GLOB drivers CONFIGURE_DEPENDS plan/*.c cpu/*/*.c)
file(GLOB loops CONFIGURE_DEPENDS cpu/*/isa/*.c)

# It has no SOVERSION: the ABI only grows, and a wheel holds no symbolic links.
add_library(samebits ${drivers})
add_library(samebits::samebits ALIAS samebits)
target_include_directories(samebits PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(samebits PRIVATE m)
set_source_files_properties(cpu/runtime/dispatch.c PROPERTIES COMPILE_DEFINITIONS
  "SB_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"")

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  # Without these, GCC leaves the steps of one vector after those of another.
  set_source_files_properties(cpu/map/isa/usual.c cpu/map/isa/singles_path.c
    PROPERTIES COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "WASI")
  target_include_directories(samebits PRIVATE cpu/runtime/no_threads)
  # The default 64 KiB of stack would leave the caller little. Put first, it traps if it overflows.
  target_link_options(samebits INTERFACE "LINKER:-z,stack-size=2097152,--stack-first")
else()
  find_package(Threads REQUIRED)
  target_link_libraries(samebits PRIVATE Threads::Threads)
endif()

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

# Gives another library loops of its own, compiled as those for that instruction set are.
function(add_loops library isa)
  string(TOUPPER ${isa} ISA)
  add_library(${library}_${isa} OBJECT ${ARGN})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    get_target_property(value loops_${isa} ${property})
    set_property(TARGET ${library}_${isa} APPEND PROPERTY ${property} ${value})
  endforeach()
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${library}_${isa}>)
  target_compile_definitions(${library} PRIVATE SB_HAVE_${ISA})
endfunction()

add_library(samebits-inline INTERFACE)
add_library(samebits::inline ALIAS samebits-inline)
set_target_properties(samebits-inline PROPERTIES EXPORT_NAME inline)
target_include_directories(samebits-inline
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_subdirectory(libm)
add_library(samebits::libm ALIAS samebits-libm)
set_target_properties(samebits-libm PROPERTIES EXPORT_NAME libm)

add_subdirectory(blas)
add_library(samebits::blas ALIAS samebits-blas)
set_target_properties(samebits-blas PROPERTIES EXPORT_NAME blas)

add_subdirectory(package)
