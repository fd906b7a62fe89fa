# cmake -S . -B build -Dsamebits_DIR="$(python -c 'import samebits; print(samebits.get_cmake_dir())')"
# cmake --build build
# seq 100 | build/summary
cmake_minimum_required(VERSION 3.20)
project(summary LANGUAGES C)

find_package(samebits 0.1 REQUIRED)

add_executable(summary summary.c)
target_link_libraries(summary PRIVATE samebits::samebits)
