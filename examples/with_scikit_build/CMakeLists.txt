cmake_minimum_required(VERSION 3.20)
project(entropy LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(samebits CONFIG REQUIRED)

python_add_library(_entropy MODULE WITH_SOABI entropy/_entropy.c)
target_link_libraries(_entropy PRIVATE samebits::samebits)
install(TARGETS _entropy DESTINATION entropy)
