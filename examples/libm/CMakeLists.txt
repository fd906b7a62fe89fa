# cmake -B build -Dsamebits_DIR="$(python -c 'import samebits; print(samebits.get_cmake_dir())')"
# cmake --build build
#
# Neither source knows of samebits. Each is built twice: linked to it, and as it always was, to be
# run with LD_PRELOAD.
cmake_minimum_required(VERSION 3.20)
project(libm_examples LANGUAGES C Fortran)

find_package(samebits REQUIRED)

add_executable(table_c table.c)
add_executable(table_fortran table.f90)
target_link_libraries(table_c PRIVATE samebits::libm m)
target_link_libraries(table_fortran PRIVATE samebits::libm)

add_executable(plain_c table.c)
add_executable(plain_fortran table.f90)
target_link_libraries(plain_c PRIVATE m)
